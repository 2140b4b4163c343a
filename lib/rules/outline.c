#include "lib/rules/outline.h"

#include <stdlib.h>

/* Returns the array, with room for item number `count`. Its capacity is the next power of two. */
static void *grown(struct h5press_outline *outline, void *array, size_t count, size_t size)
{
    if (outline->is_incomplete || (count & (count - 1)) != 0)
        return array;
    void *larger = realloc(array, max_u64(2 * count, 1) * size);
    outline->is_incomplete = !larger;
    return larger ? larger : array;
}

static char *copy_of(struct h5press_outline *outline, const char *text)
{
    char *copy = strdup(text);
    outline->is_incomplete |= !copy;
    return copy;
}

void h5press_outline_add_node(struct h5press_outline *outline, size_t parent, bool is_group)
{
    outline->nodes = grown(outline, outline->nodes, outline->node_count, sizeof *outline->nodes);
    if (!outline->is_incomplete)
        outline->nodes[outline->node_count++] =
            (struct h5press_node){parent, is_group, REASON_NONE, outline->text_count, 0};
}

void h5press_outline_add_text(struct h5press_outline *outline, const char *name, const char *text)
{
    outline->texts = grown(outline, outline->texts, outline->text_count, sizeof *outline->texts);
    if (outline->is_incomplete)
        return;
    outline->texts[outline->text_count++] =
        (struct h5press_attribute_text){copy_of(outline, name), copy_of(outline, text)};
    outline->nodes[outline->node_count - 1].text_count++;
}

void h5press_outline_add_member(struct h5press_outline *outline, size_t group, const char *name,
                                size_t node)
{
    outline->members =
        grown(outline, outline->members, outline->member_count, sizeof *outline->members);
    if (!outline->is_incomplete)
        outline->members[outline->member_count++] =
            (struct h5press_member_name){group, copy_of(outline, name), node};
}

void h5press_outline_free(struct h5press_outline *outline)
{
    for (size_t i = 0; i < outline->member_count; i++)
        free(outline->members[i].name);
    for (size_t i = 0; i < outline->text_count; i++) {
        free(outline->texts[i].name);
        free(outline->texts[i].text);
    }
    free(outline->nodes);
    free(outline->members);
    free(outline->texts);
}

static int compare_with(const struct h5press_member_name *member, size_t group, const char *name,
                        size_t length)
{
    if (member->group != group)
        return member->group < group ? -1 : 1;
    if (!name)
        return 0;
    int order = strncmp(member->name, name, length);
    return order != 0 ? order : member->name[length] != '\0';
}

static int compare_members(const void *a, const void *b)
{
    const struct h5press_member_name *other = b;
    return compare_with(a, other->group, other->name, strlen(other->name));
}

void h5press_outline_sort(struct h5press_outline *outline)
{
    if (outline->member_count > 0)
        qsort(outline->members, outline->member_count, sizeof *outline->members, compare_members);
}

struct h5press_member_names h5press_members_of(const struct h5press_outline *outline, size_t group,
                                               const char *name, size_t length)
{
    size_t first = 0;
    for (size_t end = outline->member_count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (compare_with(&outline->members[middle], group, name, length) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    size_t end = first;
    while (end < outline->member_count &&
           compare_with(&outline->members[end], group, name, length) == 0)
        end++;
    return (struct h5press_member_names){end > first ? &outline->members[first] : NULL,
                                         end - first};
}

const char *h5press_text_of(const struct h5press_outline *outline, size_t node, const char *name)
{
    size_t first = outline->nodes[node].first_text;
    for (size_t i = first; i < first + outline->nodes[node].text_count; i++)
        if (strcmp(outline->texts[i].name, name) == 0)
            return outline->texts[i].text;
    return NULL;
}
