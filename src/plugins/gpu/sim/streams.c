/* Simulated streams and events, and the calls that queue work on them or wait for it. */
#include <stdlib.h>
#include <unistd.h>

#include "plugins/gpu/sim/state.h"

static simError_t create_stream(simStream_t *stream)
{
    struct sim_stream *made = malloc(sizeof *made);

    if (!made)
        return simErrorMemoryAllocation;
    *made = (struct sim_stream){.next = sim.streams, .device = sim_current};
    *stream = sim.streams = made;
    return simSuccess;
}

static struct sim_stream *find_stream(simStream_t handle)
{
    simStream_t *default_stream = &sim.devices[sim_current].default_stream;
    struct sim_stream *stream = sim.streams;

    if (!handle)
        return *default_stream || create_stream(default_stream) == simSuccess ? *default_stream
                                                                              : NULL;
    while (stream && stream != handle)
        stream = stream->next;
    return stream;
}

struct sim_event *sim_find_event(simEvent_t event)
{
    struct sim_event *found = sim.events;

    while (found && found != event)
        found = found->next;
    return found;
}

/* Frees the stream `handle`, or if that is NULL the streams of `device`. Returns how many. */
static size_t drop_streams(simStream_t handle, int device)
{
    size_t count = 0;

    for (struct sim_stream **cursor = &sim.streams; *cursor;) {
        struct sim_stream *stream = *cursor;

        if (handle ? stream != handle : device != SIM_HOST && stream->device != device) {
            cursor = &stream->next;
            continue;
        }
        while (stream->first)
            sim_pop(stream);
        count += stream != sim.devices[stream->device].default_stream;
        *cursor = stream->next;
        free(stream);
    }
    return count;
}

static size_t drop_events(simEvent_t handle, int device)
{
    size_t count = 0;

    for (struct sim_event **cursor = &sim.events; *cursor;) {
        struct sim_event *event = *cursor;

        if (handle ? event != handle : device != SIM_HOST && event->device != device) {
            cursor = &event->next;
            continue;
        }
        count++;
        *cursor = event->next;
        free(event);
    }
    return count;
}

size_t sim_drop_streams(int device)
{
    return drop_streams(NULL, device) + drop_events(NULL, device);
}

simError_t simStreamCreateWithFlags(simStream_t *stream, unsigned flags)
{
    return SIM_CALL(flags > simStreamNonBlocking ? simErrorInvalidValue : create_stream(stream));
}

static simError_t destroy_stream(simStream_t handle)
{
    const struct sim_stream *stream = handle ? find_stream(handle) : NULL;

    if (!stream)
        return simErrorInvalidResourceHandle;
    /* A real runtime would let the work run on, but destroying a busy stream is our bug. */
    if (stream->first)
        return simErrorNotReady;
    drop_streams(handle, SIM_HOST);
    return simSuccess;
}

simError_t simStreamDestroy(simStream_t stream)
{
    return SIM_CALL(destroy_stream(stream));
}

/*
 * Time passes only when a stream is polled twice at the same moment. By then the host has polled
 * all its streams, so it sees each one end at the exact moment.
 */
static simError_t query(simStream_t handle)
{
    struct sim_stream *stream = find_stream(handle);

    if (!stream)
        return simErrorInvalidResourceHandle;
    sim_run_instant_work();
    if (stream->first && stream->polled_step == sim.step)
        sim_step();
    stream->polled_step = sim.step;
    if (sim.devices[stream->device].sticky_error != simSuccess)
        return sim.devices[stream->device].sticky_error;
    return stream->first ? simErrorNotReady : simSuccess;
}

simError_t simStreamQuery(simStream_t stream)
{
    return SIM_CALL(query(stream));
}

/* Runs one stream until it is idle; or, with no handle, all of the current device's streams. */
static simError_t run_until_idle(const simStream_t *handle)
{
    const struct sim_stream *own = handle ? find_stream(*handle) : NULL;
    bool busy = true;

    if (handle && !own)
        return simErrorInvalidResourceHandle;
    sim_run_instant_work();
    do {
        busy = false;
        for (const struct sim_stream *stream = sim.streams; stream; stream = stream->next)
            busy |= stream->first && (own ? stream == own : stream->device == sim_current);
    } while (busy && sim_step());
    return busy ? simErrorNotReady : sim.devices[own ? own->device : sim_current].sticky_error;
}

