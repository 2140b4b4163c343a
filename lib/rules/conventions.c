/*
 * Most conventions are rows in the tables below. What they keep exact:
 *  - CF and UGRID: coordinates and their bounds, since programs select, join and regrid by them;
 *    cell measures and formula terms, whose errors would spread to every variable; and flags.
 *  - NeXus: a signal's axes, and the geometry from which each pixel's angle is computed.
 *  - HDF-EOS5: what places each measurement on the Earth and in time.
 *  - Meshes: the nodes, since cells collapse when two of them meet.
 *  - PyTables: a table's indexes are sorted copies of its columns, and their block sizes are their
 *    chunk shapes. If either changes, or the table's chunks do, queries miss rows.
 *  - Many files follow none, and only a name tells that a dataset holds places or times.
 */
#include "lib/rules/conventions.h"

#include "lib/rules/words.h"

/* An attribute that marks its own dataset, or all that lies in its group. */
static const struct {
    const char *attribute;
    const char *values; /* NULL for any */
    enum h5press_reason reason;
    bool is_of_group;
} marks[] = {
    {"CLASS", "tindex index cindex", REASON_PYTABLES_INDEX, true},
    {"CLASS", "dimensionscale", REASON_COORDINATE, false},
    {"units", "degreesnorth degreenorth degreesn degreen degreeseast degreeeast degreese degreee",
     REASON_COORDINATE, false},
    {"standard_name",
     "latitude longitude gridlatitude gridlongitude projectionxcoordinate projectionycoordinate "
     "time forecastperiod forecastreferencetime",
     REASON_COORDINATE, false},
    {"axis", "x y z t", REASON_COORDINATE, false},
    {"_CoordinateAxisType", NULL, REASON_COORDINATE, false},
    {"flag_values", NULL, REASON_FLAGS, false},
    {"flag_masks", NULL, REASON_FLAGS, false},
    {"flag_meanings", NULL, REASON_FLAGS, false},
    {"cf_role", NULL, REASON_IDENTIFIERS, false},
    {"axis", NULL, REASON_NEXUS_AXIS, false}, /* older files number each axis */
    {"transformation_type", NULL, REASON_NEXUS_GEOMETRY, false},
    {"NX_class", "nxtransformations nxgeometry nxoffgeometry nxcylindricalgeometry",
     REASON_NEXUS_GEOMETRY, true},
    {"label", "gridcoordinatest", REASON_MESH, true}, /* CGNS */
};

/* An attribute that names other datasets. In "area: cell_area", `area` is a key and no name. */
static const struct {
    const char *attribute;
    enum h5press_reason reason;
    bool has_keys;
} lists[] = {
    {"coordinates", REASON_COORDINATE, false},
    {"node_coordinates", REASON_COORDINATE, false},
    {"edge_coordinates", REASON_COORDINATE, false},
    {"face_coordinates", REASON_COORDINATE, false},
    {"volume_coordinates", REASON_COORDINATE, false},
    {"coordinate_interpolation", REASON_COORDINATE, false},
    {"grid_mapping", REASON_COORDINATE, true},
    {"bounds", REASON_BOUNDS, false},
    {"climatology", REASON_BOUNDS, false},
    {"bounds_tie_points", REASON_BOUNDS, false},
    {"formula_terms", REASON_FORMULA_TERM, true},
    {"cell_measures", REASON_CELL_MEASURE, true},
    {"axes", REASON_NEXUS_AXIS, false},
};

/* The whole name of a dataset, or of a group with all that lies in it. */
static const struct {
    const char *names;
    enum h5press_reason reason;
    bool is_of_group;
} names[] = {
    {"geolocationfields", REASON_GEOLOCATION, true},
    {"xdim ydim", REASON_GEOLOCATION, false},
    {"gridcoordinates", REASON_MESH, true},
    /* Those of VTKHDF, XDMF's writers, Exodus and MED. */
    {"points geometry vertices nodes xcoordinates ycoordinates zcoordinates coordx coordy coordz "
     "coo",
     REASON_MESH, false},
    {"data0", REASON_MESH_IF_LIST, false}, /* meshio and ParaView number their arrays */
};

static const char detector_positions[] =
    "xpixeloffset ypixeloffset zpixeloffset polarangle azimuthalangle distance";

/* Trajectories use these names too, so they count only in a mesh's group or beside its cells. */
static const char mesh_nodes[] = "coords coord coordinates xyz nodes geometry vertices";
static const char mesh_groups[] = "mesh meshes grid vtkhdf";
static const char mesh_cells[] = "topology cells connectivity elements faces triangles connect1";

