#include "workflow/netcheck/all_reduce.h"

#include <string.h>
#include <unistd.h>

#include "analysis/health/inputs.h"
#include "analysis/network/findings.h"

/* It uses all of a host's NICs at once, and so needs more data than one transfer to fill them. */
enum { MOST_SIZES = 4, LEAST_BYTES = 1 << 20 };
#define TARGET_NS 50e6

static const char *why_not_run(const struct xb_stepper *stepper)
{
    const struct xb_machine *machine = stepper->result->machine;
    const struct xb_network *network = stepper->result->health->network;
    const char *host = NULL;
    bool has_two_hosts = false;

    for (const struct xb_rank *rank = machine->ranks; rank < machine->ranks + machine->rank_count;
         rank++) {
        has_two_hosts |= rank->gpu_count > 0 && host && strcmp(host, rank->host) != 0;
        host = rank->gpu_count > 0 ? rank->host : host;
    }
    if (!stepper->plan->netcheck.all_reduce)
        return "all_reduce is off";
    if (!has_two_hosts)
        return "it needs GPUs on two hosts";
    for (size_t m = 0; m < network->meeting_count; m++)
        if (network->meetings[m].host_gb_per_s[0] == 0 ||
            network->meetings[m].host_gb_per_s[1] == 0)
            return "it would only wait for a link that has failed";
    return NULL;
}

static uint64_t bytes_for(const struct xb_stepper *stepper, struct xb_arena *scratch)
{
    const struct xb_network_standing standing =
        xb_network_standing_of(stepper->result->health->network, scratch);
    const uint64_t most = MOST_SIZES * (uint64_t)stepper->plan->settings->size;
    const double reference = scratch->failed ? NAN : xb_all_reduce_reference(&standing);
    const double wanted = fmin(reference * TARGET_NS, (double)most);

    return XB_LESSER((uint64_t)fmax(wanted / LEAST_BYTES, 1) * LEAST_BYTES, most);
}

static void record_variables(struct xb_network_all_reduce *run, struct xb_arena *arena)
{
    size_t count = 0;

    while (environ[count])
        count++;
    run->variables = (const char **)xb_arena_alloc(arena, count, sizeof *run->variables);
    for (size_t v = 0; run->variables && v < count; v++)
        if (strncmp(environ[v], "NCCL_", strlen("NCCL_")) == 0 ||
            strncmp(environ[v], "RCCL_", strlen("RCCL_")) == 0)
            run->variables[run->variable_count++] = xb_arena_string(arena, environ[v]);
}

static xb_status run_on_every_gpu(struct xb_stepper *stepper, struct xb_network_all_reduce *run,
                                  struct xb_arena *scratch, xb_error *error)
{
    const struct xb_machine *machine = stepper->result->machine;
    size_t count = 0;

    for (int rank = 0; rank < machine->rank_count; rank++)
        run->gpus += machine->ranks[rank].gpu_count;
    run->bytes = bytes_for(stepper, scratch);

    struct xb_step_transfer *members = xb_arena_alloc(scratch, (size_t)run->gpus, sizeof *members);
    struct xb_step_figure *figures = xb_arena_alloc(scratch, (size_t)run->gpus, sizeof *figures);

    if (scratch->failed)
        return XB_OUT_OF_MEMORY(error);
    for (int rank = 0; rank < machine->rank_count; rank++)
        for (int gpu = 0; gpu < machine->ranks[rank].gpu_count; gpu++)
            members[count++] = (struct xb_step_transfer){
                .from = {rank, XB_NO_NIC, {XB_MEMORY_DEVICE, gpu}}, .bytes = run->bytes};
    XB_TRY(xb_lead_step(stepper, XB_STEP_ALL_REDUCE, members, count, figures, error));
    for (size_t m = 0; m < count; m++)
        run->bus_gb_per_s = fmin(run->bus_gb_per_s, figures[m].gb_per_s);
    xb_round_figure(&run->bus_gb_per_s);
    return XB_OK;
}

xb_status xb_measure_all_reduce(struct xb_stepper *stepper, xb_error *error)
{
    struct xb_arena *arena = &stepper->result->arena;
    struct xb_network_all_reduce *run = &stepper->result->health->network->all_reduce;
    struct xb_arena scratch = {0};

    run->not_run = why_not_run(stepper);
    if (run->not_run)
        return XB_OK;
    record_variables(run, arena);

    const xb_status status = run_on_every_gpu(stepper, run, &scratch, error);
    const bool is_excused = status == XB_ERROR_UNAVAILABLE || status == XB_ERROR_MEMORY ||
                            status == XB_ERROR_INTERRUPTED;

    xb_arena_free(&scratch);
    if (status != XB_OK)
        *(is_excused ? &run->not_run : &run->error) = xb_arena_string(arena, error->message);
    run->has_wrong_data = status == XB_ERROR_MISMATCH;
    return status == XB_ERROR_INTERRUPTED || xb_comm_is_broken(stepper->session->comm) ? status
                                                                                       : XB_OK;
}
