#include "workflow/peercheck.h"

/* The ways in which a row can vary. A row yields a case for each combination of its ways. */
enum { ASYNC = 1, ISSUER = 2, MIRROR = 4, ALL_WAYS = ASYNC | ISSUER | MIRROR };

enum condition {
    ALWAYS,
    WITH_ACCESS,   /* otherwise it is skipped */
    WITHOUT_ACCESS /* otherwise it has no meaning, and is left out */
};

struct row {
    const char *group;
    const char *title; /* NULL if the group says it all */
    enum xb_peer_action action;
    enum xb_peer_enabling enabling;
    enum condition condition;
    unsigned ways;
};

static const char one_gpu[] = "one GPU";
static const char codes[] = "error codes";
static const char kernels[] = "kernel on peer memory";

static const struct row own_rows[] = {
    {one_gpu, "is not its own peer", .action = XB_PEER_QUERY_SELF},
    {one_gpu, "enabling itself is refused", .action = XB_PEER_ENABLE_REFUSED},
    {one_gpu, "enabling a device out of range is refused", .action = XB_PEER_ENABLE_ABSENT},
    {one_gpu, "enabling itself with bad flags is refused", .action = XB_PEER_ENABLE_BAD_FLAGS},
    {one_gpu, "host copy", XB_PEER_UPLOAD, .ways = ASYNC},
    {one_gpu, "kernel reads its own memory", .action = XB_PEER_KERNEL_READ},
    {one_gpu, "kernel writes its own memory", .action = XB_PEER_KERNEL_WRITE},
};

/* The kernels come last, since a fault in a kernel can leave a device unusable. */
static const struct row pair_rows[] = {
    {codes, "enabling twice is refused", XB_PEER_ENABLE_TWICE, .condition = WITH_ACCESS},
    {codes, "disabling twice is refused", XB_PEER_DISABLE_TWICE, .condition = WITH_ACCESS},
    {codes, "enabling with bad flags is refused", XB_PEER_ENABLE_BAD_FLAGS,
     .condition = WITH_ACCESS},
    {codes, "enabling a peer out of reach is refused", XB_PEER_ENABLE_REFUSED,
     .condition = WITHOUT_ACCESS},
    {"plain copy", NULL, XB_PEER_COPY, XB_ENABLE_NEVER, ALWAYS, ASYNC | ISSUER},
    {"host to peer", NULL, XB_PEER_UPLOAD, XB_ENABLE_THEN_ALLOCATE, WITH_ACCESS, ALL_WAYS},
    {"enable then allocate", NULL, XB_PEER_COPY, XB_ENABLE_THEN_ALLOCATE, WITH_ACCESS, ALL_WAYS},
    {"allocate then enable", NULL, XB_PEER_COPY, XB_ALLOCATE_THEN_ENABLE, WITH_ACCESS, ALL_WAYS},
    {kernels, "kernel reads the peer", XB_PEER_KERNEL_READ, XB_ENABLE_THEN_ALLOCATE, WITH_ACCESS,
     0},
    {kernels, "kernel writes the peer", XB_PEER_KERNEL_WRITE, XB_ENABLE_THEN_ALLOCATE, WITH_ACCESS,
     0},
};

static bool reaches(const struct xb_gpu_set *gpus, int gpu, int peer)
{
    return gpu >= gpus->count || peer >= gpus->count || gpus->links[gpu][peer].peer_access;
}

/* The reason names no GPU, so that a report can count the cases that share a reason. */
static const char *skip_reason(const struct xb_gpu_set *gpus, const struct row *row,
                               const struct xb_peer_scenario *scenario)
{
    const int gpu = scenario->gpu;
    const int peer = scenario->peer;

    if (gpu != peer && gpus->links[gpu][peer].kind == XB_LINK_SELF)
        return "XB_GPU_MAP puts both GPUs on one card";
    if (row->condition == WITH_ACCESS && !reaches(gpus, gpu, peer))
        return "the pair has no peer access";
    if (scenario->mirrored && !reaches(gpus, peer, gpu))
        return "the pair has no peer access in the other direction";
    return NULL;
}

static int issuer_of(const struct xb_peer_scenario *scenario)
{
    return scenario->peer_issues ? scenario->peer : scenario->gpu;
}

static void give_name(struct xb_peer_case *made, const struct row *row)
{
    const struct xb_peer_scenario *scenario = &made->scenario;
    const char *manner = scenario->async ? ", async" : ", sync";
    char peer[16] = "";
    char issuer[32] = "";

    if (scenario->peer != scenario->gpu)
        xb_format(peer, sizeof peer, "->G%d", scenario->peer);
    if (row->ways & ISSUER)
        xb_format(issuer, sizeof issuer, ", issued by G%d", issuer_of(scenario));
    xb_format(made->name, sizeof made->name, "G%d%s %s%s%s%s", scenario->gpu, peer,
              row->title ? row->title : row->group, row->ways & ASYNC ? manner : "", issuer,
              scenario->mirrored ? ", mirrored" : "");
}

size_t xb_peer_cases(const struct xb_gpu_set *gpus, int gpu, int peer,
                     struct xb_peer_case cases[XB_MAX_PEER_CASES])
{
    const struct row *rows = gpu == peer ? own_rows : pair_rows;
    const size_t row_count = gpu == peer ? XB_COUNT(own_rows) : XB_COUNT(pair_rows);
    size_t count = 0;

    for (const struct row *row = rows; row < rows + row_count; row++) {
        if (row->condition == WITHOUT_ACCESS && reaches(gpus, gpu, peer))
            continue;
        for (unsigned ways = 0; ways <= ALL_WAYS; ways++) {
            if (ways & ~row->ways)
                continue;

            struct xb_peer_case *made = &cases[count++];

            made->group = row->group;
            made->scenario = (struct xb_peer_scenario){
                .action = row->action,
                .enabling = row->enabling,
                .gpu = gpu,
                .peer = peer,
                .async = ways & ASYNC,
                .peer_issues = ways & ISSUER,
                .mirrored = ways & MIRROR,
            };
            made->skip_reason = skip_reason(gpus, row, &made->scenario);
            give_name(made, row);
        }
    }
    return count;
}

bool xb_peer_transfer(const struct xb_peer_scenario *scenario, struct xb_transfer *transfer)
{
    const enum xb_peer_action action = scenario->action;
    const bool copies = action == XB_PEER_COPY || action == XB_PEER_UPLOAD;
    const struct xb_memory there = {XB_MEMORY_DEVICE, scenario->peer};
    const struct xb_memory here = {
        action == XB_PEER_UPLOAD ? XB_MEMORY_PINNED_NEAR_GPU : XB_MEMORY_DEVICE, scenario->gpu};

    *transfer = (struct xb_transfer){
        .executor = {copies ? XB_EXECUTOR_DMA : XB_EXECUTOR_GPU, issuer_of(scenario),
                     XB_NO_SUB_INDEX},
        .sub_executors = copies ? 1 : 0, /* the pattern kernel chooses its own blocks */
        .source_count = action != XB_PEER_KERNEL_WRITE,
        .destination_count = action != XB_PEER_KERNEL_READ,
        .sources = {copies ? here : there},
        .destinations = {there},
        .bytes = scenario->bytes,
    };
    return action < XB_PEER_QUERY_SELF;
}
