/* The handler of `pin`. Each pass sets a pin sequence up and tears it down, timing each step. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "engine/ops/verify.h"
#include "machine/pages/pages.h"

/* The sequence of the method `mlock`. */

static xb_status lock(void *context, double *ns, xb_error *error)
{
    const struct xb_pin_request *request = context;

    (void)ns;
    return xb_lock_range(request->data, request->bytes, 0, error);
}

static xb_status unlock(void *context, double *ns, xb_error *error)
{
    const struct xb_pin_request *request = context;

    (void)ns;
    /* The sanitizers replace libc's munlock with a call that does nothing. */
    if (syscall(SYS_munlock, request->data, request->bytes) == 0)
        return XB_OK;
    return XB_FAIL(error, XB_ERROR_SYSTEM, "munlock: %s", strerror(errno));
}

/* The kernel refuses to invalidate pages that are locked. */
static xb_status probe_lock(void *context, bool *reached, xb_error *error)
{
    const struct xb_pin_request *request = context;

    (void)error;
    *reached = msync(request->data, request->bytes, MS_INVALIDATE) != 0 && errno == EBUSY;
    return XB_OK;
}

static xb_status open_mlock_sequence(const struct xb_pin_request *request,
                                     struct xb_pin_sequence *sequence, xb_error *error)
{
    static const struct xb_pin_step steps[] = {{"mlock", lock, 0}, {"munlock", unlock, 0}};
    struct xb_pin_request *kept = malloc(sizeof *kept);

    if (!kept)
        return XB_OUT_OF_MEMORY(error);
    *kept = *request;
    *sequence = (struct xb_pin_sequence){steps, XB_COUNT(steps),     1,
                                         kept,  .probe = probe_lock, .close = free};
    return XB_OK;
}

/* The sequence of the method `ipc`: this process exports GPU memory, and the helper imports it. */

struct ipc_pin {
    const struct xb_op_context *op;
    int gpu;
    void *data;
    struct xb_helper_request request;
    struct xb_helper_reply reply;
};

static const struct xb_pattern contents = {.source_count = 1};

static xb_status get_handle(void *context, double *ns, xb_error *error)
{
    struct ipc_pin *ipc_pin = context;
    const struct xb_plugin *plugin = ipc_pin->op->plugin;

    (void)ns;
    return plugin->ops->ipc->export_memory(plugin->backend, ipc_pin->gpu, ipc_pin->data,
                                           &ipc_pin->request.handle, error);
}

/* The helper also closes the handle in this request, and times both steps itself. */
static xb_status open_handle(void *context, double *ns, xb_error *error)
{
    struct ipc_pin *ipc_pin = context;
    const struct xb_op_context *op = ipc_pin->op;

    XB_TRY(xb_helper_ask(&op->clients->helper, &op->machine->gpus, ipc_pin->gpu, ipc_pin->request,
                         xb_op_deadline(op), &ipc_pin->reply, error));
    *ns = ipc_pin->reply.open_ns;
    return XB_OK;
}

static xb_status close_handle(void *context, double *ns, xb_error *error)
{
    (void)error;
    *ns = ((const struct ipc_pin *)context)->reply.close_ns;
    return XB_OK;
}

static xb_status probe_ipc(void *context, bool *reached, xb_error *error)
{
    (void)error;
    *reached = ((const struct ipc_pin *)context)->reply.first_word == xb_pattern_word(&contents, 0);
    return XB_OK;
}

static void close_ipc_pin(void *context)
{
    struct ipc_pin *ipc_pin = context;
    const struct xb_plugin *plugin = ipc_pin->op->plugin;

    plugin->ops->free(plugin->backend, XB_MEMORY_DEVICE, ipc_pin->gpu, ipc_pin->data);
    free(ipc_pin);
}

static xb_status open_ipc_sequence(const struct xb_op_context *op,
                                   const struct xb_pin_request *request,
                                   struct xb_pin_sequence *sequence, xb_error *error)
{
    static const struct xb_pin_step steps[] = {
        {"get_handle", get_handle, 0}, {"open", open_handle, 0}, {"close", close_handle, 1}};
    const struct xb_plugin *plugin = op->plugin;
    struct ipc_pin *ipc_pin = malloc(sizeof *ipc_pin);
    double step_ns[XB_COUNT(steps)];

    if (!ipc_pin)
        return XB_OUT_OF_MEMORY(error);
    *ipc_pin = (struct ipc_pin){op, request->gpu, .request = {.action = XB_HELPER_IMPORT}};
    *sequence = (struct xb_pin_sequence){steps,   XB_COUNT(steps),    2,
                                         ipc_pin, .probe = probe_ipc, .close = close_ipc_pin};
    XB_TRY(plugin->ops->allocate(plugin->backend, XB_MEMORY_DEVICE, ipc_pin->gpu, request->bytes,
                                 &ipc_pin->data, error));
    XB_TRY(plugin->ops->write_pattern(plugin->backend,
                                      (struct xb_gpu_words){ipc_pin->gpu, ipc_pin->data, 1, 0},
                                      &contents, error));
    /* The first import starts the helper and its context, which must not be timed. */
    return xb_pin_setup(sequence, step_ns, error);
}

/* The handler itself. The GPU plug-in has the sequences of the other methods. */

struct pin_state {
    const struct xb_op_context *op;
    struct xb_pin_sequence sequence;
};

