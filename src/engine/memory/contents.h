/* Writing and inspecting a buffer, whichever memory it is in. Never timed. */
#ifndef XB_ENGINE_MEMORY_CONTENTS_H
#define XB_ENGINE_MEMORY_CONTENTS_H

#include "engine/measure/test_context.h"

/*
 * `end` counts a job's sources first, then its destinations. Word indices count from the start of
 * the buffer's ring. A write covers the whole ring, and a comparison one slot.
 */
struct xb_buffer_ref {
    const struct xb_test_context *context;
    size_t job;
    uint32_t endpoint;
    uint32_t slot; /* among those that the iteration uses */
};

/* In the first slot that the iteration uses. */
static inline struct xb_buffer_ref xb_buffer_of(const struct xb_test_context *context, size_t job,
                                                uint32_t endpoint)
{
    return (struct xb_buffer_ref){context, job, endpoint, 0};
}

/* The index of the first word of that slot. */
static inline uint64_t xb_first_word(struct xb_buffer_ref buffer)
{
    const struct xb_rotation *ring = &buffer.context->rotations[buffer.job];

    return (ring->turn + buffer.slot) * ring->stride / XB_WORD_BYTES;
}

xb_status xb_contents_write(struct xb_buffer_ref buffer, const struct xb_pattern *pattern,
                            xb_error *error);
xb_status xb_contents_compare(struct xb_buffer_ref buffer, const struct xb_pattern *pattern,
                              struct xb_pattern_match *comparison, xb_error *error);

/* Copies host words into the buffer, from word `index` on. */
xb_status xb_contents_put(struct xb_buffer_ref buffer, uint64_t index, const uint32_t *words,
                          uint64_t count, xb_error *error);

xb_status xb_contents_peek(struct xb_buffer_ref buffer, uint64_t index, uint32_t *word,
                           xb_error *error);
xb_status xb_contents_poke(struct xb_buffer_ref buffer, uint64_t index, uint32_t word,
                           xb_error *error);

#endif
