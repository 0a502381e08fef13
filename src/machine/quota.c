#include "machine/quota.h"

#include <stdlib.h>

#include "base/macros.h"
#include "machine/cgroup.h"

enum { NS_PER_US = 1000 };

struct allowance {
    uint64_t quota_us;
    uint64_t period_us;
};

/* The file reads "quota period", or "max period". */
static struct allowance allowance_in_v2(const char *folder)
{
    struct allowance allowance = {0};
    struct xb_text text = {0};
    char *rest;

    if (xb_sysfs_read(folder, "cpu.max", &text)) {
        allowance.quota_us = strtoull(xb_text_string(&text), &rest, 10);
        allowance.period_us = strtoull(rest, NULL, 10);
    }
    xb_text_free(&text);
    return allowance;
}

static struct allowance allowance_in_v1(const char *folder)
{
    struct allowance allowance = {0};

    xb_sysfs_number(folder, "cpu.cfs_quota_us", NULL, &allowance.quota_us);
    xb_sysfs_number(folder, "cpu.cfs_period_us", NULL, &allowance.period_us);
    return allowance;
}

static void add_group(struct xb_quota *quota, struct xb_path folder, struct allowance allowance)
{
    if (allowance.quota_us == 0 || allowance.period_us == 0)
        return;

    const double cpus = (double)allowance.quota_us / (double)allowance.period_us;

    quota->cpus = quota->cpus > 0 ? XB_LESSER(quota->cpus, cpus) : cpus;
    quota->period_ns = XB_GREATER(quota->period_ns, (int64_t)(allowance.period_us * NS_PER_US));
    if (quota->group_count < XB_MAX_QUOTA_GROUPS)
        quota->groups[quota->group_count++] = folder;
}

void xb_quota_find(const char *root, struct xb_quota *quota)
{
    struct xb_cgroup group;

    *quota = (struct xb_quota){0};
    for (bool more = xb_cgroup_find(root, "", &group); more; more = xb_cgroup_ascend(&group))
        add_group(quota, group.folder, allowance_in_v2(group.folder.text));
    for (bool more = xb_cgroup_find(root, "cpu", &group); more; more = xb_cgroup_ascend(&group))
        add_group(quota, group.folder, allowance_in_v1(group.folder.text));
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
