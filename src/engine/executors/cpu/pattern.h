/* Writing and checking patterns with CPUs, outside the timing. */
#ifndef XB_ENGINE_EXECUTORS_CPU_PATTERN_H
#define XB_ENGINE_EXECUTORS_CPU_PATTERN_H

#include "machine/machine.h"
#include "model/pattern.h"

/* Part of a buffer: words[0] is word number `first` of the pattern. */
struct xb_words {
    uint32_t *words;
    uint64_t first;
    uint64_t count;
};

/*
 * Large buffers are shared among short-lived threads, on the CPUs of node index `node` if it has
 * any and otherwise on any. If no thread can be started, the caller does the work.
 */
void xb_cpu_write_pattern(const struct xb_machine *machine, int node,
                          const struct xb_pattern *pattern, struct xb_words buffer);
/* The same, leaving nothing in the caches if the CPU has streaming stores. */
void xb_cpu_stream_pattern(const struct xb_machine *machine, int node,
                           const struct xb_pattern *pattern, struct xb_words buffer);

/* `first_wrong` counts from the start of the pattern, not of the part. */
struct xb_pattern_match xb_cpu_compare_pattern(const struct xb_machine *machine, int node,
                                               const struct xb_pattern *pattern,
                                               struct xb_words buffer);

#endif
