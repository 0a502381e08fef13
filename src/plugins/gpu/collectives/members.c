#include "plugins/gpu/collectives/members.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/thread.h"

/* How long the other members' calls are waited for once one has failed, or been told to stop. */
#define GRACE_NS (5 * XB_NS_PER_S)

/* Leaving frees memory and ends threads, but waits for no other process. */
#define LEAVE_NS (20 * XB_NS_PER_S)

/* NCCL's manual asks for this much stack, since its search for rings is recursive. */
enum { STACK_BYTES = 8 << 20 };

enum { POLL_NS = 100000 };

/* Before this version, joining prints a line on standard output if NCCL_DEBUG is set. */
enum { FIRST_QUIET_VERSION = 22200 };

typedef xb_status task_fn(struct xb_member *member, xb_error *error);

struct xb_member {
    const struct xb_nccl *nccl;
    int physical;
    /* The lock keeps a communicator from being aborted, which frees it, during another call. */
    pthread_mutex_t lock;
    struct xb_nccl_comm *comm; /* NULL unless it is in a group */
    uint64_t key;              /* of that group */
    rt_stream stream;          /* for untimed calls */

    /* What its thread is to do. */
    task_fn *task;
    struct xb_group_id id;
    struct xb_collective_call call;
    pthread_t thread;
    atomic_bool must_stop;
    atomic_bool is_done;
    xb_status status;
    xb_error failure;
};

struct xb_members {
    struct xb_nccl nccl;
    int version;
    char library[32];
    struct xb_member by_gpu[XB_MAX_GPUS];
    struct xb_members *abandoned_before;
};

/* Those of a back end that was stuck are kept for good. Listed here, they are no leak. */
static struct xb_members *_Atomic latest_abandoned;

struct xb_member *xb_member_of(const struct xb_backend *backend, int gpu)
{
    return &backend->members->by_gpu[gpu];
}

const char *xb_collective_library(const struct xb_backend *backend)
{
    return backend->members->library;
}

struct xb_collective_call xb_call_of(const struct xb_job *job, bool is_last)
{
    char *source = job->sources[0].data;
    char *destination = job->destinations[0].data;
    char *both = is_last ? destination : source;
    const bool in_place = job->options.collective.in_place;

    return (struct xb_collective_call){job->options.collective, in_place ? both : source,
                                       in_place ? both : destination, job->bytes};
}

xb_status xb_member_enqueue(struct xb_member *member, const struct xb_collective_call *call,
                            rt_stream stream, xb_error *error)
{
    xb_status status;

    pthread_mutex_lock(&member->lock);
    if (member->comm)
        status = xb_nccl_enqueue(member->nccl, member->comm, call, stream, error);
    else
        status = XB_FAIL(error, XB_ERROR_DEVICE, "the GPU has had to leave its group");
    pthread_mutex_unlock(&member->lock);
    return status;
}

xb_status xb_member_check(const struct xb_member *member, xb_error *error)
{
    int code = XB_NCCL_SUCCESS;

    if (member->comm)
        XB_TRY(xb_nccl_status(member->nccl, member->nccl->CommGetAsyncError(member->comm, &code),
                              "ncclCommGetAsyncError", error));
    return code == XB_NCCL_IN_PROGRESS ? XB_OK
                                       : xb_nccl_status(member->nccl, code, "a collective", error);
}

/* ---- Tasks ---- */

/* Unlike ncclCommDestroy, ncclCommAbort waits for no other member. */
static xb_status leave(struct xb_member *member, xb_error *error)
{
    (void)error;
    pthread_mutex_lock(&member->lock);
    if (member->comm)
        (void)member->nccl->CommAbort(member->comm);
    member->comm = NULL;
    pthread_mutex_unlock(&member->lock);
    return XB_OK;
}

static xb_status join(struct xb_member *member, xb_error *error)
{
    const struct xb_membership place = member->call.options.member;
    struct xb_nccl_comm *comm = NULL;

    XB_TRY(leave(member, error));
    if (!member->stream)
        XB_TRY(RT_CALL(StreamCreateWithFlags, &member->stream, RT(StreamNonBlocking)));
    XB_TRY(xb_nccl_status(member->nccl,
                          member->nccl->CommInitRank(&comm, place.count, member->id, place.index),
                          "ncclCommInitRank", error));
    member->comm = comm;
    member->key = place.key;
    return XB_OK;
}

