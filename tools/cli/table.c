#include "tools/cli/table.h"

#include "tools/cli/print.h"

/* A longer cell pushes the rest of its own row aside, and not every row's. */
enum { WIDEST_COLUMN = 48 };

/* In characters of UTF-8, whose later bytes all start with the bits 10. */
static size_t width_of(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += (unsigned char)*text >> 6 != 2;
    return width;
}

static void print_row(const struct table *table, char *const *cells, const size_t *widths)
{
    SCOPED char *line = NULL;
    size_t size = 0;
    FILE *text = h5press_or_exit(open_memstream(&line, &size));
    for (size_t i = 0; table->alignments[i]; i++) {
        int padding = (int)(widths[i] - min_u64(widths[i], width_of(cells[i])));
        bool is_right = table->alignments[i] == 'r';
        fprintf(text, "%*s%s%*s  ", is_right ? padding : 0, "", cells[i], is_right ? 0 : padding,
                "");
    }
    fclose(text);
    while (size > 0 && line[size - 1] == ' ')
        line[--size] = '\0';
    say("%s", line);
}

void print_table(struct table *table)
{
    size_t columns = strlen(table->alignments);
    size_t widths[MOST_COLUMNS] = {0};
    for (size_t i = 0; i < table->cells.count; i++)
        widths[i % columns] =
            max_u64(widths[i % columns], min_u64(width_of(table->cells.at[i]), WIDEST_COLUMN));
    for (size_t first = 0; first + columns <= table->cells.count; first += columns)
        print_row(table, table->cells.at + first, widths);
    h5press_texts_free(&table->cells);
}