static simError_t synchronize(const simStream_t *handle)
{
    simError_t code;

    while ((code = SIM_CALL(run_until_idle(handle))) == simErrorNotReady)
        usleep(1000);
    return code;
}

simError_t simStreamSynchronize(simStream_t stream)
{
    return synchronize(&stream);
}

simError_t simDeviceSynchronize(void)
{
    return synchronize(NULL);
}

simError_t sim_enqueue(simStream_t stream, struct sim_command command)
{
    struct sim_stream *found = find_stream(stream);

    if (!found || found->device != sim_current)
        return simErrorInvalidResourceHandle;

    struct sim_command *queued = malloc(sizeof *queued);

    if (!queued)
        return simErrorMemoryAllocation;
    *queued = command;
    queued->takes_no_time = found->takes_no_time;
    *(found->first ? &found->last->next : &found->first) = queued;
    found->last = queued;
    return simSuccess;
}

static simError_t create_event(simEvent_t *event)
{
    struct sim_event *made = malloc(sizeof *made);

    if (!made)
        return simErrorMemoryAllocation;
    *made = (struct sim_event){.next = sim.events, .device = sim_current};
    *event = sim.events = made;
    return simSuccess;
}

simError_t simEventCreate(simEvent_t *event)
{
    return SIM_CALL(create_event(event));
}

simError_t simEventCreateWithFlags(simEvent_t *event, unsigned flags)
{
    return SIM_CALL(flags & ~(unsigned)simEventDisableTiming ? simErrorInvalidValue
                                                             : create_event(event));
}

simError_t simEventDestroy(simEvent_t event)
{
    return SIM_CALL(event && drop_events(event, SIM_HOST) ? simSuccess
                                                          : simErrorInvalidResourceHandle);
}

static simError_t queue_event(enum sim_command_kind kind, simEvent_t handle, simStream_t stream)
{
    struct sim_event *event = sim_find_event(handle);
    const uint64_t adds = kind == SIM_RECORD;

    if (!event || (adds && event->device != sim_current))
        return simErrorInvalidResourceHandle;

    const simError_t code = sim_enqueue(
        stream,
        (struct sim_command){.kind = kind, .event = event, .recording = event->recordings + adds});

    event->recordings += code == simSuccess ? adds : 0;
    return code;
}

simError_t simEventRecord(simEvent_t event, simStream_t stream)
{
    return SIM_CALL(queue_event(SIM_RECORD, event, stream));
}

simError_t simStreamWaitEvent(simStream_t stream, simEvent_t event, unsigned flags)
{
    return SIM_CALL(flags != 0 ? simErrorInvalidValue : queue_event(SIM_WAIT, event, stream));
}

/* Unlike the query of a stream, this never lets time pass. */
static simError_t query_event(const struct sim_event *event)
{
    if (!event)
        return simErrorInvalidResourceHandle;
    sim_run_instant_work();
    if (sim.devices[event->device].sticky_error != simSuccess)
        return sim.devices[event->device].sticky_error;
    return event->completed < event->recordings ? simErrorNotReady : simSuccess;
}

simError_t simEventQuery(simEvent_t event)
{
    return SIM_CALL(query_event(sim_find_event(event)));
}

static simError_t elapsed(float *ms, const struct sim_event *start, const struct sim_event *end)
{
    if (!start || !end || start->device != end->device || !start->recordings || !end->recordings)
        return simErrorInvalidResourceHandle;
    if (start->completed < start->recordings || end->completed < end->recordings)
        return simErrorNotReady;
    *ms = (float)((end->ns - start->ns) / 1e6);
    return simSuccess;
}

simError_t simEventElapsedTime(float *ms, simEvent_t start, simEvent_t end)
{
    return SIM_CALL(elapsed(ms, sim_find_event(start), sim_find_event(end)));
}
