/* Keeping a test's CPU threads within the CPU quota. */
#ifndef XB_PLAN_CHECK_QUOTA_H
#define XB_PLAN_CHECK_QUOTA_H

#include "plan/plan.h"

/*
 * Lowers the largest thread counts of the CPU streams until the test fits the quota, or each has
 * one thread, and notes that unless `notes` is NULL. Other ops keep their counts, which are part of
 * what they measure, and so does a test whose threads `cpu_list` places one by one. The counts must
 * be numbers. Returns whether any was lowered.
 */
bool xb_fit_threads_to_quota(const struct xb_machine *machine, const struct xb_settings *settings,
                             struct xb_transfer *transfers, size_t count, struct xb_notes *notes);

#endif
