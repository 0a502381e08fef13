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
 * Short-lived threads divide a large buffer among them. They run on the CPUs of the node with index
 * `node`, or on any CPU if it has none. If no thread can be started, the caller does the work.
 */
void xb_cpu_write_pattern(const struct xb_machine *machine, int node,
                          const struct xb_pattern *pattern, struct xb_words buffer);
/* Writes the pattern with streaming stores if the CPU has them, so that no cache keeps it. */
void xb_cpu_stream_pattern(const struct xb_machine *machine, int node,
                           const struct xb_pattern *pattern, struct xb_words buffer);

/* `first_wrong` counts from the start of the pattern, not of the part. */
struct xb_pattern_match xb_cpu_compare_pattern(const struct xb_machine *machine, int node,
                                               const struct xb_pattern *pattern,
                                               struct xb_words buffer);

#endif
