/* Writes a field with predict at two decimal places, and reads it back on several threads. */
#include <h5press.h>
#include <math.h>
#include <stdio.h>

enum { ROWS = 720, COLUMNS = 1440 };
static float field[ROWS][COLUMNS];
static float back[ROWS][COLUMNS];

int main(void)
{
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            field[y][x] = 280 + 20 * sinf((float)x / 90) * cosf((float)y / 70);

    if (h5press_register() < 0) { /* or set HDF5_PLUGIN_PATH */
        fprintf(stderr, "%s\n", h5press_last_error());
        return 1;
    }
    hid_t file = H5Fcreate("example.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t space = H5Screate_simple(2, (hsize_t[]){ROWS, COLUMNS}, NULL);
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(dcpl, 2, (hsize_t[]){180, COLUMNS});
    h5press_set_predict(dcpl, H5PRESS_DIGITS, 2);
    hid_t dataset = H5Dcreate2(file, "t", H5T_NATIVE_FLOAT, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    if (H5Dwrite(dataset, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, field) < 0 ||
        h5press_read(dataset, H5T_NATIVE_FLOAT, NULL, NULL, back, 0) < 0)
        return 1;

    float largest = 0;
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            largest = fmaxf(largest, fabsf(back[y][x] - field[y][x]));
    printf("%.1fx smaller, largest error %.4f\n",
           (double)sizeof field / (double)H5Dget_storage_size(dataset), largest);

    H5Pclose(dcpl);
    H5Sclose(space);
    return H5Dclose(dataset) < 0 || H5Fclose(file) < 0 || largest > 0.005F;
}
