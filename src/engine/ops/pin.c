/* The driver of `pin`: each pass goes up and down the method's sequence. */
#include <stdlib.h>

#include "engine/ops/handler.h"
#include "engine/ops/pin_sequences.h"
#include "engine/ops/verdict.h"

struct pin_state {
    const struct xb_test_context *context;
    struct xb_pin_sequence sequence;
};

/* Its checksum is the number of probes that found the memory reachable. */
static xb_status cycle(struct xb_thread_task *task, double *step_ns, xb_error *error)
{
    const struct pin_state *pin_state = task->job->work.state;
    const struct xb_pin_sequence *sequence = &pin_state->sequence;
    xb_status status = XB_OK;
    bool reached = false;
    xb_error later;

    XB_TRY(xb_pin_setup(sequence, step_ns, error));
    if (pin_state->context->will_check && sequence->probe)
        status = sequence->probe(sequence->context, &reached, error);
    task->checksum += reached;

    const xb_status torn_down =
        xb_pin_teardown(sequence, step_ns, status == XB_OK ? error : &later);

    return status != XB_OK ? status : torn_down;
}

/* Its time is that of the steps alone. */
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

static bool supplies_endpoint(const struct xb_transfer *transfer, uint32_t end)
{
    return xb_memory_on_gpu(xb_transfer_endpoint(transfer, end).kind);
}

static xb_status open_pin_sequence(struct xb_test_context *context, struct xb_job *job,
                                   struct xb_pin_sequence *sequence, xb_error *error)
{
    const struct xb_plugin *plugin = &context->session->plugin;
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
        return xb_open_mlock_sequence(&request, sequence, error);
    if (pin->method == XB_PIN_IPC)
        return xb_open_ipc_sequence(context, &request, sequence, error);
    return plugin->ops->pinning->open_sequence(plugin->backend, &request, sequence, error);
}

static xb_status open_pin(struct xb_test_context *context, size_t index, xb_error *error)
{
    static const char *const methods[] = {
        [XB_PIN_MLOCK] = "mlock",
        [XB_PIN_REGISTER] = "host registration",
        [XB_PIN_VMM] = "virtual-memory calls",
        [XB_PIN_IPC] = "IPC handle",
        [XB_PIN_DMABUF] = "DMA-BUF",
        [XB_PIN_GDRCOPY] = "GDRCopy",
    };
    struct xb_job *job = &context->jobs[index];
    const struct xb_pin_options *pin = &job->options.pin;
    struct pin_state *pin_state = calloc(1, sizeof *pin_state);

    if (!pin_state)
        return XB_OUT_OF_MEMORY(error);
    job->work.state = pin_state;
    pin_state->context = context;
    XB_TRY(open_pin_sequence(context, job, &pin_state->sequence, error));
    job->work.routine = run_cycles;
    for (size_t s = 0; s < pin_state->sequence.count; s++)
        job->work.step_names[s] = pin_state->sequence.steps[s].name;
    xb_format(job->work.description, sizeof job->work.description, "%s%s", methods[pin->method],
              pin->allocator == XB_ALLOCATOR_VMM ? ", of memory from the virtual-memory calls"
                                                 : "");
    if ((pin->method == XB_PIN_DMABUF || pin->method == XB_PIN_GDRCOPY) &&
        job->bytes % XB_GPU_PAGE_BYTES != 0)
        xb_note(&context->result->notes, "this method pins whole GPU pages of %s, so it rounds up",
                xb_size_words(XB_GPU_PAGE_BYTES).text);
    if (!pin_state->sequence.probe)
        xb_note(&context->result->notes, "this driver cannot mmap a DMA-BUF, so only its export is "
                                         "timed, and no data is checked");
    if (context->session->machine->gpus.simulated && pin->method != XB_PIN_MLOCK)
        xb_note(&context->result->notes, "pinning times are those of the simulator's own calls");
    return XB_OK;
}

static xb_status check(const struct xb_test_context *context, size_t index, xb_error *error)
{
    const struct xb_job *job = &context->jobs[index];

    (void)error;
    if (context->settings->damage != XB_UNSET)
        xb_note(&context->result->notes, "pin moves no data, so there is none to damage");
    if (((const struct pin_state *)job->work.state)->sequence.probe)
        xb_judge_count(context, index, job->passes, job->seen.checksum);
    else
        context->result->transfers[index].verdict = XB_NOT_CHECKED;
    return XB_OK;
}

static void close_pin(const struct xb_test_context *context, size_t index)
{
    struct pin_state *pin_state = context->jobs[index].work.state;

    if (pin_state && pin_state->sequence.close)
        pin_state->sequence.close(pin_state->sequence.context);
    free(pin_state);
}

const struct xb_op_handler xb_pin_handler = {
    .supplies_endpoint = supplies_endpoint, .open = open_pin, .check = check, .close = close_pin};
