/*
 * mpi_write SOURCE OUTPUT MODE PRECISION
 * Times collective writes of SOURCE's /data, in its chunks, with shuffle + gzip 4 and with predict.
 * Prints the best seconds of each. The ranks get runs of whole chunks along the first axis.
 */
#include <hdf5.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 3 };

struct work {
    hid_t type;
    hid_t space;
    hid_t memory;
    void *values;
};

static double write_once(const char *path, const struct work *work, hid_t dcpl)
{
    hid_t fapl = H5Pcreate(H5P_FILE_ACCESS);
    hid_t dxpl = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL);
    H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_COLLECTIVE);
    hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    hid_t dataset =
        H5Dcreate2(file, "data", work->type, work->space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    if (H5Dwrite(dataset, work->type, work->memory, work->space, dxpl, work->values) < 0 ||
        H5Dclose(dataset) < 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = MPI_Wtime() - start;
    H5Fclose(file);
    return seconds;
}

int main(int argc, char **argv)
{
    int rank = 0;
    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    hid_t source = H5Dopen2(H5Fopen(argv[1], H5F_ACC_RDONLY, H5P_DEFAULT), "data", H5P_DEFAULT);
    struct work work = {H5Dget_type(source), H5Dget_space(source), H5I_INVALID_HID, NULL};
    hid_t dcpls[2] = {H5Dget_create_plist(source), H5Dget_create_plist(source)};

    hsize_t start[H5S_MAX_RANK] = {0};
    hsize_t count[H5S_MAX_RANK];
    hsize_t chunk[H5S_MAX_RANK];
    int axes = H5Sget_simple_extent_dims(work.space, count, NULL);
    H5Pget_chunk(dcpls[0], axes, chunk);
    hsize_t share = (count[0] / chunk[0] + (hsize_t)ranks - 1) / (hsize_t)ranks * chunk[0];
    start[0] = (hsize_t)rank * share;
    count[0] = rank == ranks - 1 ? count[0] - start[0] : share;
    work.memory = H5Screate_simple(axes, count, NULL);
    H5Sselect_hyperslab(work.space, H5S_SELECT_SET, start, NULL, count, NULL);
    work.values = malloc((size_t)H5Sget_select_npoints(work.space) * H5Tget_size(work.type));
    if (H5Dread(source, work.type, work.memory, work.space, H5P_DEFAULT, work.values) < 0)
        MPI_Abort(MPI_COMM_WORLD, 1);

    H5Pset_shuffle(dcpls[0]);
    H5Pset_deflate(dcpls[0], 4);
    const unsigned values[] = {(unsigned)strtol(argv[3], NULL, 10),
                               (unsigned)strtol(argv[4], NULL, 10)};
    H5Pset_filter(dcpls[1], 48504, H5Z_FLAG_MANDATORY, 2, values);
    double best[2] = {1e9, 1e9};
    for (int lap = 0; lap < 2 * ROUNDS; lap++) {
        double seconds = write_once(argv[2], &work, dcpls[lap % 2]);
        best[lap % 2] = seconds < best[lap % 2] ? seconds : best[lap % 2];
    }
    if (rank == 0)
        printf("%f %f\n", best[0], best[1]);
    free(work.values);
    MPI_Finalize();
    return 0;
}