/* The last are the spellings of widely used weather and ocean models. */
static const char places_and_times[] =
    "lat lats latitude latitudes lon lons longitude longitudes time times timestamp timestamps "
    "datetime utc mjd intervals "
    "xlat xlong xtime tlat tlon tlong ulat ulon ulong clat clon rlat rlon geolat geolon";

bool h5press_conventions_read(const char *attribute)
{
    bool reads = false;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        reads |= marks[i].values && strcmp(attribute, marks[i].attribute) == 0;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        reads |= strcmp(attribute, lists[i].attribute) == 0;
    return reads;
}

/* A coordinate ranks above most, since it also gets a codec that every reader has. */
static int rank_of(enum h5press_reason reason)
{
    if (h5press_fixes_chunks(reason))
        return 4;
    if (h5press_is_coordinate(reason))
        return 3;
    return reason == REASON_MESH_IF_LIST ? 1 : reason == REASON_NONE ? 0 : 2;
}

/* Of two reasons of one rank, the first stays. Returns whether this one is taken. */
static bool give_reason(struct h5press_node *node, enum h5press_reason reason)
{
    bool is_higher = rank_of(reason) > rank_of(node->reason);
    if (is_higher)
        node->reason = reason;
    return is_higher;
}

static void protect(struct h5press_outline *outline, size_t node, enum h5press_reason reason)
{
    if (!outline->nodes[node].is_group)
        give_reason(&outline->nodes[node], reason);
}

/* Groups take the reason too, so that none is entered twice. A link back up is not followed. */
static void protect_contents(struct h5press_outline *outline, size_t node,
                             enum h5press_reason reason)
{
    if (!give_reason(&outline->nodes[node], reason))
        return;
    struct h5press_member_names members = h5press_members_of(outline, node, NULL, 0);
    for (size_t i = 0; i < members.count; i++)
        if (members.at[i].node > node || !outline->nodes[members.at[i].node].is_group)
            protect_contents(outline, members.at[i].node, reason);
}

/* Protects what the path of `length` bytes leads to, and returns whether that is a dataset. */
static bool protect_at(struct h5press_outline *outline, size_t group, const char *path,
                       size_t length, enum h5press_reason reason)
{
    const char *slash = memchr(path, '/', length);
    size_t part = slash ? (size_t)(slash - path) : length;
    struct h5press_member_names found = h5press_members_of(outline, group, path, part);
    if (slash) {
        if (part == 2 && strncmp(path, "..", 2) == 0)
            group = outline->nodes[group].parent;
        else if (found.count > 0)
            group = found.at[0].node;
        else if (part > 1 || (part == 1 && path[0] != '.'))
            return false;
        return protect_at(outline, group, slash + 1, length - part - 1, reason);
    }
    for (size_t i = 0; i < found.count; i++)
        protect(outline, found.at[i].node, reason);
    return found.count > 0 && !outline->nodes[found.at[0].node].is_group;
}

/* A name is an absolute path, or is tried from the node's group and then from each group above. */
static void protect_named(struct h5press_outline *outline, size_t node, const char *name,
                          size_t length, enum h5press_reason reason)
{
    size_t group = outline->nodes[node].is_group ? node : outline->nodes[node].parent;
    if (name[0] == '/')
        group = 0;
    while (!protect_at(outline, group, name, length, reason) && group != 0)
        group = outline->nodes[group].parent;
}

