/* Runs a fuzz target over the files given, where libFuzzer is not linked in. */
#include "tests/fuzz/fuzz.h"

int main(int argc, char **argv)
{
    static uint8_t bytes[MIB];
    REQUIRE(argc > 1);
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        REQUIRE(file);
        struct h5press_buffer input = buffer_of(bytes, fread(bytes, 1, sizeof bytes, file), 0);
        fclose(file);
        LLVMFuzzerTestOneInput(input.data, input.size);
        free(input.data);
    }
    printf("%d inputs replayed\n", argc - 1);
    return 0;
}
