/*
 * mpi_filters FILE
 * Writes one dataset for each filter collectively, and reads each back. Every chunk is shared by
 * the writing ranks, and the last rank writes nothing in the first of the two passes.
 */
#include <h5press.h>
#include <mpi.h>
#include <stdio.h>

enum { ROWS = 60, COLUMNS = 70 };
static float values[ROWS][COLUMNS];
static float back[ROWS][COLUMNS];

static void require(int holds)
{
    if (!holds)
        MPI_Abort(MPI_COMM_WORLD, 1);
}

/* Selects every `writers`th row of one half, or nothing for a rank beyond the writers. */
static void write_half(hid_t dataset, hid_t space, hid_t dxpl, hsize_t half, int rank, int writers)
{
    H5Sselect_none(space);
    for (hsize_t row = (hsize_t)rank; rank < writers && row < ROWS / 2; row += (hsize_t)writers)
        H5Sselect_hyperslab(space, H5S_SELECT_OR, (hsize_t[]){half * ROWS / 2 + row, 0}, NULL,
                            (hsize_t[]){1, COLUMNS}, NULL);
    require(H5Dwrite(dataset, H5T_NATIVE_FLOAT, space, space, dxpl, values) >= 0);
}

int main(int argc, char **argv)
{
    static const unsigned filters[][4] = {
        {H5PRESS_FILTER_DEFLATE, 1, 4},    {H5PRESS_FILTER_ZSTD, 1, 3},
        {H5PRESS_FILTER_QUANTIZE, 1, 0},   {H5PRESS_FILTER_PASSTHROUGH, 0},
        {H5PRESS_FILTER_PREDICT, 2, 1, 0}, {H5PRESS_FILTER_BITROUND, 1, 12}};
    int rank = 0;
    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    /* From 4096 to 8191, 0 digits and 12 bits both round to whole numbers. */
    for (int i = 0; i < ROWS * COLUMNS; i++)
        values[i / COLUMNS][i % COLUMNS] = (float)(4096 + i % 4000) + 0.25F;

    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    hid_t dxpl = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL);
    H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_COLLECTIVE);
    hid_t file = H5Fcreate(argv[1], H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
    for (size_t f = 0; f < sizeof filters / sizeof *filters; f++) {
        char name[16];
        snprintf(name, sizeof name, "%u", filters[f][0]);
        hid_t space = H5Screate_simple(2, (hsize_t[]){ROWS, COLUMNS}, NULL);
        hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
        H5Pset_chunk(dcpl, 2, (hsize_t[]){25, 32});
        H5Pset_filter(dcpl, (H5Z_filter_t)filters[f][0], H5Z_FLAG_MANDATORY, filters[f][1],
                      &filters[f][2]);
        hid_t dataset =
            H5Dcreate2(file, name, H5T_NATIVE_FLOAT, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
        write_half(dataset, space, dxpl, 0, rank, ranks - 1);
        write_half(dataset, space, dxpl, 1, rank, ranks);
        require(H5Dclose(dataset) >= 0 && H5Fflush(file, H5F_SCOPE_LOCAL) >= 0);

        dataset = H5Dopen2(file, name, H5P_DEFAULT);
        float loss = f == 2 || f >= 4 ? 0.25F : 0;
        for (int pass = 0; pass < 2; pass++) {
            back[ROWS - 1][0] = 0;
            require((pass ? h5press_read(dataset, H5T_NATIVE_FLOAT, NULL, NULL, back, 2)
                          : H5Dread(dataset, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, dxpl, back)) >= 0);
            for (int i = 0; i < ROWS * COLUMNS; i++)
                require(back[i / COLUMNS][i % COLUMNS] == values[i / COLUMNS][i % COLUMNS] - loss);
        }
        H5Dclose(dataset);
    }
    require(H5Fclose(file) >= 0);
    MPI_Finalize();
    return 0;
}
