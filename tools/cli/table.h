/* Tables with aligned columns. */
#pragma once

#include "tools/base/texts.h"

enum { MOST_COLUMNS = 12 };

/* Fill it row by row, the headings first. */
struct table {
    const char *alignments; /* one letter for each column: l for left, r for right */
    struct h5press_texts cells;
};

#define add_cell(table, ...) h5press_warn(&(table)->cells, __VA_ARGS__)

/* Prints the table and frees it. */
void print_table(struct table *table);
