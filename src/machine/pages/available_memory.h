/*
 * How much more host memory the process can take before the kernel kills it. Page cache that can be
 * reclaimed counts as room; swap does not. `root` is "" for this host.
 */
#ifndef XB_MACHINE_PAGES_AVAILABLE_MEMORY_H
#define XB_MACHINE_PAGES_AVAILABLE_MEMORY_H

#include <stdint.h>

#define XB_AVAILABLE_UNKNOWN UINT64_MAX

/* What the kernel calls available. */
uint64_t xb_available_on_host(const char *root);

/* On the node that the kernel numbers `id`. */
uint64_t xb_available_on_node(const char *root, int id);

/* Under the tightest limit of the process's control group and of those above it. */
uint64_t xb_available_in_cgroup(const char *root);

#endif
