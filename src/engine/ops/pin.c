/* The handler of `pin`. Each pass sets a pin sequence up and tears it down, timing each step. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "engine/ops/handler.h"
#include "machine/pages/pages.h"

/* The methods `mlock` and `ipc` have their steps here. The GPU plug-in has those of the others. */
struct pin {
    const struct xb_op_context *op;
    struct xb_pin_request request;
    struct xb_pin_sequence sequence;
    struct xb_helper_request import; /* for `ipc`, in which the helper imports our GPU memory */
    struct xb_helper_reply reply;
};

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

static const struct xb_pattern contents = {.source_count = 1};

static xb_status get_handle(void *context, double *ns, xb_error *error)
{
    struct pin *pin = context;
    const struct xb_plugin *plugin = pin->op->plugin;

    (void)ns;
    return plugin->ops->ipc->export_memory(plugin->backend, pin->request.gpu, pin->request.data,
                                           &pin->import.handle, error);
}

/* The helper also closes the handle in this request, and times both steps itself. */
static xb_status open_handle(void *context, double *ns, xb_error *error)
{
    struct pin *pin = context;
    const struct xb_op_context *op = pin->op;

    XB_TRY(xb_helper_ask(&op->clients->helper, &op->machine->gpus, pin->request.gpu, pin->import,
                         xb_op_deadline(op), &pin->reply, error));
    *ns = pin->reply.open_ns;
    return XB_OK;
}

static xb_status close_handle(void *context, double *ns, xb_error *error)
{
    (void)error;
    *ns = ((const struct pin *)context)->reply.close_ns;
    return XB_OK;
}

static xb_status probe_ipc(void *context, bool *reached, xb_error *error)
{
    (void)error;
    *reached = ((const struct pin *)context)->reply.first_word == xb_pattern_word(&contents, 0);
    return XB_OK;
}

static void free_exported(void *context)
{
    struct pin *pin = context;
    const struct xb_plugin *plugin = pin->op->plugin;

    plugin->ops->free(plugin->backend, XB_MEMORY_DEVICE, pin->request.gpu, pin->request.data);
}

static xb_status open_ipc_sequence(struct pin *pin, xb_error *error)
{
    static const struct xb_pin_step steps[] = {
        {"get_handle", get_handle, 0}, {"open", open_handle, 0}, {"close", close_handle, 1}};
    const struct xb_plugin *plugin = pin->op->plugin;
    double step_ns[XB_COUNT(steps)];

    XB_TRY(xb_plugin_require(plugin, XB_PLUGIN_IPC, error));
    pin->import.action = XB_HELPER_IMPORT;
    pin->sequence = (struct xb_pin_sequence){steps, XB_COUNT(steps),    2,
                                             pin,   .probe = probe_ipc, .close = free_exported};
    XB_TRY(plugin->ops->allocate(plugin->backend, XB_MEMORY_DEVICE, pin->request.gpu,
                                 pin->request.bytes, &pin->request.data, error));
    XB_TRY(plugin->ops->write_pattern(
        plugin->backend, (struct xb_gpu_words){pin->request.gpu, pin->request.data, 1, 0},
        &contents, error));
    /* The first import starts the helper and its context, which must not be timed. */
    return xb_pin_setup(&pin->sequence, step_ns, error);
}

/* The task's checksum counts the probes that found the memory reachable. */
static xb_status cycle(struct xb_thread_task *task, double *step_ns, xb_error *error)
{
    const struct pin *pin = task->job->work.state;
    const struct xb_pin_sequence *sequence = &pin->sequence;
    xb_status status = XB_OK;
    bool reached = false;
    xb_error later;

    XB_TRY(xb_pin_setup(sequence, step_ns, error));
    if (pin->op->is_checked && sequence->probe)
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

static xb_status open_pin_sequence(struct pin *pin, xb_error *error)
{
    static const struct xb_pin_step mlock_steps[] = {{"mlock", lock, 0}, {"munlock", unlock, 0}};
    const struct xb_plugin *plugin = pin->op->plugin;

    if (pin->request.method == XB_PIN_IPC)
        return open_ipc_sequence(pin, error);
    if (pin->request.method == XB_PIN_MLOCK) {
        pin->sequence = (struct xb_pin_sequence){mlock_steps, XB_COUNT(mlock_steps), 1,
                                                 &pin->request, .probe = probe_lock};
        return XB_OK;
    }
    XB_TRY(xb_plugin_require(plugin, XB_PLUGIN_PINNING, error));
    return plugin->ops->pinning->open_sequence(plugin->backend, &pin->request, &pin->sequence,
                                               error);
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
    const struct xb_pin_options *options = &job->options.pin;
    const struct xb_region *region = xb_job_endpoint(job, 0);
    struct pin *pin = calloc(1, sizeof *pin);

    if (!pin)
        return XB_OUT_OF_MEMORY(error);
    job->work.state = pin;
    pin->op = op;
    pin->request = (struct xb_pin_request){
        .method = (enum xb_pin_method)options->method,
        .allocator = (enum xb_pin_allocator)options->allocator,
        .gpu = options->method == XB_PIN_REGISTER ? (int)options->gpu : region->memory.index,
        .data = region->data,
        .bytes = job->bytes,
    };
    XB_TRY(open_pin_sequence(pin, error));
    job->work.routine = run_cycles;
    for (size_t s = 0; s < pin->sequence.count; s++)
        job->work.step_names[s] = pin->sequence.steps[s].name;
    xb_format(job->work.description, sizeof job->work.description, "%s%s", methods[options->method],
              options->allocator == XB_ALLOCATOR_VMM ? ", of memory from the virtual-memory calls"
                                                     : "");
    if ((options->method == XB_PIN_DMABUF || options->method == XB_PIN_GDRCOPY) &&
        job->bytes % XB_GPU_PAGE_BYTES != 0)
        xb_note(op->notes, "this method pins whole GPU pages of %s, so it rounds up",
                xb_size_words(XB_GPU_PAGE_BYTES).text);
    if (!pin->sequence.probe)
        xb_note(op->notes, "this driver cannot mmap a DMA-BUF, so only its export is "
                           "timed, and no data is checked");
    if (op->machine->gpus.simulated && options->method != XB_PIN_MLOCK)
        xb_note(op->notes, "pinning times are those of the simulator's own calls");
    return XB_OK;
}

static xb_status check(const struct xb_op_context *op, xb_error *error)
{
    const struct xb_job *job = op->job;

    (void)error;
    if (op->settings->damage != XB_UNSET)
        xb_note(op->notes, "pin moves no data, so there is none to damage");
    if (((const struct pin *)job->work.state)->sequence.probe)
        xb_op_verify_count(op, job->passes, job->seen.checksum);
    else
        *op->verdict = XB_NOT_CHECKED;
    return XB_OK;
}

static void close_pin(const struct xb_op_context *op)
{
    struct pin *pin = op->job->work.state;

    if (pin && pin->sequence.close)
        pin->sequence.close(pin->sequence.context);
    free(pin);
}

const struct xb_op_handler xb_pin_handler = {
    .supplies_endpoint = supplies_endpoint, .open = open_pin, .check = check, .close = close_pin};
