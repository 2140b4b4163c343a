/* The line has no date, so that the same input and options always give the same output. */
#include "tools/repack/copy_steps.h"

#include "lib/h5press.h"
#include "lib/rules/record.h"
#include "tools/file/netcdf.h"
#include "tools/rounding/provenance.h"

#include <ctype.h>
#include <stdio.h>

enum { MOST_NAMED = 20 };

static void print_rounding(FILE *text, const char *stored_path, struct h5press_rounding rounding)
{
    SCOPED char *path = h5press_netcdf_path(stored_path);
    for (const char *at = path + 1; *at; at++)
        fputc(iscntrl((unsigned char)*at) ? '?' : *at, text);
    fprintf(text, " (%s)", h5press_format_steps(&(struct h5press_steps){1, {rounding}}).text);
}

char *h5press_extend_history(const struct h5press_inventory *inventory,
                             const struct h5press_dataset_plan *plans)
{
    SCOPED char *earlier = h5press_read_root_text(inventory->file, H5PRESS_HISTORY);
    char *history = NULL;
    size_t size = 0;
    FILE *text = earlier ? open_memstream(&history, &size) : NULL;
    if (!text)
        return NULL;
    bool ends_a_line = !*earlier || earlier[strlen(earlier) - 1] == '\n';
    fprintf(text, "%s%s" H5PRESS_SIGNATURE "%s repack: rounded ", earlier, ends_a_line ? "" : "\n",
            h5press_version());
    size_t count = 0;
    for (size_t i = 0; i < inventory->count; i++) {
        if (!h5press_plan_rounds(&plans[i]) || ++count > MOST_NAMED)
            continue;
        fputs(count > 1 ? ", " : "", text);
        print_rounding(text, inventory->objects[i].path, plans[i].rounding);
    }
    if (count > MOST_NAMED)
        fprintf(text, " and %zu more; see each variable's " H5PRESS_RECORD_ATTRIBUTE,
                count - MOST_NAMED);
    if (fclose(text) == 0 && count > 0)
        return history;
    free(history);
    return NULL;
}