static xb_status call_once(struct xb_member *member, xb_error *error)
{
    bool idle = false;

    XB_TRY(xb_member_enqueue(member, &member->call, member->stream, error));
    while (!idle) {
        if (atomic_load(&member->must_stop))
            return XB_FAIL(error, XB_ERROR_INTERRUPTED, "interrupted");
        nanosleep(&(struct timespec){0, POLL_NS}, NULL);
        XB_TRY(xb_member_check(member, error));
        XB_TRY(xb_stream_is_idle(member->stream, &idle, error));
    }
    return XB_OK;
}

/* ---- Running a task on several members at once ---- */

static xb_status do_task(struct xb_member *member, xb_error *error)
{
    XB_TRY(RT_CALL(SetDevice, member->physical));
    return member->task(member, error);
}

static void *member_main(void *argument)
{
    struct xb_member *member = argument;

    member->status = do_task(member, &member->failure);
    atomic_store(&member->is_done, true);
    return NULL;
}

/* Joins threads as they end. Returns once all have, one has failed, or the deadline has passed. */
static xb_status await(struct xb_backend *backend, uint64_t *running, struct xb_deadline *deadline,
                       xb_error *error)
{
    while (*running) {
        const bool late = xb_deadline_passed(deadline);

        for (int gpu = 0; gpu < backend->gpus.count; gpu++) {
            struct xb_member *member = xb_member_of(backend, gpu);

            if (!(*running & xb_gpu_bit(gpu)) || !atomic_load(&member->is_done))
                continue;
            pthread_join(member->thread, NULL);
            *running &= ~xb_gpu_bit(gpu);
            if (member->status != XB_OK) {
                *error = member->failure;
                xb_error_prefix(error, "GPU %d", gpu);
                return member->status;
            }
        }
        if (*running && late)
            return xb_deadline_fail(deadline, error);
        nanosleep(&(struct timespec){0, POLL_NS}, NULL);
    }
    return XB_OK;
}

static xb_status run_task(struct xb_backend *backend, uint64_t gpus, task_fn *task,
                          struct xb_deadline deadline, xb_error *error)
{
    uint64_t running = 0;
    xb_status status = XB_OK;

    for (uint64_t rest = gpus; rest; rest &= rest - 1) {
        const int gpu = __builtin_ctzll(rest);
        struct xb_member *member = xb_member_of(backend, gpu);

        member->task = task;
        atomic_store(&member->must_stop, false);
        atomic_store(&member->is_done, false);

        const int code =
            xb_thread_start_with_stack(&member->thread, STACK_BYTES, member_main, member);

        if (code == 0)
            running |= xb_gpu_bit(gpu);
        else
            status = XB_FAIL(error, XB_ERROR_SYSTEM, "cannot start a thread: %s", strerror(code));
    }
    if (status == XB_OK)
        status = await(backend, &running, &deadline, error);
    for (uint64_t rest = running; rest; rest &= rest - 1)
        atomic_store(&xb_member_of(backend, __builtin_ctzll(rest))->must_stop, true);

    /* The ranks soon give up on one that is late, so a time-out leaves little time to spare. */
    struct xb_deadline grace =
        xb_deadline_start(status == XB_ERROR_TIMEOUT ? XB_NS_PER_S / 2 : GRACE_NS, NULL);

    for (xb_error ignored;
         running && await(backend, &running, &grace, &ignored) != XB_ERROR_TIMEOUT;)
        continue;
    for (; running; running &= running - 1) {
        pthread_detach(xb_member_of(backend, __builtin_ctzll(running))->thread);
        backend->stuck = true;
    }
    return status;
}

void xb_members_leave(struct xb_backend *backend)
{
    uint64_t joined = 0;
    xb_error ignored;

    if (!backend->members || backend->stuck)
        return;
    for (int gpu = 0; gpu < backend->gpus.count; gpu++)
        joined |= xb_member_of(backend, gpu)->comm ? xb_gpu_bit(gpu) : 0;
    (void)run_task(backend, joined, leave, xb_deadline_start(LEAVE_NS, backend->interrupt),
                   &ignored);
}

