#include "engine/ops/get_nvshmem.h"

#include <stdlib.h>

#include "engine/ops/verdict.h"

struct order {
    const struct xb_test_context *context;
    struct xb_pe_reply reply; /* to the latest iteration */
};

static xb_status have_pe_get(struct xb_thread_task *task, xb_error *error)
{
    const struct xb_job *job = task->job;
    struct order *order = job->work.state;
    const struct xb_test_context *context = order->context;
    const struct xb_pe_request request = {
        .action = XB_PE_GET,
        .scope = (enum xb_get_scope)job->options.get.scope,
        .threads = job->work.block_threads,
        .gets = (uint64_t)job->options.get.gets * job->passes,
        .checked = context->will_check,
        .damage = context->settings->damage,
    };
    struct xb_deadline deadline =
        xb_deadline_start(context->timeout_ns, &context->session->interrupt);

    XB_TRY(xb_nvshmem_ask(&context->session->nvshmem, request, &deadline, &order->reply, error));
    task->end_ns = task->start_ns + (int64_t)order->reply.ns;
    task->counts.operations = request.gets;
    return XB_OK;
}

static int node_with_cpus(const struct xb_machine *machine, int node)
{
    while (machine->nodes[node].cpu_count == 0)
        node = (node + 1) % machine->node_count;
    return node;
}

xb_status xb_nvshmem_get_open(struct xb_test_context *context, size_t index, xb_error *error)
{
    const struct xb_machine *machine = context->session->machine;
    struct xb_job *job = &context->jobs[index];
    const int gpus[] = {machine->gpus.gpus[job->executor.index].physical,
                        machine->gpus.gpus[job->sources[0].memory.index].physical};
    struct xb_deadline deadline =
        xb_deadline_start(context->timeout_ns, &context->session->interrupt);

    if (!xb_vendor_has(machine->gpus.backend, XB_VENDOR_HAS_NVSHMEM))
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "NVSHMEM serves only NVIDIA GPUs");
    XB_TRY(xb_nvshmem_prepare(&context->session->nvshmem, gpus, machine->gpus.simulated, job->bytes,
                              &deadline, error));

    struct order *order = calloc(1, sizeof *order);

    if (!order)
        return XB_OUT_OF_MEMORY(error);
    order->context = context;
    if (gpus[0] == gpus[1])
        xb_note(&context->result->notes,
                "both NVSHMEM PEs are on one GPU, so a get crosses no link");
    if (context->job_count > 1)
        xb_note(&context->result->notes, "NVSHMEM's kernel is launched after the release, by a "
                                         "process that takes turns with this one on a shared GPU");
    job->work.state = order;
    job->work.routine = have_pe_get;
    job->executor = (struct xb_executor){
        XB_EXECUTOR_CPU, node_with_cpus(machine, machine->gpu_node[job->executor.index]),
        XB_NO_SUB_INDEX};
    return XB_OK;
}

void xb_nvshmem_get_check(const struct xb_test_context *context, size_t index)
{
    const struct xb_pe_reply *reply = &((struct order *)context->jobs[index].work.state)->reply;
    struct xb_transfer_result *row = &context->result->transfers[index];

    xb_damage_applies(context, index);
    if (reply->wrong_words == 0)
        return;
    row->verdict = XB_WRONG;
    row->mismatch = (struct xb_mismatch){.place = XB_IN_DESTINATION,
                                         .offset_bytes = reply->first_wrong * XB_WORD_BYTES,
                                         .wrong_words = reply->wrong_words,
                                         .expected = reply->expected,
                                         .found = reply->found};
}

void xb_nvshmem_get_close(const struct xb_test_context *context, size_t index)
{
    free(context->jobs[index].work.state);
}
