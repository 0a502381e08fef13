/* Building a plan one test at a time, whatever it was written in. */
#ifndef XB_PLAN_BUILDER_H
#define XB_PLAN_BUILDER_H

#include "plan/expand.h"
#include "plan/plan.h"

/*
 * After expansion, with size sweeps unrolled. Those of skipped tests count too. A plan and its dry
 * run take under 3 KiB for each, so that the largest fits in 1 GiB.
 */
#define XB_MAX_PLAN_TRANSFERS 250000

struct xb_builder {
    const struct xb_machine *machine;
    struct xb_plan *plan;
    size_t transfer_count;
    struct xb_transfer_list scratch;
    /* The first thing that the machine lacks. It waits, so that a typo further on is told first. */
    xb_error unavailable;
};

/* Copies the settings into the plan. Call xb_builder_close afterwards, on failure too. */
xb_status xb_builder_open(struct xb_builder *builder, const struct xb_machine *machine,
                          const struct xb_settings *settings, xb_error *error);

/* Call it on the plan's settings once they are complete, and on any that a test has of its own. */
xb_status xb_builder_check_settings(struct xb_builder *builder, const struct xb_settings *settings,
                                    xb_error *error);

/*
 * Expands well-formed entries into one test and checks it. `heading` gives all but its
 * transfers. Its name, echo, position and settings must live as long as the plan; the cells of the
 * test and of its transfers are copied. Of a shared test, only this rank's part is stored.
 */
xb_status xb_builder_add(struct xb_builder *builder, struct xb_test test,
                         const struct xb_entry *entries, size_t entry_count, xb_error *error);

/* The same for transfers without wildcards. Their form is checked here. */
xb_status xb_builder_add_transfers(struct xb_builder *builder, struct xb_test test,
                                   const struct xb_transfer *transfers, size_t count,
                                   xb_error *error);

/*
 * Whether no transfer of this test may be left out or skipped for want of peer access. The heading
 * or the dialect can ask for that, and a user who sets `skip_unavailable` overrides both.
 */
bool xb_builder_needs_peer_access(const struct xb_builder *builder, const struct xb_test *test);

/*
 * Adds a test that this machine cannot run, for a `cause` that lies at `where`. That refuses the
 * plan in the end, unless `skip_unavailable` is on. So does a want of peer access that the test
 * needs, unless `continue_on_error` lets the test fail alone. The cause is copied.
 */
xb_status xb_builder_add_skipped(struct xb_builder *builder, struct xb_test test,
                                 const xb_error *cause, struct xb_position where, xb_error *error);

/* The same for a test that has no transfers because this machine lacks something. */
xb_status xb_builder_add_unavailable(struct xb_builder *builder, struct xb_test test,
                                     const char *reason, xb_error *error);

/* Adds a heading whose `lazy` or `skip_reason` is set, as it is. */
xb_status xb_builder_add_unchecked(struct xb_builder *builder, struct xb_test test,
                                   xb_error *error);

/* Copies the view. */
xb_status xb_builder_add_view(struct xb_builder *builder, const struct xb_view *view,
                              xb_error *error);
/* False if the plan has no view of that name. */
bool xb_builder_find_view(const struct xb_builder *builder, const char *name, size_t *index);

/* Makes the plan the owner of settings that some of its tests will point to, on failure too. */
xb_status xb_builder_adopt_settings(struct xb_builder *builder, struct xb_settings *settings,
                                    xb_error *error);

/* Hands the plan over, unless the machine lacks something that was not to be skipped. */
xb_status xb_builder_finish(struct xb_builder *builder, struct xb_plan **plan, xb_error *error);

void xb_builder_close(struct xb_builder *builder);

#endif
