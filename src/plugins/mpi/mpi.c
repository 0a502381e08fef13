/* The MPI plug-in. */
#include <mpi.h>
#include <stdlib.h>

#include "abi/mpi.h"
#include "plugins/mpi/gpu_support.h"

_Static_assert(sizeof(MPI_Request) <= sizeof(struct xb_request), "a request must fit");

struct xb_mpi {
    MPI_Comm channels[XB_CHANNELS];
    bool initialised_mpi; /* false if the calling program had initialised MPI */
};

static xb_status check(const char *call, int code, xb_error *error)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;

    if (code == MPI_SUCCESS)
        return XB_OK;
    MPI_Error_string(code, text, &length);
    return XB_FAIL(error, XB_ERROR_SYSTEM, "%s failed: %s", call, text);
}

/* Calls MPI and yields an xb_status. `error` must be in scope. */
#define CALL(name, ...) check(#name, name(__VA_ARGS__), error)

static MPI_Request *handle_of(struct xb_request *request)
{
    return (MPI_Request *)(void *)request->opaque;
}

static xb_status start(struct xb_mpi *mpi, xb_error *error)
{
    int started = 0;
    int ended = 0;
    int provided = 0;

    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (ended)
        return XB_FAIL(
            error, XB_ERROR_INPUT,
            "MPI has ended, and cannot start again: keep one session open, or call MPI_Init first");
    if (!started)
        XB_TRY(CALL(MPI_Init_thread, NULL, NULL, MPI_THREAD_FUNNELED, &provided));
    mpi->initialised_mpi = !started;
    for (int c = 0; c < XB_CHANNELS; c++) {
        XB_TRY(CALL(MPI_Comm_dup, MPI_COMM_WORLD, &mpi->channels[c]));
        MPI_Comm_set_errhandler(mpi->channels[c], MPI_ERRORS_RETURN);
    }
    return XB_OK;
}

static xb_status open_mpi(struct xb_mpi **mpi, struct xb_mpi_facts *facts, xb_error *error)
{
    struct xb_mpi *made = calloc(1, sizeof *made);

    if (!made)
        return XB_OUT_OF_MEMORY(error);

    const xb_status status = start(made, error);

    if (status != XB_OK) {
        free(made);
        return status;
    }
    MPI_Comm_rank(MPI_COMM_WORLD, &facts->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &facts->size);
    xb_mpi_query_gpu_support(facts);
    *mpi = made;
    return XB_OK;
}

static void close_mpi(struct xb_mpi *mpi, bool orderly)
{
    for (int c = 0; orderly && c < XB_CHANNELS; c++)
        MPI_Comm_free(&mpi->channels[c]);
    if (orderly && mpi->initialised_mpi)
        MPI_Finalize();
    free(mpi);
}

static xb_status post_send(struct xb_mpi *mpi, struct xb_message message,
                           struct xb_request *request, xb_error *error)
{
    const int code = (message.is_synchronous ? MPI_Issend : MPI_Isend)(
        message.data, (int)message.bytes, MPI_BYTE, message.peer, message.tag,
        mpi->channels[message.channel], handle_of(request));

    return check(message.is_synchronous ? "MPI_Issend" : "MPI_Isend", code, error);
}

static xb_status post_receive(struct xb_mpi *mpi, struct xb_message message,
                              struct xb_request *request, xb_error *error)
{
    return CALL(MPI_Irecv, message.data, (int)message.bytes, MPI_BYTE, message.peer, message.tag,
                mpi->channels[message.channel], handle_of(request));
}

static xb_status allreduce_max(struct xb_mpi *mpi, int64_t *words, int count,
                               struct xb_request *request, xb_error *error)
{
    return CALL(MPI_Iallreduce, MPI_IN_PLACE, words, count, MPI_INT64_T, MPI_MAX,
                mpi->channels[XB_CHANNEL_CONTROL], handle_of(request));
}

static xb_status broadcast(struct xb_mpi *mpi, struct xb_message message,
                           struct xb_request *request, xb_error *error)
{
    return CALL(MPI_Ibcast, message.data, (int)message.bytes, MPI_BYTE, message.peer,
                mpi->channels[message.channel], handle_of(request));
}

static xb_status test(struct xb_mpi *mpi, struct xb_request *request, bool *done, xb_error *error)
{
    int flag = 0;
    const int code = MPI_Test(handle_of(request), &flag, MPI_STATUS_IGNORE);

    (void)mpi;
    *done = flag != 0;
    return check("MPI_Test", code, error);
}

static void cancel(struct xb_mpi *mpi, struct xb_request *request)
{
    (void)mpi;
    if (*handle_of(request) != MPI_REQUEST_NULL)
        MPI_Cancel(handle_of(request));
}

__attribute__((visibility("default"))) const struct xb_mpi_ops xb_mpi_table = {
    .abi = XB_MPI_ABI,
    .open = open_mpi,
    .close = close_mpi,
    .send = post_send,
    .receive = post_receive,
    .allreduce_max = allreduce_max,
    .broadcast = broadcast,
    .test = test,
    .cancel = cancel,
};
