/* Simulated time: it jumps from each moment at which something happens to the next. */
#include <math.h>
#include <stdlib.h>

#include "plugins/gpu/sim/state.h"

/* Flows that end within this of each other end together, whatever rounding has done to them. */
static const double INSTANT_NS = 1e-3;

void sim_pop(struct sim_stream *stream)
{
    struct sim_command *command = stream->first;

    stream->first = command->next;
    free(command->flows);
    free(command);
}

/* A device's first error sticks, and fails all its later work. Returns false for an error. */
static bool record_outcome(int device, simError_t code)
{
    sim_protect();
    if (sim.devices[device].sticky_error == simSuccess)
        sim.devices[device].sticky_error = code;
    return code == simSuccess;
}

static bool work_has_ended(struct sim_command *command, int device)
{
    if (!command->begun) {
        if (command->kind != SIM_COPY && sim_free_units(device) == 0)
            return false;
        if (!record_outcome(device, sim_begin_work(command, device)))
            return true;
        for (size_t f = 0; f < command->flow_count; f++)
            sim_count_traffic(&sim.model, &command->flows[f], sim.traffic);
        sim_add_jitter(command, device);
    }
    if (command->kind == SIM_KERNEL && command->launch.kind == SIM_LOAD) {
        bool has_ended;

        return !record_outcome(device, sim_run_load(command, device, &has_ended)) || has_ended;
    }
    if (command->kind == SIM_COLLECTIVE) {
        bool has_ended = false;

        return !record_outcome(device, sim_take_output(command, &has_ended)) || has_ended;
    }
    if (command->flow_count > 0)
        return command->flows_left == 0;
    if (!sim_may_end(command, device))
        return false;
    record_outcome(device, sim_do_work(command, device, 0));
    return true;
}

static bool has_ended(struct sim_command *command, int device)
{
    if (sim.devices[device].sticky_error != simSuccess)
        return true;
    if (command->kind >= SIM_COPY)
        return work_has_ended(command, device);
    if (command->kind == SIM_HOLD)
        return command->until_ns - sim.now_ns < INSTANT_NS;

    struct sim_event *event = sim_find_event(command->event);

    if (event && command->kind == SIM_RECORD) {
        event->completed = command->recording;
        event->ns = sim.now_ns;
    }
    return !event || event->completed >= command->recording;
}

void sim_run_instant_work(void)
{
    for (bool moved = true; moved;) {
        moved = false;
        for (struct sim_stream *stream = sim.streams; stream; stream = stream->next) {
            while (stream->first && has_ended(stream->first, stream->device)) {
                sim_pop(stream);
                moved = true;
            }
        }
    }
}

/* How long the stream's work must wait before its bytes move; infinite if they never will. */
static double delay_ns(const struct sim_stream *stream)
{
    const struct sim_command *command = stream->first;

    if (command && command->kind == SIM_HOLD)
        return fmax(command->until_ns - sim.now_ns, INSTANT_NS);
    if (!command || command->flows_left == 0 ||
        (command->takes_faults && sim_device_has(&sim.model, stream->device, SIM_HANG)))
        return INFINITY;

    const double latency_ns = command->follows_in_batch ? SIM_BATCH_ITEM_NS : SIM_LATENCY_NS;
    const double delay = command->begun_ns + latency_ns - sim.now_ns;

    return delay < INSTANT_NS ? 0 : delay;
}

double sim_update_rates(void)
{
    struct sim_flow *moving = NULL;
    double soonest = INFINITY;

    for (const struct sim_stream *stream = sim.streams; stream; stream = stream->next) {
        if (delay_ns(stream) > 0) {
            soonest = fmin(soonest, delay_ns(stream));
            continue;
        }
        for (size_t f = 0; f < stream->first->flow_count; f++) {
            struct sim_flow *flow = &stream->first->flows[f];

            if (flow->bytes_left > 0) {
                flow->next = moving;
                moving = flow;
            }
        }
    }
    sim_assign_rates(&sim.model, moving);
    for (const struct sim_flow *flow = moving; flow; flow = flow->next)
        soonest = fmin(soonest, flow->bytes_left / flow->rate);
    return soonest;
}

bool sim_step(void)
{
    const double passed_ns = sim_update_rates();

    if (isinf(passed_ns))
        return false;
    sim.now_ns += passed_ns;
    sim.step++;
    for (const struct sim_stream *stream = sim.streams; stream; stream = stream->next) {
        struct sim_command *command = stream->first;

        /* A flow that has not started has no rate. */
        for (size_t f = 0; command && f < command->flow_count; f++) {
            struct sim_flow *flow = &command->flows[f];

            flow->bytes_left -= flow->rate * passed_ns;
            flow->bytes_moved += flow->rate * passed_ns;
            if (flow->rate > 0 && flow->bytes_left < flow->rate * INSTANT_NS) {
                flow->bytes_left = flow->rate = 0;
                command->flows_left--;
                record_outcome(stream->device, sim_do_work(command, stream->device, f));
            }
        }
    }
    sim_run_instant_work();
    return true;
}
