/*
 * What op handlers use to fill a job's buffers, and to check what they contain. An
 * `endpoint` counts the job's sources first, then its destinations. A `slot` counts from the first
 * that the current iteration uses. A job keeps its first mismatch.
 */
#ifndef XB_ENGINE_OPS_VERIFY_H
#define XB_ENGINE_OPS_VERIFY_H

#include "engine/ops/handler.h"

/* Writes the pattern to every slot of the buffer. */
xb_status xb_op_fill(const struct xb_op_context *op, uint32_t endpoint,
                     const struct xb_pattern *pattern, xb_error *error);

/* Copies host words into the buffer, from word `first` on. */
xb_status xb_op_write_words(const struct xb_op_context *op, uint32_t endpoint, uint64_t first,
                            uint64_t count, const uint32_t *words, xb_error *error);

/* Compares one slot with the pattern, and leaves the verdict alone. */
xb_status xb_op_compare(const struct xb_op_context *op, uint32_t endpoint, uint32_t slot,
                        const struct xb_pattern *pattern, struct xb_pattern_match *match,
                        xb_error *error);

/* Compares one slot with the pattern, and makes the verdict XB_WRONG if they differ. */
xb_status xb_op_verify(const struct xb_op_context *op, uint32_t endpoint, uint32_t slot,
                       const struct xb_pattern *pattern, struct xb_pattern_match *match,
                       xb_error *error);

/* Makes the verdict XB_WRONG if a checksum, or another number that proves the work, is wrong. */
void xb_op_verify_count(const struct xb_op_context *op, uint32_t expected, uint32_t found);

/* A `prepare`, and part of a `check`, for an op whose kernels count in its buffer's first word. */
xb_status xb_op_clear_counter(const struct xb_op_context *op, xb_error *error);
xb_status xb_op_verify_counter(const struct xb_op_context *op, uint32_t expected, xb_error *error);

/* Whether the `damage` setting names an offset within the job. If it is set at all, adds a note. */
bool xb_op_damage_applies(const struct xb_op_context *op);

/* Flips the bit that the `damage` setting names, if any, so that the check can be seen to fail. */
xb_status xb_op_damage(const struct xb_op_context *op, uint32_t endpoint, xb_error *error);

#endif
