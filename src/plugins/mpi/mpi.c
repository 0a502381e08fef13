/* The MPI plug-in. */
#include <mpi.h>
#include <stdlib.h>

#include "abi/mpi.h"
#include "plugins/mpi/gpu_support.h"
#include "plugins/mpi/library.h"
#include "plugins/mpi/lifetime.h"

_Static_assert(sizeof(MPI_Request) <= sizeof(struct xb_request), "a request must fit");

struct xb_mpi {
    MPI_Comm channels[XB_CHANNELS];
};

/* Calls MPI and yields an xb_status. `error` must be in scope. */
#define CALL(name, ...) xb_mpi_check(#name, name(__VA_ARGS__), error)

static MPI_Request *handle_of(struct xb_request *request)
{
    return (MPI_Request *)(void *)request->opaque;
}

static xb_status open_mpi(int64_t timeout_ns, struct xb_mpi **mpi, struct xb_mpi_facts *facts,
                          xb_error *error)
{
    struct xb_mpi *made = calloc(1, sizeof *made);

    if (!made)
        return XB_OUT_OF_MEMORY(error);

    const xb_status status = xb_mpi_start(timeout_ns, made->channels, error);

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

static xb_status close_mpi(struct xb_mpi *mpi, bool orderly, int64_t timeout_ns, xb_error *error)
{
    const xb_status status = orderly ? xb_mpi_end(timeout_ns, mpi->channels, error) : XB_OK;

    free(mpi);
    return status;
}

static xb_status post_send(struct xb_mpi *mpi, struct xb_message message,
                           struct xb_request *request, xb_error *error)
{
    const int code = (message.is_synchronous ? MPI_Issend : MPI_Isend)(
        message.data, (int)message.bytes, MPI_BYTE, message.peer, message.tag,
        mpi->channels[message.channel], handle_of(request));

    return xb_mpi_check(message.is_synchronous ? "MPI_Issend" : "MPI_Isend", code, error);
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
    return xb_mpi_check("MPI_Test", code, error);
}

static void cancel(struct xb_mpi *mpi, struct xb_request *request)
{
    (void)mpi;
    if (*handle_of(request) != MPI_REQUEST_NULL)
        MPI_Cancel(handle_of(request));
}

__attribute__((visibility("default"))) const struct xb_mpi_ops xb_mpi_table = {
    .abi = XB_MPI_ABI,
    .library = xb_mpi_library,
    .may_join_srun = xb_mpi_may_join_srun,
    .open = open_mpi,
    .close = close_mpi,
    .send = post_send,
    .receive = post_receive,
    .allreduce_max = allreduce_max,
    .broadcast = broadcast,
    .test = test,
    .cancel = cancel,
};
