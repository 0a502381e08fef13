#include "machine/pages/available_memory.h"

#include "machine/cgroup.h"

struct figure {
    const char *file;
    const char *key;
};

#define RECLAIMABLE_KINDS 3

struct cgroup_version {
    const char *controller; /* as /proc/self/cgroup lists it */
    struct figure limits[2];
    const char *usage;
    const char *reclaimable[RECLAIMABLE_KINDS]; /* keys of memory.stat */
};

static const struct cgroup_version cgroup_versions[] = {
    /* Past memory.high a process is not killed, but it is all but stopped. */
    {.controller = "",
     .limits = {{"memory.max", NULL}, {"memory.high", NULL}},
     .usage = "memory.current",
     .reclaimable = {"active_file", "inactive_file", "slab_reclaimable"}},
    /* The hierarchical limit also covers groups above the mount, which a container cannot see. */
    {.controller = "memory",
     .limits = {{"memory.limit_in_bytes", NULL}, {"memory.stat", "hierarchical_memory_limit"}},
     .usage = "memory.usage_in_bytes",
     .reclaimable = {"total_active_file", "total_inactive_file"}},
};

/* Version 1 spells "no limit" as a number just below 2^63. */
#define NO_LIMIT (UINT64_C(1) << 62)

static uint64_t sum_of(const char *folder, const char *file,
                       const char *const keys[RECLAIMABLE_KINDS])
{
    uint64_t sum = 0;
    uint64_t value;

    for (size_t i = 0; i < RECLAIMABLE_KINDS && keys[i]; i++)
        if (xb_sysfs_number(folder, file, keys[i], &value))
            sum += value;
    return sum;
}

uint64_t xb_available_on_host(const char *root)
{
    uint64_t room = XB_AVAILABLE_UNKNOWN;

    xb_sysfs_number(root, "proc/meminfo", "MemAvailable", &room);
    return room;
}

uint64_t xb_available_on_node(const char *root, int id)
{
    static const char *const reclaimable[] = {"Active(file)", "Inactive(file)", "SReclaimable"};
    const struct xb_path folder = xb_sysfs_node(root, id);
    uint64_t unused;

    if (!xb_sysfs_number(folder.text, "meminfo", "MemFree", &unused))
        return XB_AVAILABLE_UNKNOWN;
    return unused + sum_of(folder.text, "meminfo", reclaimable);
}

static uint64_t room_in_group(const struct cgroup_version *version, const char *folder)
{
    uint64_t limit = NO_LIMIT;
    uint64_t used = 0;
    uint64_t value;

    for (size_t i = 0; i < XB_COUNT(version->limits); i++)
        if (xb_sysfs_number(folder, version->limits[i].file, version->limits[i].key, &value))
            limit = XB_LESSER(limit, value);
    if (limit == NO_LIMIT)
        return XB_AVAILABLE_UNKNOWN;
    xb_sysfs_number(folder, version->usage, NULL, &used);

    const uint64_t reclaimable = sum_of(folder, "memory.stat", version->reclaimable);

    used -= XB_LESSER(used, reclaimable);
    return limit - XB_LESSER(limit, used);
}

static uint64_t room_in_hierarchy(const char *root, const struct cgroup_version *version)
{
    uint64_t least = XB_AVAILABLE_UNKNOWN;
    struct xb_cgroup group;

    for (bool more = xb_cgroup_find(root, version->controller, &group); more;
         more = xb_cgroup_ascend(&group)) {
        const uint64_t room = room_in_group(version, group.folder.text);

        least = XB_LESSER(least, room);
    }
    return least;
}

uint64_t xb_available_in_cgroup(const char *root)
{
    uint64_t least = XB_AVAILABLE_UNKNOWN;

    for (size_t i = 0; i < XB_COUNT(cgroup_versions); i++) {
        const uint64_t room = room_in_hierarchy(root, &cgroup_versions[i]);

        least = XB_LESSER(least, room);
    }
    return least;
}
