/* Whether a test can run: on any machine, and on this one. */
#ifndef XB_PLAN_CHECK_CHECK_H
#define XB_PLAN_CHECK_CHECK_H

#include "plan/plan.h"

#define XB_MAX_TEST_TRANSFERS 4096 /* on one rank */

/* ---- What no machine could run: XB_ERROR_INPUT, with a position ---- */

/* Finishes an error whose message is set. */
static inline xb_status xb_refuse_at(struct xb_position position, const char *hint, xb_error *error)
{
    xb_error_locate(error, position);
    xb_error_hint(error, "%s", hint);
    return XB_ERROR_INPUT;
}

/* Looks at no index, so it also serves a transfer whose wildcards are not yet expanded. */
xb_status xb_check_form(const struct xb_transfer *transfer, xb_error *error);
xb_status xb_check_thread_count(const struct xb_test *test, xb_error *error);
/* Sets the error for a test of more than XB_MAX_TEST_TRANSFERS. */
xb_status xb_refuse_transfer_count(struct xb_position position, xb_error *error);
xb_status xb_refuse_more_than(size_t most, struct xb_position position, xb_error *error);

/* ---- What this machine cannot: XB_ERROR_UNAVAILABLE, in words fit for a skip_reason ---- */

/*
 * Checks a test of well-formed transfers, and notes what in it has no effect. The message has no
 * position: *where is set to that of the transfer at fault, or else of the test.
 */
xb_status xb_check_test(const struct xb_machine *machine, const struct xb_test *test,
                        struct xb_notes *notes, struct xb_position *where, xb_error *error);

/* Whether an executor that exists can address a memory that exists. */
xb_status xb_check_reach(const struct xb_machine *machine, struct xb_executor executor,
                         struct xb_memory memory, xb_error *error);

/* The part of xb_check_test that looks at one transfer alone. */
xb_status xb_check_transfer(const struct xb_machine *machine, const struct xb_settings *settings,
                            const struct xb_transfer *transfer, struct xb_notes *notes,
                            xb_error *error);

/* The part of xb_check_test that adds up the buffers. Every index must be in range. */
xb_status xb_check_capacity(const struct xb_machine *machine, const struct xb_test *test,
                            xb_error *error);

/* Whether the host can hold the samples of every test that has a set number of iterations. */
xb_status xb_check_sample_memory(const struct xb_machine *machine, const struct xb_plan *plan,
                                 xb_error *error);

/*
 * Lowers the largest thread counts of the CPU streams until the test fits the quota, or each has
 * one thread, and notes that unless `notes` is NULL. Other ops keep their counts, which are part of
 * what they measure, and so does a test whose threads `cpu_list` places one by one. The counts must
 * be numbers. Returns whether any was lowered.
 */
bool xb_fit_threads_to_quota(const struct xb_machine *machine, const struct xb_settings *settings,
                             struct xb_transfer *transfers, size_t count, struct xb_notes *notes);

#endif
