#include "machine/resources.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Finding the process's cgroups, which set both limits ---- */

/* One of the process's control groups. */
struct cgroup {
    struct xb_path folder;
    size_t mount_length; /* the length of the mount point, with which `folder` begins */
};

static bool lists(const char *comma_list, const char *word)
{
    return strstr(xb_path(",%s,", comma_list).text, xb_path(",%s,", word).text) != NULL;
}

/* Each line of /proc/self/cgroup reads "number:controllers:group". */
static bool find_group(const char *root, const char *controller, struct xb_path *group)
{
    struct xb_text text = {0};
    char *rest = xb_sysfs_read(root, "proc/self/cgroup", &text) ? text.data : NULL;
    bool found = false;

    while (rest && !found) {
        char *line = strsep(&rest, "\n");

        strsep(&line, ":");

        const char *controllers = strsep(&line, ":");

        found = line && lists(controllers, controller);
        if (found)
            *group = xb_path("%s", line);
    }
    xb_text_free(&text);
    return found;
}

struct mount {
    struct xb_path root_group; /* the group that is mounted at `folder` */
    struct xb_path folder;
};

/* A line of mountinfo reads "id parent device root folder ... - file-system source options". */
static bool parse_mount(const char *line, const char *controller, struct mount *mount)
{
    const char *tail = strstr(line, " - ");
    char file_system[16];
    char options[256];

    return tail && sscanf(tail, " - %15s %*s %255s", file_system, options) == 2 &&
           strcmp(file_system, controller[0] ? "cgroup" : "cgroup2") == 0 &&
           (controller[0] == '\0' || lists(options, controller)) &&
           sscanf(line, "%*s %*s %*s %1023s %1023s", mount->root_group.text, mount->folder.text) ==
               2;
}

static bool find_mount(const char *root, const char *controller, struct mount *mount)
{
    struct xb_text text = {0};
    char *rest = xb_sysfs_read(root, "proc/self/mountinfo", &text) ? text.data : NULL;
    bool found = false;

    while (rest && !found)
        found = parse_mount(strsep(&rest, "\n"), controller, mount);
    xb_text_free(&text);
    return found;
}

/* The group's path below the mounted group. A container mounts only its own part of the tree. */
static const char *below(const char *root_group, const char *group)
{
    const size_t length = strcmp(root_group, "/") == 0 ? 0 : strlen(root_group);

    return strncmp(group, root_group, length) == 0 && group[length] == '/' ? group + length : "";
}

/*
 * Finds the process's own group in the version 1 hierarchy of `controller`, or in version 2 if that
 * is "". Returns false if there is no such hierarchy.
 */
static bool find_cgroup(const char *root, const char *controller, struct cgroup *group)
{
    struct xb_path name;
    struct mount mount;

    if (!find_group(root, controller, &name) || !find_mount(root, controller, &mount))
        return false;

    const char *level = below(mount.root_group.text, name.text);

    group->mount_length = strlen(xb_path("%s%s", root, mount.folder.text).text);
    group->folder =
        xb_path("%s%s%s", root, mount.folder.text, strcmp(level, "/") == 0 ? "" : level);
    return true;
}

/* Returns false if the group has no visible parent. */
static bool move_to_parent(struct cgroup *group)
{
    char *last_slash = strrchr(group->folder.text + group->mount_length, '/');

    if (last_slash)
        *last_slash = '\0';
    return last_slash != NULL;
}

/* ---- CPU time ---- */

enum { NS_PER_US = 1000 };

static void add_group(struct xb_quota *quota, struct xb_path folder, uint64_t quota_us,
                      uint64_t period_us)
{
    if (quota_us == 0 || period_us == 0)
        return;

    const double cpus = (double)quota_us / (double)period_us;

    quota->cpus = quota->cpus > 0 ? XB_LESSER(quota->cpus, cpus) : cpus;
    quota->period_ns = XB_GREATER(quota->period_ns, (int64_t)(period_us * NS_PER_US));
    if (quota->group_count < XB_MAX_QUOTA_GROUPS)
        quota->groups[quota->group_count++] = folder;
}

void xb_quota_find(const char *root, struct xb_quota *quota)
{
    struct cgroup group;

    *quota = (struct xb_quota){0};
    for (bool more = find_cgroup(root, "", &group); more; more = move_to_parent(&group)) {
        /* The file reads "quota period", or "max period". */
        const struct xb_path line = xb_sysfs_line(group.folder.text, "cpu.max", NULL);
        char *period;
        const uint64_t quota_us = strtoull(line.text, &period, 10);

        add_group(quota, group.folder, quota_us, strtoull(period, NULL, 10));
    }
    for (bool more = find_cgroup(root, "cpu", &group); more; more = move_to_parent(&group)) {
        uint64_t quota_us = 0;
        uint64_t period_us = 0;

        xb_sysfs_number(group.folder.text, "cpu.cfs_quota_us", NULL, &quota_us);
        xb_sysfs_number(group.folder.text, "cpu.cfs_period_us", NULL, &period_us);
        add_group(quota, group.folder, quota_us, period_us);
    }
}

uint64_t xb_quota_throttled_periods(const struct xb_quota *quota)
{
    uint64_t total = 0;

    for (size_t g = 0; g < quota->group_count; g++) {
        uint64_t periods = 0;

        xb_sysfs_number(quota->groups[g].text, "cpu.stat", "nr_throttled", &periods);
        total += periods;
    }
    return total;
}

/* ---- Memory ---- */

#define RECLAIMABLE_KINDS 3

struct cgroup_version {
    const char *controller; /* as /proc/self/cgroup lists it */
    struct {
        const char *file, *key;
    } limits[2];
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
    uint64_t available = XB_AVAILABLE_UNKNOWN;

    xb_sysfs_number(root, "proc/meminfo", "MemAvailable", &available);
    return available;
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

static uint64_t available_in_group(const struct cgroup_version *version, const char *folder)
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

uint64_t xb_available_in_cgroup(const char *root)
{
    uint64_t least = XB_AVAILABLE_UNKNOWN;
    struct cgroup group;

    for (size_t v = 0; v < XB_COUNT(cgroup_versions); v++) {
        for (bool more = find_cgroup(root, cgroup_versions[v].controller, &group); more;
             more = move_to_parent(&group)) {
            const uint64_t available = available_in_group(&cgroup_versions[v], group.folder.text);

            least = XB_LESSER(least, available);
        }
    }
    return least;
}
