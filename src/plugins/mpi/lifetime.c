#include "plugins/mpi/lifetime.h"

#include <semaphore.h>
#include <string.h>

#include "base/clock.h"
#include "base/deadline.h"
#include "base/thread.h"

/* MPI expects the stack of a program's first thread. */
#define STACK_BYTES ((size_t)8 << 20)
#define NAP_NS (XB_NS_PER_S / 1000)

enum phase { UNUSED, STARTING, RUNNING, ENDING, ENDED };

/* MPI starts once in a process. The thread may outlive any caller, so it uses only this. */
static struct {
    _Atomic enum phase phase;
    sem_t should_end;
    MPI_Comm channels[XB_CHANNELS];
    xb_error error;
} life;

xb_status xb_mpi_check(const char *call, int code, xb_error *error)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;

    if (code == MPI_SUCCESS)
        return XB_OK;
    MPI_Error_string(code, text, &length);
    return XB_FAIL(error, XB_ERROR_SYSTEM, "%s failed: %s", call, text);
}

static xb_status open_channels(MPI_Comm channels[XB_CHANNELS], xb_error *error)
{
    for (int c = 0; c < XB_CHANNELS; c++) {
        XB_TRY(xb_mpi_check("MPI_Comm_dup", MPI_Comm_dup(MPI_COMM_WORLD, &channels[c]), error));
        MPI_Comm_set_errhandler(channels[c], MPI_ERRORS_RETURN);
    }
    return XB_OK;
}

static void close_channels(MPI_Comm channels[XB_CHANNELS])
{
    for (int c = 0; c < XB_CHANNELS; c++)
        MPI_Comm_free(&channels[c]);
}

/* The standard asks that the thread which starts MPI also end it. */
static void *start_and_end(void *context)
{
    int provided = 0;
    const int code = MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);

    (void)context;
    if (xb_mpi_check("MPI_Init_thread", code, &life.error) == XB_OK &&
        open_channels(life.channels, &life.error) == XB_OK) {
        atomic_store(&life.phase, RUNNING);
        while (sem_wait(&life.should_end) != 0)
            continue;
        close_channels(life.channels);
        MPI_Finalize();
    }
    atomic_store(&life.phase, ENDED);
    return NULL;
}

/* Returns false if the phase outlasts the time-out. */
static bool await_end_of(enum phase phase, int64_t timeout_ns)
{
    struct xb_deadline deadline = xb_deadline_start(timeout_ns, NULL);

    while (atomic_load(&life.phase) == phase) {
        if (xb_deadline_passed(&deadline))
            return false;
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    }
    return true;
}

xb_status xb_mpi_start(int64_t timeout_ns, MPI_Comm channels[XB_CHANNELS], xb_error *error)
{
    pthread_t thread;
    int started = 0;
    int ended = atomic_load(&life.phase) != UNUSED && atomic_load(&life.phase) != RUNNING;

    if (!ended)
        MPI_Finalized(&ended);
    if (ended)
        return XB_FAIL(
            error, XB_ERROR_INPUT,
            "MPI has ended, and cannot start again: keep one session open, or call MPI_Init first");
    MPI_Initialized(&started);
    if (started)
        return open_channels(channels, error);
    sem_init(&life.should_end, 0, 0);
    atomic_store(&life.phase, STARTING);

    const int failure = xb_thread_start_with_stack(&thread, STACK_BYTES, start_and_end, NULL);

    if (failure) {
        atomic_store(&life.phase, UNUSED);
        return XB_FAIL(error, XB_ERROR_SYSTEM, "cannot start a thread: %s", strerror(failure));
    }
    pthread_detach(thread);
    if (!await_end_of(STARTING, timeout_ns))
        return XB_FAIL(error, XB_ERROR_TIMEOUT, "MPI_Init did not return");
    if (life.error.status != XB_OK) {
        *error = life.error;
        return error->status;
    }
    memcpy(channels, life.channels, sizeof life.channels);
    return XB_OK;
}

xb_status xb_mpi_end(int64_t timeout_ns, MPI_Comm channels[XB_CHANNELS], xb_error *error)
{
    if (atomic_load(&life.phase) != RUNNING || channels[0] != life.channels[0]) {
        close_channels(channels);
        return XB_OK;
    }
    atomic_store(&life.phase, ENDING);
    sem_post(&life.should_end);
    if (await_end_of(ENDING, timeout_ns))
        return XB_OK;
    return XB_FAIL(error, XB_ERROR_TIMEOUT, "MPI_Finalize did not return");
}
