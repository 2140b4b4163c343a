/* Each rank writes its rows of one compressed dataset. The plugins come from HDF5_PLUGIN_PATH. */
#include <h5press.h>
#include <mpi.h>

enum { ROWS = 256, COLUMNS = 1024 };
static float rows[ROWS][COLUMNS];

int main(int argc, char **argv)
{
    int rank = 0;
    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            rows[y][x] = (float)(rank * ROWS + y) + (float)x / 1024;

    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file = H5Fcreate("parallel.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl);

    /* One chunk to a rank, so that no chunk has to be sent to another. */
    const hsize_t mine[] = {ROWS, COLUMNS};
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(dcpl, 2, mine);
    h5press_set_predict(dcpl, H5PRESS_DIGITS, 3);
    hid_t space = H5Screate_simple(2, (hsize_t[]){(hsize_t)ranks * ROWS, COLUMNS}, NULL);
    hid_t dataset = H5Dcreate2(file, "t", H5T_NATIVE_FLOAT, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);

    /* Filtered data must be written collectively. */
    hid_t dxpl = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_COLLECTIVE);
    hid_t memory = H5Screate_simple(2, mine, NULL);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){(hsize_t)rank * ROWS, 0}, NULL, mine,
                        NULL);
    if (H5Dwrite(dataset, H5T_NATIVE_FLOAT, memory, space, dxpl, rows) < 0 ||
        H5Dclose(dataset) < 0 || H5Fclose(file) < 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
    MPI_Finalize(); /* closes HDF5, and with it the remaining ids */
    return 0;
}
