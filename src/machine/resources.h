/*
 * How much CPU time and memory the process may use, as its cgroups and the kernel report it. Each
 * `root` is what stands before /sys and /proc: "" for this host.
 */
#ifndef XB_MACHINE_RESOURCES_H
#define XB_MACHINE_RESOURCES_H

#include "machine/sysfs.h"

enum { XB_MAX_QUOTA_GROUPS = 8 };

/* The limit that cgroups set on the process's CPU time. It is zeroed if there is none. */
struct xb_quota {
    double cpus;       /* the CPUs' worth of time that the tightest group allows */
    int64_t period_ns; /* the longest period, after which every group has its time anew */
    size_t group_count;
    struct xb_path groups[XB_MAX_QUOTA_GROUPS]; /* the folders of the groups that set a limit */
};

/* Reads the quota of the process's own cgroup and of those above it. */
void xb_quota_find(const char *root, struct xb_quota *quota);

/* Counts the periods that ended with one of the groups throttled. Reads a file for each group. */
uint64_t xb_quota_throttled_periods(const struct xb_quota *quota);

#define XB_AVAILABLE_UNKNOWN UINT64_MAX

/*
 * These say how many more bytes the process can take before the kernel kills it, or return
 * XB_AVAILABLE_UNKNOWN. Page cache that can be reclaimed counts as available; swap does not.
 */
uint64_t xb_available_on_host(const char *root);

/* On the node that the kernel numbers `id`. */
uint64_t xb_available_on_node(const char *root, int id);

/* Under the tightest limit of the process's cgroup and of those above it. */
uint64_t xb_available_in_cgroup(const char *root);

#endif
