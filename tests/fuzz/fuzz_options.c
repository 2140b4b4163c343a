/* Input: a file of options. Its words, written out again in quotes, must read back the same. */
#include "tests/fuzz/fuzz.h"
#include "tools/cli/options_file.h"

static size_t write_quoted(const struct h5press_words *words, char *text)
{
    char *end = text;
    for (size_t i = 0; i < words->count; i++) {
        end = stpcpy(end, "'");
        for (const char *at = words->at[i].text; *at; at++)
            end = stpcpy(end, *at == '\'' ? "'\\''" : (char[]){*at, '\0'});
        end = stpcpy(end, "'\n");
    }
    return (size_t)(end - text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct h5press_error error;
    struct h5press_words words = {0};
    struct h5press_words again = {0};
    char *text = malloc(8 * size + 1);
    REQUIRE(text);
    if (h5press_split_options("input", (const char *)data, size, &words, &error)) {
        REQUIRE(h5press_split_options("again", text, write_quoted(&words, text), &again, &error));
        REQUIRE(again.count == words.count);
        for (size_t i = 0; i < words.count; i++)
            REQUIRE(strcmp(words.at[i].text, again.at[i].text) == 0);
    } else {
        REQUIRE(strstr(error.text, "input"));
    }
    free(text);
    h5press_words_free(&words);
    h5press_words_free(&again);
    return 0;
}
