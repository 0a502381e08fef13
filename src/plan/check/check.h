/* Checking whether a test can run: first on any machine at all, and then on this one. */
#ifndef XB_PLAN_CHECK_CHECK_H
#define XB_PLAN_CHECK_CHECK_H

#include "plan/plan.h"

#define XB_MAX_TEST_TRANSFERS 4096 /* on one rank */

/* ---- form.c: what no machine could run is XB_ERROR_INPUT, with a position ---- */

/* Checks a transfer against its executor and its op. Its indices may still be wildcards. */
xb_status xb_check_form(const struct xb_transfer *transfer, xb_error *error);
xb_status xb_check_thread_count(const struct xb_test *test, xb_error *error);
/* Refuses a test for having more than `most` transfers. */
xb_status xb_refuse_more_than(size_t most, struct xb_position position, xb_error *error);

/* ---- storage_form.c: memory S and executor F. Errors are like those of form.c ---- */

/* The part of xb_check_form that says that the two need each other. */
xb_status xb_check_storage_form(const struct xb_transfer *transfer, xb_error *error);
/* Checks that each F with GPU memory has that GPU's index. Wildcards must have been expanded. */
xb_status xb_check_storage_gpus(const struct xb_test *test, xb_error *error);
/* The threads of a transfer of F, where each call that blocks needs one. Its count is resolved. */
uint32_t xb_storage_threads(const struct xb_settings *settings, const struct xb_transfer *transfer);

/* ---- machine.c, storage.c, capacity.c: what cannot run here is XB_ERROR_UNAVAILABLE ---- */

/*
 * Checks a test of well-formed transfers, and notes anything in it that has no effect. The message
 * has no position, so that it can serve as a skip_reason. Instead, *where is set to the position of
 * the transfer at fault, or else of the test.
 */
xb_status xb_check_test(const struct xb_machine *machine, const struct xb_test *test,
                        struct xb_notes *notes, struct xb_position *where, xb_error *error);

/* Checks that the executor can address the memory. Both must exist. */
xb_status xb_check_reach(const struct xb_machine *machine, struct xb_executor executor,
                         struct xb_memory memory, enum xb_letters letters, xb_error *error);

/* The part of xb_check_test that looks at one transfer alone. */
xb_status xb_check_transfer(const struct xb_machine *machine, const struct xb_settings *settings,
                            const struct xb_transfer *transfer, struct xb_notes *notes,
                            xb_error *error);

/* The part of xb_check_transfer for the path of executor F, whose index must be in range. */
xb_status xb_check_storage(const struct xb_machine *machine, const struct xb_settings *settings,
                           const struct xb_transfer *transfer, xb_error *error);

/* The part of xb_check_test that adds up the buffers. Every index must be in range. */
xb_status xb_check_capacity(const struct xb_machine *machine, const struct xb_test *test,
                            xb_error *error);

/* Checks that the host can hold the samples of all tests that have a set number of iterations. */
xb_status xb_check_sample_memory(const struct xb_machine *machine, const struct xb_plan *plan,
                                 xb_error *error);

/* ---- far_pingpong.c: a ping-pong that does not stay within one rank ---- */

/* Its wildcards must have been expanded. Errors are like those of form.c. */
xb_status xb_check_far_pingpong_form(const struct xb_transfer *transfer, xb_error *error);

/*
 * Two processes take turns on a card, so it is XB_ERROR_UNAVAILABLE if another rank executes any of
 * the whole test on the card of either half. The GPUs of both halves must exist.
 */
xb_status xb_check_far_pingpong(const struct xb_machine *machine, const struct xb_test *test,
                                const struct xb_transfer *transfer, xb_error *error);

/* ---- limits.c: a limit whose figure would be missing, or a cache's ---- */

/* The part of xb_check_form that looks at the transfer's limits. */
xb_status xb_check_limit_form(const struct xb_transfer *transfer, xb_error *error);

/* The part of xb_check_test that looks at limits. Every index must be in range. */
xb_status xb_check_limits(const struct xb_machine *machine, const struct xb_test *test,
                          struct xb_position *where, xb_error *error);

/* ---- counts.c: how many sub-executors a transfer gets ---- */

/*
 * Turns XB_USUAL_SUB_EXECUTORS or XB_ALL_SUB_EXECUTORS into a number, which is 1 for an executor
 * that is on another rank or does not exist. Returns any other count as it is.
 */
uint32_t xb_resolve_sub_executors(const struct xb_machine *machine,
                                  const struct xb_transfer *transfer);

/*
 * Lowers the largest thread counts of the CPU streams until the test fits the CPU quota, or each
 * has one thread, and notes that unless `notes` is NULL. Other ops keep their counts, which are
 * part of what they measure, and so does a test whose threads `cpu_list` places one by one. The
 * counts must have been resolved. Returns whether any was lowered.
 */
bool xb_fit_threads_to_quota(const struct xb_machine *machine, const struct xb_settings *settings,
                             struct xb_transfer *transfers, size_t count, struct xb_notes *notes);

#endif
