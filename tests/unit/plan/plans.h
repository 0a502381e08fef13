/* A machine built by hand, and plans made for it. */
#ifndef XB_TESTS_PLAN_PLANS_H
#define XB_TESTS_PLAN_PLANS_H

#include "unit.h"

#include "plan/plan.h"

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

/*
 * Nodes 0 and 1 have CPUs and 64 GiB; node 2 (kernel id 8) has only memory, and node 3 (kernel id
 * 9) only CPUs. Three GPUs of 16 GiB, with peer access all round, are nearest nodes 0, 1 and 1.
 */
struct planner {
    struct xb_machine machine;
    struct xb_node nodes[4];
    struct xb_settings *settings;
    struct xb_plan *plan; /* the latest one that was made */
    xb_error error;
    struct xb_text text;
};

int planner_start(void **state);
int planner_finish(void **state);
#define PLANNER_TEST(test) cmocka_unit_test_setup_teardown(test, planner_start, planner_finish)

void planner_set(struct planner *planner, const char *key, const char *value);
void planner_remove_gpus(struct planner *planner);

/* The input is called "in". */
xb_status plan_bytes(struct planner *planner, const char *bytes, size_t length);
/* Fails the test if the lines are refused. */
const struct xb_plan *plan_lines(struct planner *planner, const char *lines);
/* The same for a preset, with arguments that spaces separate. */
const struct xb_plan *plan_preset(struct planner *planner, const char *preset,
                                  const char *arguments);

/* The latest plan's tests as advanced lines, joined by "; ". */
const char *printed_plan(struct planner *planner);
void assert_plan(struct planner *planner, const char *lines, const char *printed);

/* `place` is "line:column". Malformed lines must be refused even if tests may be skipped. */
void assert_malformed(struct planner *planner, const char *lines, const char *place,
                      const char *cause);
/* The one line is refused at `place` with a hint, or skipped with `cause` when that is allowed. */
void assert_unavailable(struct planner *planner, const char *line, const char *place,
                        const char *cause);

/* `head`, then `part` so many times. Valid until the planner's text is next used. */
const char *repeated(struct planner *planner, const char *head, const char *part, size_t times);

#endif
