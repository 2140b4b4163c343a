/*
 * PyTables, and pandas, which stores through it.
 *  - A table's indexes are sorted copies of its columns. If they are rounded, queries miss rows.
 *    PyTables also takes an index's block sizes from its chunk shapes, and cannot open the table
 *    if they change. No option may do either.
 *  - An indexed table keeps its chunks too: with others, a query can miss rows and give no error.
 *  - In a pandas object, all but the blocks of values are row and column labels.
 */
#include "lib/files/conventions/visit.h"
#include "lib/files/model/paths.h"

/* Blocks are named "values" in a Series, and "block0_values" and so on in a DataFrame. */
static bool is_pandas_label(const char *name)
{
    static const char block[] = "block";
    if (strncmp(name, block, strlen(block)) != 0)
        return strcmp(name, "values") != 0;
    const char *number = name + strlen(block);
    size_t digits = strspn(number, "0123456789");
    return digits == 0 || strcmp(number + digits, "_values") != 0;
}

/* The indexes of a table NAME are in the group _i_NAME beside it. */
static void protect_indexed_table(const struct h5press_visit *visit)
{
    static const char prefix[] = "_i_";
    const char *path = visit->object->path;
    const char *name = h5press_base_name(path);
    if (strncmp(name, prefix, strlen(prefix)) != 0)
        return;
    struct h5press_error ignored;
    SCOPED char *table_path =
        h5press_new_text(&ignored, "%.*s%s", (int)(name - path), path, name + strlen(prefix));
    size_t table =
        table_path ? h5press_object_named(visit->inventory, table_path) : H5PRESS_NO_OBJECT;
    if (table != H5PRESS_NO_OBJECT)
        visit->protections[table] = (struct h5press_protection){
            PROTECTION_REQUIRED, "it has a PyTables index, which depends on its chunks"};
}

void h5press_visit_pytables(const struct h5press_visit *visit)
{
    /* A TINDEX holds an INDEX for each indexed column. */
    static const char *const index_classes[] = {"TINDEX", "INDEX", "CINDEX", NULL};
    static const struct h5press_protection table_index = {
        PROTECTION_REQUIRED, "it is part of a PyTables index, whose values and chunks must stay"};

    if (visit->object->type != H5O_TYPE_GROUP)
        return;
    if (h5press_attribute_is_one_of(visit->id, "CLASS", index_classes)) {
        h5press_protect_contents(visit, table_index);
        protect_indexed_table(visit);
    }
    if (H5Aexists(visit->id, "pandas_type") > 0)
        h5press_protect_members(visit, is_pandas_label, "it holds pandas labels");
}
