/*
 * What the engine does to a buffer outside the timed region. Each class of device that holds memory
 * has a file that defines these operations, and a case in memory_ops.c.
 */
#ifndef XB_ENGINE_MEMORY_MEMORY_OPS_H
#define XB_ENGINE_MEMORY_MEMORY_OPS_H

#include "engine/memory/pool.h"
#include "machine/storage/call.h"

/* A range of one buffer, as a job uses it. */
struct xb_buffer_view {
    const struct xb_machine *machine;
    const struct xb_plugin *plugin;
    const struct xb_settings *settings;
    const struct xb_job *job;
    struct xb_memory memory;
    bool is_destination;
    uint32_t *words;                   /* the start of the buffer; NULL for storage */
    const struct xb_file_region *file; /* NULL unless it is storage */
    struct xb_call_limit limit;        /* of each call to that file */
    const atomic_bool *cancel; /* once set, staging ends with XB_ERROR_INTERRUPTED; may be NULL */
    uint64_t first;            /* the range, in words from that start */
    uint64_t count;
};

struct xb_memory_ops {
    /*
     * Sets buffer->data. The engine adds offsets to that address, but only these operations and the
     * runners access it. The caller also wants the buffers from the next one up to `end`.
     * Storage has neither this nor `release`, because files.h supplies it and not the pool.
     */
    xb_status (*allocate)(const struct xb_pool *pool, struct xb_buffer *buffer,
                          const struct xb_buffer *end, xb_error *error);
    void (*release)(struct xb_pool *pool, const struct xb_buffer *buffer);
    /* These two copy between the range and ordinary host memory. */
    xb_status (*read_words)(struct xb_buffer_view view, uint32_t *to, xb_error *error);
    xb_status (*write_words)(struct xb_buffer_view view, const uint32_t *from, xb_error *error);

    /* The rest may be NULL. Any buffer is then reused, and patterns are staged through the host. */

    /* Whether `kept`, a buffer of the same memory, can stand in for `wanted`, size apart. */
    bool (*can_reuse)(const struct xb_pool *pool, const struct xb_buffer *kept,
                      const struct xb_buffer *wanted);
    xb_status (*write_pattern)(struct xb_buffer_view view, const struct xb_pattern *pattern,
                               xb_error *error);
    /* Fills *match, which starts zeroed. Wrong words are no error. */
    xb_status (*compare_pattern)(struct xb_buffer_view view, const struct xb_pattern *pattern,
                                 struct xb_pattern_match *match, xb_error *error);
};

extern const struct xb_memory_ops xb_host_memory_ops;

/* Returns NULL only if the memory's device class has no operations, which fails a unit test. */
const struct xb_memory_ops *xb_memory_ops(enum xb_memory_kind kind);

/*
 * Has CPUs compare the range with the pattern, a piece at a time, and adds the outcome to *total.
 * If `total` is NULL, they write the pattern instead.
 */
xb_status xb_stage_through_host(struct xb_buffer_view view, const struct xb_pattern *pattern,
                                struct xb_pattern_match *total, xb_error *error);

/* Whether the buffer's page settings cost it the coherence flags that its kind stands for. */
bool xb_host_buffer_loses_flags(const struct xb_plugin *plugin, const struct xb_buffer *buffer);

#endif
