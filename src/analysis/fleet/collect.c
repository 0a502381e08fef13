/* Collecting members, so that each path is stored once for all of them. */
#include <string.h>

#include "analysis/fleet/fleet.h"
#include "base/array.h"
#include "result/schema.h"

enum xb_path_kind xb_kind_of(const struct xb_fleet_path *path)
{
    int kind = 0;

    while (kind < XB_PATH_KINDS && strcmp(xb_path_kind_names[kind], path->kind) != 0)
        kind++;

    /* An edited file may give a path a kind that its ends do not have. */
    const bool is_pair = kind == XB_PEER || kind == XB_PEER_BOTH_WAYS || kind == XB_PEER_TOGETHER;

    if (kind == XB_PATH_KINDS || is_pair != (path->peer != XB_NOWHERE) ||
        (kind == XB_HOST_MEMORY ? path->node : path->gpu) == XB_NOWHERE)
        return XB_OTHER_PATH;
    return (enum xb_path_kind)kind;
}

const char *xb_member_name(const struct xb_fleet_member *member, struct xb_arena *arena)
{
    const char *name =
        member->launcher_rank < 0
            ? member->host
            : xb_arena_printf(arena, "%s (rank %d)", member->host, member->launcher_rank);

    return name ? name : "";
}

static void copy_record(const struct xb_schema_field *fields, const void *record, void *copy,
                        struct xb_arena *arena)
{
    struct xb_text bytes = {0};

    xb_pack(&bytes, fields, record);
    arena->failed |= bytes.failed;
    xb_unpack(xb_text_string(&bytes), bytes.length, fields, copy, arena);
    xb_text_free(&bytes);
}

/* The ends are part of the key, so that a path always lies on the GPUs of whoever measured it. */
static const char *key_of(const struct xb_fleet_path *path, struct xb_text *key)
{
    xb_text_clear(key);
    xb_text_printf(key, "%s %d %d %s\n%s", path->work, path->gpu, path->peer, path->name,
                   path->hardware);
    return xb_text_string(key);
}

struct xb_fleet_path *xb_fleet_find_path(const struct xb_fleet *fleet,
                                         const struct xb_fleet_path *like)
{
    struct xb_text key = {0};
    const json_t *index = json_object_get(fleet->path_index, key_of(like, &key));

    fleet->arena->failed |= key.failed;
    xb_text_free(&key);
    return index ? &fleet->paths[json_integer_value(index)] : NULL;
}

static struct xb_fleet_path *append_path(struct xb_fleet *fleet, const struct xb_fleet_path *path)
{
    struct xb_text key = {0};

    if (!fleet->path_index)
        fleet->path_index = json_object();

    const bool is_added =
        XB_RESERVE(fleet->paths, fleet->path_capacity, fleet->path_count + 1) &&
        json_object_set_new_nocheck(fleet->path_index, key_of(path, &key),
                                    json_integer((json_int_t)fleet->path_count)) == 0;

    xb_text_free(&key);
    fleet->arena->failed |= !is_added;
    if (!is_added)
        return NULL;

    struct xb_fleet_path *copy = memset(&fleet->paths[fleet->path_count++], 0, sizeof *copy);

    copy_record(xb_fleet_path_fields, path, copy, fleet->arena);
    copy->members = 0;
    return copy;
}

static uint32_t index_of(struct xb_fleet *fleet, const struct xb_fleet_path *path)
{
    struct xb_fleet_path *kept = xb_fleet_find_path(fleet, path);

    if (!kept && !(kept = append_path(fleet, path)))
        return 0;
    /* A fault must not lower the standard, whichever member comes first. */
    if (path->warn_fraction > kept->warn_fraction)
        kept->route = path->route;
    kept->peak_gb_per_s = fmax(kept->peak_gb_per_s, path->peak_gb_per_s);
    kept->warn_fraction = fmax(kept->warn_fraction, path->warn_fraction);
    kept->fail_fraction = fmax(kept->fail_fraction, path->fail_fraction);
    return (uint32_t)(kept - fleet->paths);
}

struct xb_fleet_member *xb_fleet_add(struct xb_fleet *fleet, const struct xb_fleet_member *member,
                                     const struct xb_fleet_path *paths)
{
    struct xb_fleet_member copy = {0};

    fleet->arena->failed |=
        !XB_RESERVE(fleet->members, fleet->member_capacity, fleet->member_count + 1);
    copy_record(xb_member_fields, member, &copy, fleet->arena);
    for (size_t f = 0; f < copy.figure_count && !fleet->arena->failed; f++)
        copy.path_indices[f] = index_of(fleet, &paths[member->path_indices[f]]);
    if (fleet->arena->failed)
        return NULL;
    fleet->members[fleet->member_count] = copy;
    return &fleet->members[fleet->member_count++];
}

void xb_fleet_free(struct xb_fleet *fleet)
{
    free(fleet->members);
    free(fleet->paths);
    json_decref(fleet->path_index);
}
