#include <stdalign.h>

#include "base/clock.h"
#include "base/wait.h"
#include "plugins/gpu/kernels/kernels.h"
#include "plugins/gpu/memory/memory.h"
#include "plugins/gpu/runner/runner.h"

/* Far longer than queueing takes, and short enough not to look like a hang or trip a watchdog. */
#define PARTNER_TIMEOUT_NS XB_NS_PER_S

/* A line each, so that one GPU's writes do not disturb the line that all are polling. */
struct xb_gate_page {
    alignas(128) uint32_t signal;
    struct {
        alignas(128) struct xb_gate_post post;
    } devices[XB_MAX_GPUS];
};

static int physical_of(const struct xb_gate *gate, int gpu)
{
    return gate->backend->gpus.gpus[gpu].physical;
}

static bool has_reached(const uint32_t *field, uint32_t epoch)
{
    return __atomic_load_n(field, __ATOMIC_ACQUIRE) == epoch;
}

xb_status xb_gate_open(struct xb_gate *gate, const struct xb_queues *queues, xb_error *error)
{
    const struct xb_queue *first = &queues->queues[0];
    void *page = NULL;

    gate->backend = first->backend;
    gate->holds = !gate->backend->launches_block;
    XB_TRY(xb_gpu_allocate(gate->backend, XB_MEMORY_PINNED_COHERENT, first->gpu, sizeof *gate->page,
                           &page, error));
    gate->page = memset(page, 0, sizeof *gate->page);
    /* A kernel takes longer to start than a copy, so it is the one spared the wait for an event. */
    for (size_t turn = 0; turn < 2 * queues->count; turn++) {
        const struct xb_queue *queue =
            &queues->queues[turn < queues->count ? turn : turn - queues->count];
        struct xb_keeper *keeper = &gate->keepers[physical_of(gate, queue->gpu)];

        if (keeper->stream ||
            (turn < queues->count && xb_executor_has(queue->jobs[0]->executor.kind, XB_CAP_DMA)))
            continue;
        XB_TRY(xb_device_use(gate->backend, queue->gpu, error));
        XB_TRY(RT_CALL(EventCreate, &keeper->opened));
        keeper->gpu = queue->gpu;
        keeper->stream = queue->stream;
        keeper->tick_ns =
            xb_vendor_tick_ns(&gate->backend->gpus.gpus[queue->gpu], queue->params->tuning);
    }
    return XB_OK;
}

void xb_gate_close(struct xb_gate *gate)
{
    xb_error ignored;
    int gpu = 0;

    for (int d = 0; d < XB_MAX_GPUS; d++) {
        if (!gate->keepers[d].stream)
            continue;
        gpu = gate->keepers[d].gpu;
        if (xb_device_use(gate->backend, gpu, &ignored) == XB_OK)
            (void)RT(EventDestroy)(gate->keepers[d].opened);
    }
    xb_gpu_free(gate->backend, XB_MEMORY_PINNED_COHERENT, gpu, gate->page);
}

static xb_status start_keeper(struct xb_gate *gate, int device, xb_error *error)
{
    const struct xb_keeper *keeper = &gate->keepers[device];
    struct xb_gate_post *post = &gate->page->devices[device].post;
    const struct xb_gate_arguments arguments = {
        .signal = &gate->page->signal,
        .post = post,
        .epoch = gate->epoch,
        .partner_timeout_ticks =
            gate->holds ? (uint64_t)((double)PARTNER_TIMEOUT_NS / keeper->tick_ns) : 0,
    };

    XB_TRY(xb_device_use(gate->backend, keeper->gpu, error));
    for (int launches = 1;; launches++) {
        XB_TRY(
            xb_rt_status(xb_launch_gate(arguments, keeper->stream), "launching the gate", error));
        if (!gate->holds || !has_reached(&post->expired, gate->epoch))
            break;
        /* It has already given up. Once, the process may have been stopped; twice, launches block.
         */
        if (launches == 2) {
            gate->backend->launches_block = true;
            gate->holds = false;
            break;
        }
        __atomic_store_n(&post->waiting, 0, __ATOMIC_RELEASE);
        __atomic_store_n(&post->expired, 0, __ATOMIC_RELEASE);
    }
    return RT_CALL(EventRecord, keeper->opened, keeper->stream);
}

/* The keeper's first write to the host follows its start within a microsecond or so. */
static xb_status await_keeper(struct xb_gate *gate, int device, xb_error *error)
{
    struct xb_keeper *keeper = &gate->keepers[device];
    const uint32_t *waiting = &gate->page->devices[device].post.waiting;
    struct xb_deadline deadline = xb_device_deadline(gate->backend);
    bool idle = false;

    for (unsigned turns = 0; !has_reached(waiting, gate->epoch); xb_relax(&turns)) {
        const bool late = xb_deadline_passed(&deadline);

        /* Only a query reveals a device that has failed, or flushes a runtime that batches. */
        XB_TRY(xb_stream_is_idle(keeper->stream, &idle, error));
        if (late && !has_reached(waiting, gate->epoch)) {
            xb_deadline_fail(&deadline, error);
            xb_error_prefix(error, "GPU %d, before starting the work", keeper->gpu);
            return XB_ERROR_TIMEOUT;
        }
    }
    keeper->stamped_ns = xb_vendor_now_ns();
    return XB_OK;
}

xb_status xb_gate_lower(struct xb_gate *gate, xb_error *error)
{
    /* 0 is what a fresh page holds. */
    gate->epoch = gate->epoch == UINT32_MAX ? 1 : gate->epoch + 1;
    for (int d = 0; d < XB_MAX_GPUS; d++) {
        if (!gate->keepers[d].stream)
            continue;
        XB_TRY(start_keeper(gate, d, error));
        if (!gate->holds)
            XB_TRY(await_keeper(gate, d, error));
    }
    return XB_OK;
}

xb_status xb_gate_admit(const struct xb_gate *gate, const struct xb_queue *queue, xb_error *error)
{
    const struct xb_keeper *keeper = xb_gate_keeper(gate, queue->gpu);

    if (queue->stream == keeper->stream)
        return XB_OK;
    return RT_CALL(StreamWaitEvent, queue->stream, keeper->opened, 0);
}

xb_status xb_gate_await_keepers(struct xb_gate *gate, xb_error *error)
{
    for (int d = 0; d < XB_MAX_GPUS && gate->holds; d++)
        if (gate->keepers[d].stream)
            XB_TRY(await_keeper(gate, d, error));
    return XB_OK;
}

void xb_gate_release(struct xb_gate *gate)
{
    gate->released_ns = xb_vendor_now_ns();
    if (gate->page)
        __atomic_store_n(&gate->page->signal, gate->epoch, __ATOMIC_RELEASE);
}

bool xb_gate_leaked(const struct xb_gate *gate)
{
    for (int d = 0; d < XB_MAX_GPUS && gate->holds; d++)
        if (gate->keepers[d].stream &&
            has_reached(&gate->page->devices[d].post.expired, gate->epoch))
            return true;
    return false;
}

const struct xb_keeper *xb_gate_keeper(const struct xb_gate *gate, int gpu)
{
    return &gate->keepers[physical_of(gate, gpu)];
}

struct xb_anchor xb_gate_anchor(const struct xb_gate *gate, int gpu)
{
    const struct xb_keeper *keeper = xb_gate_keeper(gate, gpu);

    return (struct xb_anchor){
        .tick = gate->page->devices[physical_of(gate, gpu)].post.opened_tick,
        .ns = gate->holds ? 0 : (double)(keeper->stamped_ns - gate->released_ns),
        .tick_ns = keeper->tick_ns,
    };
}
