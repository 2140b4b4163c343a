/* Compresses detector frames on several threads, and hands the finished chunks to HDF5. */
#include <h5press.h>
#include <h5press_codec.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 4, FRAMES = 32, ROWS = 256, COLUMNS = 512 };

static hid_t dataset;
static pthread_mutex_t hdf5_lock = PTHREAD_MUTEX_INITIALIZER; /* HDF5 takes one thread at a time */

static void require(int ok, const char *message)
{
    if (!ok) {
        fprintf(stderr, "%s\n", message);
        exit(EXIT_FAILURE);
    }
}

static void acquire(int frame, uint16_t *pixels)
{
    for (int i = 0; i < ROWS * COLUMNS; i++)
        pixels[i] = (uint16_t)(i % 101 == 0 ? frame + i % 7 : 0);
}

static void *compress_frames(void *first_frame)
{
    /* One chunk of the dataset, and the dataset's filter. Each thread has its own context. */
    h5press_array chunk_type = {
        .type = H5PRESS_TYPE_UNSIGNED, .element_size = 2, .rank = 3, .shape = {1, ROWS, COLUMNS}};
    h5press_settings settings = {.codec = "predict"};
    h5press_codec_context *context = h5press_codec_create();
    require(context != NULL, "out of memory");
    h5press_status status = h5press_codec_configure(context, &chunk_type, &settings);
    require(status == H5PRESS_OK, h5press_codec_message(context));

    size_t size = sizeof(uint16_t[ROWS][COLUMNS]);
    size_t capacity = h5press_codec_bound(context);
    uint16_t *pixels = malloc(size);
    void *chunk = malloc(capacity);
    require(pixels && chunk, "out of memory");
    for (int frame = *(int *)first_frame; frame < FRAMES; frame += THREADS) {
        size_t length = 0;
        acquire(frame, pixels);
        status = h5press_codec_encode(context, pixels, size, chunk, capacity, &length);
        require(status == H5PRESS_OK, h5press_codec_message(context));

        hsize_t offset[] = {(hsize_t)frame, 0, 0};
        pthread_mutex_lock(&hdf5_lock);
        herr_t written = H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, offset, length, chunk);
        pthread_mutex_unlock(&hdf5_lock);
        require(written >= 0, "cannot write a frame");
    }
    free(chunk);
    free(pixels);
    h5press_codec_destroy(context);
    return NULL;
}

int main(void)
{
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(dcpl, 3, (hsize_t[]){1, ROWS, COLUMNS});
    require(h5press_register() >= 0 && h5press_set_predict(dcpl, H5PRESS_LOSSLESS, 0) >= 0,
            "cannot set the filter");
    hid_t file = H5Fcreate("frames.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(3, (hsize_t[]){FRAMES, ROWS, COLUMNS}, NULL);
    dataset = H5Dcreate2(file, "frames", H5T_STD_U16LE, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    require(dataset >= 0, "cannot create the dataset");

    pthread_t threads[THREADS];
    int first_frames[THREADS];
    for (int i = 0; i < THREADS; i++) {
        first_frames[i] = i;
        require(pthread_create(&threads[i], NULL, compress_frames, &first_frames[i]) == 0,
                "cannot start a thread");
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    H5Sclose(space);
    H5Pclose(dcpl);
    require(H5Dclose(dataset) >= 0 && H5Fclose(file) >= 0, "cannot finish the file");
    return EXIT_SUCCESS;
}
