#include <stdalign.h>

#include "base/clock.h"
#include "base/wait.h"
#include "plugins/gpu/kernels/kernels.h"
#include "plugins/gpu/memory/memory.h"
#include "plugins/gpu/runner/runner.h"

/* Far longer than submission takes, and short enough not to look like a hang or trip a watchdog. */
#define GATE_TIMEOUT_NS XB_NS_PER_S

/* Each field has its own cache line, so that no GPU's writes disturb the signal that all poll. */
struct xb_gate_page {
    alignas(128) uint32_t signal;
    struct {
        alignas(128) struct xb_gate_status status;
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

/* A waiter's failure is that of all the work on its device. */
static xb_status blame_device_for(const struct xb_gate *gate, int device, xb_status status)
{
    for (size_t q = 0; status != XB_OK && q < gate->queues->count; q++)
        if (physical_of(gate, gate->queues->items[q].gpu) == device)
            xb_queue_blame_for(&gate->queues->items[q], status);
    return status;
}

/*
 * The waiter's own stream need not wait for an event. A kernel takes longer to start than a copy,
 * so a kernel's stream is the first choice. Beside loads alone, the waiter needs a new stream.
 */
enum { KERNEL_STREAM, COPY_STREAM, NEW_STREAM, STREAM_RANKS };

static int stream_rank(const struct xb_queue *queue)
{
    if (xb_is_load(queue))
        return NEW_STREAM;
    return xb_executor_has(queue->jobs[0]->executor.kind, XB_CAP_DMA) ? COPY_STREAM : KERNEL_STREAM;
}

static xb_status open_waiter(struct xb_gate *gate, const struct xb_queue *queue, xb_error *error)
{
    struct xb_waiter *waiter = &gate->waiters[physical_of(gate, queue->gpu)];

    waiter->gpu = queue->gpu;
    waiter->tick_ns = xb_vendor_tick_ns(xb_queue_gpu(queue), queue->params->tuning);
    waiter->owns_stream = stream_rank(queue) == NEW_STREAM;
    XB_TRY(xb_device_use(gate->backend, queue->gpu, error));
    if (waiter->owns_stream)
        XB_TRY(RT_CALL(StreamCreateWithFlags, &waiter->stream, RT(StreamNonBlocking)));
    else
        waiter->stream = queue->stream;
    return RT_CALL(EventCreate, &waiter->opened);
}

xb_status xb_gate_open(struct xb_gate *gate, const struct xb_queues *queues, xb_error *error)
{
    const struct xb_queue *first = &queues->items[0];
    void *page = NULL;

    gate->backend = first->backend;
    gate->queues = queues;
    gate->holds = !gate->backend->launches_block;
    XB_TRY(xb_gpu_allocate(gate->backend, XB_MEMORY_PINNED_COHERENT, first->gpu, sizeof *gate->page,
                           &page, error));
    gate->page = memset(page, 0, sizeof *gate->page);
    for (int rank = 0; rank < STREAM_RANKS; rank++)
        for (const struct xb_queue *queue = first; queue < first + queues->count; queue++)
            if (stream_rank(queue) == rank && !xb_gate_waiter(gate, queue->gpu)->stream)
                XB_TRY(open_waiter(gate, queue, error));
    return XB_OK;
}

void xb_gate_close(struct xb_gate *gate)
{
    xb_error ignored;
    int gpu = 0;

    for (int d = 0; d < XB_MAX_GPUS; d++) {
        if (!gate->waiters[d].stream)
            continue;
        gpu = gate->waiters[d].gpu;
        if (xb_device_use(gate->backend, gpu, &ignored) != XB_OK)
            continue;
        /* No queue has waited for this waiter, which reads the page until it ends. */
        if (gate->waiters[d].owns_stream &&
            xb_stream_synchronize(gate->backend, gpu, gate->waiters[d].stream, &ignored) == XB_OK)
            (void)RT(StreamDestroy)(gate->waiters[d].stream);
        if (gate->waiters[d].opened)
            (void)RT(EventDestroy)(gate->waiters[d].opened);
    }
    xb_gpu_free(gate->backend, XB_MEMORY_PINNED_COHERENT, gpu, gate->page);
}

static xb_status start_waiter(struct xb_gate *gate, int device, xb_error *error)
{
    const struct xb_waiter *waiter = &gate->waiters[device];
    struct xb_gate_status *status = &gate->page->devices[device].status;
    const struct xb_gate_arguments arguments = {
        .signal = &gate->page->signal,
        .status = status,
        .epoch = gate->epoch,
        .timeout_ticks = gate->holds ? (uint64_t)((double)GATE_TIMEOUT_NS / waiter->tick_ns) : 0,
    };

    XB_TRY(xb_device_use(gate->backend, waiter->gpu, error));
    for (int launches = 1;; launches++) {
        XB_TRY(
            xb_rt_status(xb_launch_gate(arguments, waiter->stream), "launching the gate", error));
        if (!gate->holds || !has_reached(&status->expired, gate->epoch))
            break;
        /*
         * The waiter has already timed out. If that happens once, the process may have been
         * stopped. If it happens twice, launches block until their kernels end.
         */
        if (launches == 2) {
            gate->backend->launches_block = true;
            gate->holds = false;
            break;
        }
        __atomic_store_n(&status->waiting, 0, __ATOMIC_RELEASE);
        __atomic_store_n(&status->expired, 0, __ATOMIC_RELEASE);
    }
    return RT_CALL(EventRecord, waiter->opened, waiter->stream);
}

/* The waiter's first write to the host follows its start within a microsecond or so. */
static xb_status await_waiter(struct xb_gate *gate, int device, xb_error *error)
{
    struct xb_waiter *waiter = &gate->waiters[device];
    const uint32_t *waiting = &gate->page->devices[device].status.waiting;
    struct xb_deadline deadline = xb_device_deadline(gate->backend);
    bool idle = false;

    for (unsigned spins = 0; !has_reached(waiting, gate->epoch); xb_relax(&spins)) {
        const bool late = xb_deadline_passed(&deadline);

        /* Only a query reveals a device that has failed, or flushes a runtime that batches. */
        XB_TRY(xb_stream_is_idle(waiter->stream, &idle, error));
        if (late && !has_reached(waiting, gate->epoch)) {
            xb_deadline_fail(&deadline, error);
            xb_error_prefix(error, "GPU %d, before starting the work", waiter->gpu);
            return XB_ERROR_TIMEOUT;
        }
    }
    waiter->stamped_ns = xb_vendor_now_ns();
    return XB_OK;
}

xb_status xb_gate_arm(struct xb_gate *gate, xb_error *error)
{
    /* The epoch skips 0, which is what a fresh page holds. */
    gate->epoch = gate->epoch == UINT32_MAX ? 1 : gate->epoch + 1;
    for (int d = 0; d < XB_MAX_GPUS; d++) {
        if (!gate->waiters[d].stream)
            continue;
        XB_TRY(blame_device_for(gate, d, start_waiter(gate, d, error)));
        if (!gate->holds)
            XB_TRY(blame_device_for(gate, d, await_waiter(gate, d, error)));
    }
    return XB_OK;
}

xb_status xb_gate_hold(const struct xb_gate *gate, const struct xb_queue *queue, xb_error *error)
{
    const struct xb_waiter *waiter = xb_gate_waiter(gate, queue->gpu);

    if (queue->stream == waiter->stream)
        return XB_OK;
    return RT_CALL(StreamWaitEvent, queue->stream, waiter->opened, 0);
}

xb_status xb_gate_await_waiters(struct xb_gate *gate, xb_error *error)
{
    for (int d = 0; d < XB_MAX_GPUS && gate->holds; d++)
        if (gate->waiters[d].stream)
            XB_TRY(blame_device_for(gate, d, await_waiter(gate, d, error)));
    return XB_OK;
}

void xb_gate_release(struct xb_gate *gate)
{
    gate->released_ns = xb_vendor_now_ns();
    if (gate->page)
        __atomic_store_n(&gate->page->signal, gate->epoch, __ATOMIC_RELEASE);
}

bool xb_gate_timed_out(const struct xb_gate *gate)
{
    for (int d = 0; d < XB_MAX_GPUS && gate->holds; d++)
        if (gate->waiters[d].stream &&
            has_reached(&gate->page->devices[d].status.expired, gate->epoch))
            return true;
    return false;
}

const struct xb_waiter *xb_gate_waiter(const struct xb_gate *gate, int gpu)
{
    return &gate->waiters[physical_of(gate, gpu)];
}

struct xb_clock_anchor xb_gate_anchor(const struct xb_gate *gate, int gpu)
{
    const struct xb_waiter *waiter = xb_gate_waiter(gate, gpu);

    return (struct xb_clock_anchor){
        .tick = gate->page->devices[physical_of(gate, gpu)].status.opened_tick,
        .ns = gate->holds ? 0 : (double)(waiter->stamped_ns - gate->released_ns),
        .tick_ns = waiter->tick_ns,
    };
}
