#include "lib/files/conventions/visit.h"

#include "lib/files/conventions/netcdf.h"
#include "lib/files/model/text.h"

#include <stdio.h>
#include <strings.h>

static bool is_dataset(const struct h5press_inventory *inventory, size_t index)
{
    return index != H5PRESS_NO_OBJECT && inventory->objects[index].type == H5O_TYPE_DATASET;
}

/* At one level a coordinate outranks the rest, since it also gets a codec that every reader has. */
static bool outranks(struct h5press_protection a, struct h5press_protection b)
{
    if (a.level != b.level)
        return a.level > b.level;
    return h5press_is_coordinate(a) && !h5press_is_coordinate(b);
}

/* Returns whether the object had a lower rank. */
static bool raise_to(struct h5press_protection *current, struct h5press_protection wanted)
{
    if (!outranks(wanted, *current))
        return false;
    *current = wanted;
    return true;
}

void h5press_protect(const struct h5press_visit *visit, size_t index, const char *reason)
{
    if (is_dataset(visit->inventory, index))
        raise_to(&visit->protections[index],
                 (struct h5press_protection){PROTECTION_ADVISED, reason});
}

/* For a link that leads to no object of this file. */
static void protect_link(const struct h5press_visit *visit, const struct h5press_link *link,
                         struct h5press_protection protection)
{
    const struct h5press_inventory *inventory = visit->inventory;
    raise_to(&visit->protections[inventory->count + (size_t)(link - inventory->links)], protection);
}

/* Cuts the last part off a path: "/a/b" becomes "/a", and "/a" becomes "". */
static void go_up(char *path)
{
    char *slash = strrchr(path, '/');
    if (slash)
        *slash = '\0';
}

/* HDF5 itself knows no "..". `group` is "" for the root. */
static size_t find_from(const struct h5press_inventory *inventory, const char *group,
                        const char *name)
{
    size_t room = strlen(group) + strlen(name) + sizeof "/";
    SCOPED char *path = malloc(room);
    SCOPED char *parts = strdup(name);
    if (!path || !parts)
        return H5PRESS_NO_OBJECT;
    snprintf(path, room, "%s", group);
    char *rest = NULL;
    for (char *part = strtok_r(parts, "/", &rest); part; part = strtok_r(NULL, "/", &rest)) {
        size_t length = strlen(path);
        if (strcmp(part, "..") == 0)
            go_up(path);
        else
            snprintf(path + length, room - length, "/%s", part);
    }
    return h5press_variable_named(inventory, path);
}

/* Where the visited group's member of that name is a link to another file. */
static void protect_member_elsewhere(const struct h5press_visit *visit, const char *name,
                                     const char *reason)
{
    const struct h5press_object *group = visit->object;
    for (size_t i = 0; i < group->link_count; i++) {
        const struct h5press_link *link = &visit->inventory->links[group->first_link + i];
        if (strcmp(link->name, name) == 0)
            protect_link(visit, link, (struct h5press_protection){PROTECTION_ADVISED, reason});
    }
}

void h5press_protect_named(const struct h5press_visit *visit, const char *name, const char *reason)
{
    bool from_root = name[0] == '/' || visit->object->depth == 0;
    SCOPED char *group = strdup(from_root ? "" : visit->object->path);
    if (!group)
        return;
    if (visit->object->type != H5O_TYPE_GROUP)
        go_up(group);
    size_t found = find_from(visit->inventory, group, name);
    if (found == H5PRESS_NO_OBJECT)
        protect_member_elsewhere(visit, name, reason);
    while (!is_dataset(visit->inventory, found) && group[0] != '\0') {
        go_up(group);
        found = find_from(visit->inventory, group, name);
    }
    h5press_protect(visit, found, reason);
}

void h5press_protect_listed(const struct h5press_visit *visit, const char *attribute,
                            const char *reason)
{
    static const char separators[] = " \t\n,:[]";
    SCOPED_NAMES texts = {0};
    h5press_attribute_texts(visit->id, attribute, &texts);
    for (size_t i = 0; i < texts.count; i++) {
        if (strpbrk(texts.at[i], separators)) /* which a single name may hold, too */
            h5press_protect_named(visit, texts.at[i], reason);
        char *rest = NULL;
        for (const char *name = strtok_r(texts.at[i], separators, &rest); name;
             name = strtok_r(NULL, separators, &rest))
            h5press_protect_named(visit, name, reason);
    }
}

/* The object of this file that a hard or soft link leads to, or H5PRESS_NO_OBJECT. */
static size_t target_of(const struct h5press_inventory *inventory,
                        const struct h5press_object *group, const struct h5press_link *link)
{
    if (link->type != H5L_TYPE_SOFT)
        return link->target;
    struct h5press_error ignored;
    SCOPED char *path = h5press_new_text(&ignored, "%s/%s", group->path, link->name);
    return path ? h5press_object_named(inventory, path) : H5PRESS_NO_OBJECT;
}

void h5press_protect_members(const struct h5press_visit *visit, bool (*matches)(const char *name),
                             const char *reason)
{
    const struct h5press_object *group = visit->object;
    for (size_t i = 0; i < group->link_count; i++) {
        const struct h5press_link *link = &visit->inventory->links[group->first_link + i];
        if (!matches(link->name))
            continue;
        size_t index = target_of(visit->inventory, group, link);
        if (index == H5PRESS_NO_OBJECT)
            protect_link(visit, link, (struct h5press_protection){PROTECTION_ADVISED, reason});
        h5press_protect(visit, index, reason);
    }
}

/* Groups are marked as well, so that none is entered twice. A link back up is not followed. */
static void protect_below(const struct h5press_visit *visit, const struct h5press_object *group,
                          struct h5press_protection protection)
{
    const struct h5press_inventory *inventory = visit->inventory;
    for (size_t i = 0; i < group->link_count; i++) {
        const struct h5press_link *link = &inventory->links[group->first_link + i];
        size_t index = target_of(inventory, group, link);
        if (index == H5PRESS_NO_OBJECT) {
            protect_link(visit, link, protection);
            continue;
        }
        const struct h5press_object *member = &inventory->objects[index];
        if (member->type == H5O_TYPE_GROUP && member->depth <= group->depth)
            continue;
        if (raise_to(&visit->protections[index], protection))
            protect_below(visit, member, protection);
    }
}

void h5press_protect_contents(const struct h5press_visit *visit,
                              struct h5press_protection protection)
{
    protect_below(visit, visit->object, protection);
}

bool h5press_is_one_of(const char *text, const char *const *list)
{
    for (; *list; list++)
        if (strcasecmp(text, *list) == 0)
            return true;
    return false;
}

bool h5press_attribute_is_one_of(hid_t object, const char *attribute, const char *const *list)
{
    SCOPED_NAMES texts = {0};
    h5press_attribute_texts(object, attribute, &texts);
    return texts.count > 0 && h5press_is_one_of(texts.at[0], list);
}
