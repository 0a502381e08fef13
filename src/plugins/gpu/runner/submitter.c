#include <pthread.h>
#include <stdlib.h>

#include "base/thread.h"
#include "base/wait.h"
#include "plugins/gpu/runner/runner.h"

/* An armed thread spins this long, which covers the arming of the test's other queues. */
enum { ARMED_SPIN_NS = 2000000 };

struct xb_submitter {
    const struct xb_queue *queue;
    int physical;

    pthread_t thread;
    struct xb_beacon wakeup; /* advances at each arm, release and stop */
    unsigned wakeups;
    atomic_uint released;
    atomic_uint submitted;
    atomic_bool stopping;
    xb_status status;
    xb_error failure;
    struct xb_submitter *abandoned_before;
};

/* Those that were stuck are kept for good, with their queues. Listed here, they are no leak. */
static struct xb_submitter *_Atomic latest_abandoned;

static xb_status submit(const struct xb_submitter *submitter, xb_error *error)
{
    XB_TRY(RT_CALL(SetDevice, submitter->physical));
    return xb_queue_submit(submitter->queue, error);
}

static void *submitter_main(void *argument)
{
    struct xb_submitter *submitter = argument;
    unsigned seen = 0;
    int64_t spin_ns = 0;

    /* A thread's first call into the runtime is slow, and must not fall in a timed region. */
    (void)RT(SetDevice)(submitter->physical);
    while (!atomic_load(&submitter->stopping)) {
        seen = xb_beacon_await(&submitter->wakeup, seen, spin_ns);
        spin_ns = ARMED_SPIN_NS;

        const unsigned released = atomic_load(&submitter->released);

        if (released != atomic_load(&submitter->submitted)) {
            submitter->status = submit(submitter, &submitter->failure);
            atomic_store(&submitter->submitted, released);
            spin_ns = 0;
        }
    }
    return NULL;
}

xb_status xb_submitter_start(struct xb_queue *queue, xb_error *error)
{
    struct xb_submitter *submitter = calloc(1, sizeof *submitter);

    if (!submitter)
        return XB_OUT_OF_MEMORY(error);
    submitter->queue = queue;
    submitter->physical = xb_queue_gpu(queue)->physical;

    const int code = xb_thread_start(&submitter->thread, submitter_main, submitter);

    if (code != 0) {
        free(submitter);
        return XB_FAIL(error, XB_ERROR_SYSTEM, "cannot start a thread: %s", strerror(code));
    }
    queue->submitter = submitter;
    return XB_OK;
}

void xb_submitter_arm(struct xb_submitter *submitter)
{
    xb_beacon_set(&submitter->wakeup, ++submitter->wakeups);
}

void xb_submitter_release(struct xb_submitter *submitter)
{
    atomic_fetch_add(&submitter->released, 1);
    xb_submitter_arm(submitter);
}

xb_status xb_submitter_poll(struct xb_submitter *submitter, bool *submitted, xb_error *error)
{
    *submitted = atomic_load(&submitter->submitted) == atomic_load(&submitter->released);
    if (!*submitted || submitter->status == XB_OK)
        return XB_OK;
    *error = submitter->failure;
    return submitter->status;
}

bool xb_submitter_stop(struct xb_submitter *submitter)
{
    atomic_store(&submitter->stopping, true);
    xb_submitter_arm(submitter);
    if (atomic_load(&submitter->submitted) != atomic_load(&submitter->released)) {
        pthread_detach(submitter->thread);
        submitter->abandoned_before = atomic_exchange(&latest_abandoned, submitter);
        return false;
    }
    pthread_join(submitter->thread, NULL);
    free(submitter);
    return true;
}