void xb_members_close(struct xb_backend *backend)
{
    struct xb_members *members = backend->members;

    if (!members)
        return;
    xb_members_leave(backend);
    backend->members = NULL;
    if (backend->stuck) {
        members->abandoned_before = atomic_exchange(&latest_abandoned, members);
        return;
    }
    for (struct xb_member *each = members->by_gpu; each < members->by_gpu + XB_MAX_GPUS; each++) {
        if (each->stream && RT(SetDevice)(each->physical) == RT(Success) &&
            RT(StreamSynchronize)(each->stream) == RT(Success))
            (void)RT(StreamDestroy)(each->stream);
        pthread_mutex_destroy(&each->lock);
    }
    free(members);
}

/* ---- The table ---- */

/*
 * Keeps the library's log out of a report, until the caller puts the returned stream back.
 * NCCL_DEBUG_FILE=/dev/stderr is no remedy, since it would empty a file that standard error is.
 */
static FILE *divert_output(void)
{
    FILE *const output = stdout;

    stdout = stderr;
    return output;
}

static xb_status load(struct xb_backend *backend, xb_error *error)
{
    struct xb_nccl nccl = {0};
    int version = 0;

    XB_TRY(xb_devices_check_not_stuck(backend, error));
    if (backend->members)
        return XB_OK;

    /* The library logs to the stream that was standard output as it was loaded. */
    FILE *const output = divert_output();
    const xb_status status = xb_vendor_load_nccl(&nccl, error);

    stdout = output;
    XB_TRY(status);
    XB_TRY(xb_nccl_status(&nccl, nccl.GetVersion(&version), "ncclGetVersion", error));

    struct xb_members *members = calloc(1, sizeof *members);

    if (!members)
        return XB_OUT_OF_MEMORY(error);
    members->nccl = nccl;
    members->version = version;
    xb_format(members->library, sizeof members->library, "%s %d.%d.%d", nccl.name, version / 10000,
              version / 100 % 100, version % 100);
    for (int gpu = 0; gpu < XB_MAX_GPUS; gpu++) {
        members->by_gpu[gpu].nccl = &members->nccl;
        members->by_gpu[gpu].physical = backend->gpus.gpus[gpu].physical;
        pthread_mutex_init(&members->by_gpu[gpu].lock, NULL);
    }
    backend->members = members;
    return XB_OK;
}

static bool has_joined(struct xb_backend *backend, const struct xb_job *job)
{
    const struct xb_member *member = xb_member_of(backend, job->executor.index);

    return member->comm && member->key == job->options.collective.member.key;
}

static xb_status create_id(struct xb_backend *backend, struct xb_group_id *id, xb_error *error)
{
    const struct xb_nccl *nccl = &backend->members->nccl;

    return xb_nccl_status(nccl, nccl->GetUniqueId(id), "ncclGetUniqueId", error);
}

/* After a failure the members may be out of step, so all leave their groups. */
static xb_status run_for_jobs(struct xb_backend *backend, struct xb_job *const *jobs, size_t count,
                              task_fn *task, const char *activity, xb_error *error)
{
    uint64_t gpus = 0;

    for (size_t j = 0; j < count; j++) {
        xb_member_of(backend, jobs[j]->executor.index)->call = xb_call_of(jobs[j], true);
        gpus |= xb_gpu_bit(jobs[j]->executor.index);
    }

    const xb_status status = run_task(backend, gpus, task, xb_device_deadline(backend), error);

    if (status == XB_ERROR_TIMEOUT) {
        xb_error_prefix(error, "%s, %s", backend->members->nccl.name, activity);
        xb_error_hint(error, "a member may be missing, or out of reach: see NCCL_DEBUG=INFO");
    }
    if (status != XB_OK)
        xb_members_leave(backend);
    return status;
}

static xb_status join_groups(struct xb_backend *backend, struct xb_job *const *jobs,
                             const struct xb_group_id *ids, size_t count, xb_error *error)
{
    for (size_t j = 0; j < count; j++)
        xb_member_of(backend, jobs[j]->executor.index)->id = ids[j];

    FILE *const output = backend->members->version < FIRST_QUIET_VERSION ? divert_output() : NULL;
    const xb_status status = run_for_jobs(backend, jobs, count, join, "joining the group", error);

    if (output)
        stdout = output;
    return status;
}

static xb_status connect_groups(struct xb_backend *backend, struct xb_job *const *jobs,
                                size_t count, xb_error *error)
{
    return run_for_jobs(backend, jobs, count, call_once, "in a collective's first call", error);
}

const struct xb_collective_ops xb_gpu_collective_ops = {
    .load = load,
    .has_joined = has_joined,
    .create_id = create_id,
    .join = join_groups,
    .connect = connect_groups,
};
