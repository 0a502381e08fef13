#include "plan/generators/gpu/routes.h"

#include "plan/check/check.h"
#include "plan/generators/inputs.h"

static xb_status read_write(const struct xb_scope *scope, struct xb_route_patterns *routes,
                            xb_error *error)
{
    enum xb_memory_kind memory;
    bool remote_read;

    XB_TRY(xb_input_gpu_memory(scope, &memory, error));
    XB_TRY(xb_input_switch(scope, "remote_read", &remote_read, error));
    routes->items[routes->count++] = (struct xb_route_pattern){
        .source = remote_read ? (int)memory : XB_NO_MEMORY,
        .destination = remote_read ? XB_NO_MEMORY : (int)memory,
        .executor = XB_EXECUTOR_GPU,
        .peer_executes = remote_read,
    };
    return XB_OK;
}

static xb_status read_copy(const struct xb_scope *scope, struct xb_route_patterns *routes,
                           xb_error *error)
{
    enum xb_memory_kind memory;
    bool dma;

    XB_TRY(xb_input_gpu_memory(scope, &memory, error));
    XB_TRY(xb_input_switch(scope, "dma", &dma, error));
    routes->items[routes->count++] =
        (struct xb_route_pattern){.source = (int)memory,
                                  .destination = (int)memory,
                                  .executor = dma ? XB_EXECUTOR_DMA : XB_EXECUTOR_GPU};
    return XB_OK;
}

static void add_if_possible(struct xb_route_patterns *routes, struct xb_route_pattern route)
{
    const int ends = (route.source != XB_NO_MEMORY) + (route.destination != XB_NO_MEMORY);

    if (ends >= (xb_executor_has(route.executor, XB_CAP_COMPUTE) ? 1 : 2))
        routes->items[routes->count++] = route;
}

static xb_status read_letters(const struct xb_scope *scope, struct xb_route_patterns *routes,
                              xb_error *error)
{
    static const char *const directions[] = {"to_peers", "from_peers", NULL};
    struct xb_sweep_letters letters;
    int inward;

    XB_TRY(xb_sweep_read_letters(scope, &letters, error));
    XB_TRY(xb_input_choice(scope, "direction", directions, &inward, error));
    for (size_t e = 0; e < letters.executors.count; e++) {
        if (letters.executors.items[e] == XB_EXECUTOR_CPU) {
            xb_input_refuse(scope, "executors", "any of G, D, B and T", error);
            return XB_ERROR_INPUT;
        }
    }
    for (size_t s = 0; s < letters.sources.count; s++)
        for (size_t e = 0; e < letters.executors.count; e++)
            for (size_t d = 0; d < letters.destinations.count; d++)
                add_if_possible(routes,
                                (struct xb_route_pattern){
                                    .source = letters.sources.items[s],
                                    .destination = letters.destinations.items[d],
                                    .executor = (enum xb_executor_kind)letters.executors.items[e],
                                    .inward = inward != 0,
                                });
    if (routes->count > 0)
        return XB_OK;
    xb_error_set(error, XB_ERROR_INPUT,
                 "these sources, executors and destinations make no transfer");
    xb_error_hint(error,
                  "a kernel needs a memory at one end; DMA and bulk copies need one at both");
    return XB_ERROR_INPUT;
}

xb_status xb_route_patterns_read(const struct xb_scope *scope, struct xb_route_patterns *routes,
                                 xb_error *error)
{
    static const char *const works[] = {"write", "copy", "letters", NULL};
    static xb_status (*const readers[])(const struct xb_scope *, struct xb_route_patterns *,
                                        xb_error *) = {
        read_write,
        read_copy,
        read_letters,
    };
    int work;

    routes->count = 0;
    XB_TRY(xb_input_choice(scope, "work", works, &work, error));
    return readers[work](scope, routes, error);
}

struct xb_transfer xb_route_transfer(const struct xb_route_pattern *route, int root, int peer,
                                     uint32_t blocks)
{
    struct xb_transfer transfer = {
        .executor = {route->executor, route->peer_executes ? peer : root, XB_NO_SUB_INDEX},
        .sub_executors = xb_executor_has(route->executor, XB_CAP_BLOCKS) ? blocks : 1,
    };

    if (route->source != XB_NO_MEMORY)
        transfer.sources[transfer.source_count++] =
            (struct xb_memory){(enum xb_memory_kind)route->source, route->inward ? peer : root};
    if (route->destination != XB_NO_MEMORY)
        transfer.destinations[transfer.destination_count++] = (struct xb_memory){
            (enum xb_memory_kind)route->destination, route->inward ? root : peer};
    return transfer;
}

static void print_place(struct xb_text *text, char letter, bool on_peer, int root)
{
    if (on_peer)
        xb_text_printf(text, "%c*", letter);
    else
        xb_text_printf(text, "%c%d", letter, root);
}

static void print_end(struct xb_text *text, int kind, bool on_peer, int root)
{
    if (kind == XB_NO_MEMORY)
        xb_text_printf(text, "N");
    else
        print_place(text, xb_memory_class((enum xb_memory_kind)kind)->letter, on_peer, root);
}

void xb_route_print(struct xb_text *text, const struct xb_route_pattern *route, int root)
{
    print_end(text, route->source, route->inward, root);
    xb_text_printf(text, "->");
    print_place(text, xb_executor_class(route->executor)->letter, route->peer_executes, root);
    xb_text_printf(text, "->");
    print_end(text, route->destination, !route->inward, root);
}