static void protect_listed(struct h5press_outline *outline, size_t node, const char *text,
                           enum h5press_reason reason, bool has_keys)
{
    static const char separators[] = " \t\n,:[]";
    protect_named(outline, node, text, strlen(text), reason); /* one name may hold them too */
    while (*(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        if (!has_keys || text[length] != ':')
            protect_named(outline, node, text, length, reason);
        text += length;
    }
}

static bool ends_with(const char *text, const char *end)
{
    size_t length = strlen(text);
    return length >= strlen(end) && strcmp(text + length - strlen(end), end) == 0;
}

static void read_attribute(struct h5press_outline *outline, size_t node,
                           const struct h5press_attribute_text *attribute)
{
    const char *name = attribute->name;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (marks[i].is_of_group == outline->nodes[node].is_group &&
            strcmp(name, marks[i].attribute) == 0 &&
            (!marks[i].values || h5press_is_one_of(attribute->text, marks[i].values)))
            protect_contents(outline, node, marks[i].reason);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (strcmp(name, lists[i].attribute) == 0)
            protect_listed(outline, node, attribute->text, lists[i].reason, lists[i].has_keys);
    if (strcmp(name, "units") == 0 && h5press_has_word(attribute->text, "since"))
        protect(outline, node, REASON_COORDINATE);
    /* AXISNAME_indices declares an axis, whether or not `axes` lists it. */
    static const char indices[] = "_indices";
    if (ends_with(name, indices) && h5press_text_of(outline, node, "NX_class"))
        protect_named(outline, node, name, strlen(name) - strlen(indices), REASON_NEXUS_AXIS);
}

/* A Series has its data in "values", and a DataFrame in "block0_values" and so on. */
static enum h5press_reason pandas_reason(const char *name)
{
    if (strcmp(name, "values") == 0)
        return REASON_NONE;
    return ends_with(name, "_values") ? REASON_PANDAS_BLOCK : REASON_PANDAS_LABELS;
}

/* The indexes of a table NAME are in the group _i_NAME beside it. */
static void protect_indexed_table(struct h5press_outline *outline,
                                  const struct h5press_member_name *index)
{
    static const char prefix[] = "_i_";
    if (strncmp(index->name, prefix, strlen(prefix)) != 0 ||
        outline->nodes[index->node].reason != REASON_PYTABLES_INDEX)
        return;
    const char *table = index->name + strlen(prefix);
    protect_at(outline, index->group, table, strlen(table), REASON_PYTABLES_INDEXED);
}

static void protect_members(struct h5press_outline *outline, size_t group, const char *list,
                            enum h5press_reason reason)
{
    struct h5press_member_names members = h5press_members_of(outline, group, NULL, 0);
    for (size_t i = 0; i < members.count; i++)
        if (!list || h5press_is_one_of(members.at[i].name, list))
            protect(outline, members.at[i].node, reason);
}

/* As Fluent's meshes/1/nodes/coords/1, which lies at any depth below the group. */
static void protect_mesh_nodes(struct h5press_outline *outline, size_t group, bool looks_deeper)
{
    struct h5press_member_names members = h5press_members_of(outline, group, NULL, 0);
    for (size_t i = 0; i < members.count; i++) {
        const struct h5press_member_name *member = &members.at[i];
        const struct h5press_node *node = &outline->nodes[member->node];
        if (h5press_is_one_of(member->name, mesh_nodes))
            protect_contents(outline, member->node, REASON_MESH_IF_LIST);
        else if (looks_deeper && node->is_group && node->parent == group && member->node != group)
            protect_mesh_nodes(outline, member->node, true);
    }
}

static void read_member(struct h5press_outline *outline, const struct h5press_member_name *member)
{
    const char *name = member->name;
    bool is_group = outline->nodes[member->node].is_group;
    protect_indexed_table(outline, member);
    const char *nexus_class = h5press_text_of(outline, member->group, "NX_class");
    if (nexus_class && h5press_is_one_of(nexus_class, "nxdetector") &&
        h5press_is_one_of(name, detector_positions))
        protect(outline, member->node, REASON_NEXUS_GEOMETRY);
    if (h5press_text_of(outline, member->group, "pandas_type"))
        protect(outline, member->node, pandas_reason(name));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].is_of_group == is_group && h5press_is_one_of(name, names[i].names))
            protect_contents(outline, member->node, names[i].reason);
    if (h5press_is_one_of(name, mesh_cells))
        protect_mesh_nodes(outline, member->group, false);
    if (is_group && h5press_has_word(name, mesh_groups)) {
        protect_mesh_nodes(outline, member->node, true);
        protect_members(outline, member->node, "x y z", REASON_MESH);
    }
}

/* TIME_ET, POINT_LAT, latCell and lon2d are such names, and latent_heat and lifetime are not. A
 * group such as time_series or "Time: 3" holds fields, so a group's name must end in the word. */
static void guess_from_name(struct h5press_outline *outline,
                            const struct h5press_member_name *member)
{
    if (h5press_has_word(member->name, places_and_times))
        protect(outline, member->node, REASON_NAME);
    if (h5press_ends_in_word(member->name, places_and_times))
        protect_members(outline, member->node, NULL, REASON_GROUP_NAME);
}

bool h5press_apply_conventions(struct h5press_outline *outline)
{
    if (outline->is_incomplete)
        return false;
    h5press_outline_sort(outline);
    for (size_t node = 0; node < outline->node_count; node++)
        for (size_t i = 0; i < outline->nodes[node].text_count; i++)
            read_attribute(outline, node, &outline->texts[outline->nodes[node].first_text + i]);
    for (size_t i = 0; i < outline->member_count; i++)
        read_member(outline, &outline->members[i]);
    /* A name is the weakest evidence, so it comes after all that the file declares. */
    for (size_t i = 0; i < outline->member_count; i++)
        guess_from_name(outline, &outline->members[i]);
    for (size_t node = 0; node < outline->node_count; node++)
        if (outline->nodes[node].is_group)
            outline->nodes[node].reason = REASON_NONE;
    return true;
}
