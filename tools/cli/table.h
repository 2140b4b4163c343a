/* Tables with aligned columns. */
#pragma once

#include "tools/base/texts.h"

enum { MOST_COLUMNS = 12 };

/* Fill it row by row, the headings first. */
struct table {
    const char *alignments; /* one letter for each column: l for left, r for right */
    struct h5press_texts cells;
};

void add_cell(struct table *table, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Prints the table and frees it. */
void print_table(struct table *table);
