/* Holding what an iteration left to what it should have. A transfer keeps its first mismatch. */
#ifndef XB_ENGINE_OPS_VERDICT_H
#define XB_ENGINE_OPS_VERDICT_H

#include "engine/memory/contents.h"

/* Compares the buffer with the pattern, and makes the verdict XB_WRONG if they differ. */
xb_status xb_judge_buffer(struct xb_buffer_ref buffer, const struct xb_pattern *pattern,
                          struct xb_pattern_match *comparison, xb_error *error);

/* The same for a checksum, or any other number that proves the work. */
void xb_judge_count(const struct xb_test_context *context, size_t job, uint32_t expected,
                    uint32_t found);

/* Whether the `damage` setting reaches into the job. If it is set, a note says which. */
bool xb_damage_applies(const struct xb_test_context *context, size_t job);

/* The `damage` self-test. Does nothing unless that is set. */
xb_status xb_damage(struct xb_buffer_ref buffer, xb_error *error);

#endif
