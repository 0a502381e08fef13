/* The kinds of transfer between one GPU, the root, and a peer that the subsets generator tries. */
#ifndef XB_PLAN_GENERATORS_GPU_ROUTES_H
#define XB_PLAN_GENERATORS_GPU_ROUTES_H

#include "plan/generators/sweep/letters.h"

struct xb_route_pattern {
    int source; /* enum xb_memory_kind, or XB_NO_MEMORY */
    int destination;
    enum xb_executor_kind executor;
    bool inward; /* from the peer to the root */
    bool peer_executes;
};

struct xb_route_patterns {
    struct xb_route_pattern
        items[XB_EXECUTOR_KINDS * (XB_MEMORY_KINDS + 1) * (XB_MEMORY_KINDS + 1)];
    size_t count; /* at least 1 */
};

/* The input `work` says which other inputs give them: it is write, copy or letters. */
xb_status xb_route_patterns_read(const struct xb_scope *scope, struct xb_route_patterns *routes,
                                 xb_error *error);

struct xb_transfer xb_route_transfer(const struct xb_route_pattern *route, int root, int peer,
                                     uint32_t blocks);

/* Appends "G0->D0->G*". */
void xb_route_print(struct xb_text *text, const struct xb_route_pattern *route, int root);

#endif
