/* Lists, reads and writes attributes. */
#pragma once

#include "tools/base/texts.h"
#include "tools/file/h5.h"

/* An object's attributes: in creation order if it has several and tracks that, which *ordered
 * tells. */
bool h5press_list_attributes(hid_t object, struct h5press_texts *names, bool *ordered,
                             struct h5press_error *error);

/* An attribute with its values, in its own type. */
struct h5press_attribute {
    hid_t id;
    hid_t type;
    hid_t space;
    size_t count;
    uint8_t *values;
};

#define SCOPED_ATTRIBUTE __attribute__((cleanup(h5press_attribute_free))) struct h5press_attribute
bool h5press_attribute_read(hid_t object, const char *name, struct h5press_attribute *attribute,
                            struct h5press_error *error);
void h5press_attribute_free(struct h5press_attribute *attribute);

/* An object's comment, to be freed; NULL if it has none. */
char *h5press_comment(hid_t object);

/* Adds the strings of an attribute to `texts`; none if it is absent or not text. */
void h5press_attribute_texts(hid_t object, const char *name, struct h5press_texts *texts);

/* For an object that is not open, and has `count` attributes. They come in no particular order. */
void h5press_list_attributes_at(hid_t file, const char *path, size_t count,
                                struct h5press_texts *names);
void h5press_attribute_texts_at(hid_t file, const char *path, const char *name,
                                struct h5press_texts *texts);

/* All the numbers of an attribute. */
struct h5press_numbers {
    double *at;
    size_t count;
    bool is_integer;
    bool is_float32;
};

#define SCOPED_NUMBERS __attribute__((cleanup(h5press_numbers_free))) struct h5press_numbers
/* None if it is absent, or holds something else. */
struct h5press_numbers h5press_read_numbers(hid_t object, const char *name);
void h5press_numbers_free(struct h5press_numbers *numbers);
bool h5press_has_numbers(hid_t object, const char *name);

/* Whether number `index` is `value`, as nearly as the attribute's type can hold it. */
bool h5press_holds_number(const struct h5press_numbers *numbers, size_t index, double value);

/* Whether a name means the same in both of HDF5's character sets. */
bool h5press_is_ascii(const char *name);

/* Adds text of fixed length, which netCDF shows as plain text in every data model. */
bool h5press_write_text(hid_t object, const char *name, const char *text,
                        struct h5press_error *error);

/* Adds an array of `length` values, which may be none, or else a scalar. */
enum { H5PRESS_SCALAR = -1 };
bool h5press_write_attribute(hid_t object, const char *name, hid_t type, int64_t length,
                             const void *values, struct h5press_error *error);