/* The task's checksum counts the probes that found the memory reachable. */
static xb_status cycle(struct xb_thread_task *task, double *step_ns, xb_error *error)
{
    const struct pin_state *pin_state = task->job->work.state;
    const struct xb_pin_sequence *sequence = &pin_state->sequence;
    xb_status status = XB_OK;
    bool reached = false;
    xb_error later;

    XB_TRY(xb_pin_setup(sequence, step_ns, error));
    if (pin_state->op->is_checked && sequence->probe)
        status = sequence->probe(sequence->context, &reached, error);
    task->checksum += reached;

    const xb_status torn_down =
        xb_pin_teardown(sequence, step_ns, status == XB_OK ? error : &later);

    return status != XB_OK ? status : torn_down;
}

/* The task's time is that of the steps alone, without the probes. */
static xb_status run_cycles(struct xb_thread_task *task, xb_error *error)
{
    const uint32_t passes = task->job->passes;
    double total_ns = 0;

    for (uint32_t pass = 0; pass < passes; pass++) {
        double step_ns[XB_MAX_STEPS] = {0};

        if (xb_task_must_stop(task))
            return XB_ERROR_INTERRUPTED;
        XB_TRY(cycle(task, step_ns, error));
        for (size_t s = 0; s < XB_MAX_STEPS; s++) {
            task->counts.step_ns[s] += step_ns[s] / passes;
            total_ns += step_ns[s];
        }
    }
    task->counts.operations = passes;
    task->end_ns = task->start_ns + (int64_t)total_ns;
    return XB_OK;
}

static bool supplies_endpoint(const struct xb_transfer *transfer, uint32_t endpoint)
{
    return xb_memory_on_gpu(xb_transfer_endpoint(transfer, endpoint).kind);
}

static xb_status open_pin_sequence(const struct xb_op_context *op, struct xb_pin_sequence *sequence,
                                   xb_error *error)
{
    const struct xb_plugin *plugin = op->plugin;
    struct xb_job *job = op->job;
    const struct xb_pin_options *pin = &job->options.pin;
    const struct xb_region *region = xb_job_endpoint(job, 0);
    const struct xb_pin_request request = {
        .method = (enum xb_pin_method)pin->method,
        .allocator = (enum xb_pin_allocator)pin->allocator,
        .gpu = pin->method == XB_PIN_REGISTER ? (int)pin->gpu : region->memory.index,
        .data = region->data,
        .bytes = job->bytes,
    };

    if (pin->method == XB_PIN_MLOCK)
        return open_mlock_sequence(&request, sequence, error);
    XB_TRY(xb_plugin_require(plugin, pin->method == XB_PIN_IPC ? XB_PLUGIN_IPC : XB_PLUGIN_PINNING,
                             error));
    if (pin->method == XB_PIN_IPC)
        return open_ipc_sequence(op, &request, sequence, error);
    return plugin->ops->pinning->open_sequence(plugin->backend, &request, sequence, error);
}

static xb_status open_pin(struct xb_op_context *op, xb_error *error)
{
    static const char *const methods[] = {
        [XB_PIN_MLOCK] = "mlock",
        [XB_PIN_REGISTER] = "host registration",
        [XB_PIN_VMM] = "virtual-memory calls",
        [XB_PIN_IPC] = "IPC handle",
        [XB_PIN_DMABUF] = "DMA-BUF",
        [XB_PIN_GDRCOPY] = "GDRCopy",
    };
    struct xb_job *job = op->job;
    const struct xb_pin_options *pin = &job->options.pin;
    struct pin_state *pin_state = calloc(1, sizeof *pin_state);

    if (!pin_state)
        return XB_OUT_OF_MEMORY(error);
    job->work.state = pin_state;
    pin_state->op = op;
    XB_TRY(open_pin_sequence(op, &pin_state->sequence, error));
    job->work.routine = run_cycles;
    for (size_t s = 0; s < pin_state->sequence.count; s++)
        job->work.step_names[s] = pin_state->sequence.steps[s].name;
    xb_format(job->work.description, sizeof job->work.description, "%s%s", methods[pin->method],
              pin->allocator == XB_ALLOCATOR_VMM ? ", of memory from the virtual-memory calls"
                                                 : "");
    if ((pin->method == XB_PIN_DMABUF || pin->method == XB_PIN_GDRCOPY) &&
        job->bytes % XB_GPU_PAGE_BYTES != 0)
        xb_note(op->notes, "this method pins whole GPU pages of %s, so it rounds up",
                xb_size_words(XB_GPU_PAGE_BYTES).text);
    if (!pin_state->sequence.probe)
        xb_note(op->notes, "this driver cannot mmap a DMA-BUF, so only its export is "
                           "timed, and no data is checked");
    if (op->machine->gpus.simulated && pin->method != XB_PIN_MLOCK)
        xb_note(op->notes, "pinning times are those of the simulator's own calls");
    return XB_OK;
}

static xb_status check(const struct xb_op_context *op, xb_error *error)
{
    const struct xb_job *job = op->job;

    (void)error;
    if (op->settings->damage != XB_UNSET)
        xb_note(op->notes, "pin moves no data, so there is none to damage");
    if (((const struct pin_state *)job->work.state)->sequence.probe)
        xb_op_verify_count(op, job->passes, job->seen.checksum);
    else
        *op->verdict = XB_NOT_CHECKED;
    return XB_OK;
}

static void close_pin(const struct xb_op_context *op)
{
    struct pin_state *pin_state = op->job->work.state;

    if (pin_state && pin_state->sequence.close)
        pin_state->sequence.close(pin_state->sequence.context);
    free(pin_state);
}

const struct xb_op_handler xb_pin_handler = {
    .supplies_endpoint = supplies_endpoint, .open = open_pin, .check = check, .close = close_pin};
