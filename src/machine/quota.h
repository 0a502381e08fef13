/* The limit that control groups set on the process's CPU time, and how often it has been hit. */
#ifndef XB_MACHINE_QUOTA_H
#define XB_MACHINE_QUOTA_H

#include "machine/sysfs.h"

enum { XB_MAX_QUOTA_GROUPS = 8 };

/* Zeroed if there is no quota. */
struct xb_quota {
    double cpus;       /* the tightest of the groups' */
    int64_t period_ns; /* the longest: after it, every group has been given its time anew */
    size_t group_count;
    struct xb_path groups[XB_MAX_QUOTA_GROUPS]; /* the folders of those that set one */
};

/* Of the process's own group and those above it. `root` is "" for this host. */
void xb_quota_find(const char *root, struct xb_quota *quota);

/* How many periods have ended with one of the groups throttled. Reads a file for each group. */
uint64_t xb_quota_throttled_periods(const struct xb_quota *quota);

#define XB_AVAILABLE_UNKNOWN UINT64_MAX

/* What the kernel calls available. */
uint64_t xb_available_on_host(const char *root);

/* On the node that the kernel numbers `id`. */
uint64_t xb_available_on_node(const char *root, int id);

/* Under the tightest limit of the process's control group and of those above it. */
uint64_t xb_available_in_cgroup(const char *root);

#endif
