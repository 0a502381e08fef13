#include "plan/ranks.h"

#include "machine/fabric.h"
#include "plan/check/check.h"
#include "plan/check/devices.h"

#define NETWORK_HINT "M (MPI) and I (RDMA) can copy any memory, as in R0C0->M->R1C0"

/* Every rank expands the whole of a test, so this bounds the memory that planning takes. */
enum { MOST_RANKS_COUNTED = 64 };

struct xb_rank xb_rank_at(const struct xb_machine *machine, int rank)
{
    return machine->rank_count > 0 ? machine->ranks[rank] : xb_rank_of(machine);
}

size_t xb_most_transfers(const struct xb_machine *machine)
{
    return (size_t)XB_LESSER(xb_ranks_present(machine), MOST_RANKS_COUNTED) * XB_MAX_TEST_TRANSFERS;
}

/* Without a network, only a GPU can reach another rank's memory, by mapping it. */
static xb_status check_remote_memory(const struct xb_transfer *transfer, uint32_t endpoint,
                                     enum xb_letters letters, xb_error *error)
{
    const struct xb_memory memory = xb_transfer_endpoint(transfer, endpoint);
    const bool on_gpu = xb_executor_on(transfer->executor.kind, XB_DEVICE_GPU);
    const char *reason = "it reaches only its own rank's memory";

    if (transfer->op != XB_OP_STREAM)
        return XB_FAIL_AT_WITH_HINT(error, transfer->position, "keep all its parts on one rank",
                                    "only a stream or a ping-pong can cross ranks, and not %s",
                                    xb_op_name(transfer->op));
    if (xb_executor_has(transfer->executor.kind, XB_CAP_FILE_IO))
        return XB_FAIL_AT_WITH_HINT(error, transfer->position,
                                    "give all its parts one rank, as in (R1S0->R1F0->R1C0)",
                                    "a storage transfer cannot cross ranks");
    if (on_gpu && xb_memory_has(memory.kind, XB_MEMORY_EXPORTS))
        return XB_OK;
    if (on_gpu)
        reason = "of another rank's memory, a GPU reaches only G";
    else if (xb_executor_has(transfer->executor.kind, XB_CAP_THREADS))
        reason = "CPU threads reach only their own rank's memory";
    return XB_FAIL_AT_WITH_HINT(
        error, transfer->position, NETWORK_HINT, "executor R%d%s cannot reach memory R%d%s: %s",
        transfer->ranks.executor, xb_executor_name(transfer->executor).text,
        xb_rank_of_endpoint(transfer, endpoint), xb_spell_memory(memory, letters).text, reason);
}

/* Checks that the executor can work on its memories' ranks. The form must have been checked. */
static xb_status check_rank_reach(const struct xb_transfer *transfer, enum xb_letters letters,
                                  xb_error *error)
{
    const struct xb_ranks *ranks = &transfer->ranks;

    if (transfer->op == XB_OP_PINGPONG && !xb_stays_in_rank(transfer))
        return xb_check_far_pingpong_form(transfer, error);
    if (!xb_executor_has(transfer->executor.kind, XB_CAP_NETWORK)) {
        for (uint32_t endpoint = 0; endpoint < xb_transfer_endpoint_count(transfer); endpoint++)
            if (xb_is_accessed_remotely(transfer, endpoint))
                XB_TRY(check_remote_memory(transfer, endpoint, letters, error));
        return XB_OK;
    }
    if (ranks->executor == ranks->sources[0] || ranks->executor == ranks->destinations[0])
        return XB_OK;
    return XB_FAIL_AT_WITH_HINT(
        error, transfer->position, "without a prefix it runs on the source's rank",
        "executor R%d%s owns neither the source, on rank %d, nor the destination, on "
        "rank %d",
        ranks->executor, xb_executor_name(transfer->executor).text, ranks->sources[0],
        ranks->destinations[0]);
}

xb_status xb_check_rank_form(const struct xb_test *test, xb_error *error)
{
    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_transfer *transfer = &test->transfers[t];
        const bool is_between_ranks = !xb_stays_in_rank(transfer);

        XB_TRY(check_rank_reach(transfer, xb_letters_of(test->settings), error));
        if ((test->is_shared || is_between_ranks) && transfer->sub_executors == 0)
            return XB_FAIL_AT_WITH_HINT(
                error, transfer->position, "give a count of sub-executors instead",
                "0 sub-executors (the best count) cannot be used in a test that names "
                "ranks, or that uses a network");
        if (is_between_ranks && test->settings->buffers > 1)
            return XB_FAIL_AT_WITH_HINT(
                error, transfer->position, "such a transfer has one buffer at each end",
                "buffers cannot be used with a transfer between ranks, or over a network");
    }
    return XB_OK;
}

xb_status xb_check_rank(const struct xb_machine *machine, int rank, xb_error *error)
{
    const int count = xb_ranks_present(machine);

    if (rank < count)
        return XB_OK;
    xb_error_set(error, XB_ERROR_UNAVAILABLE, "R%d needs %u ranks, but this job has %d", rank,
                 (unsigned)rank + 1, count);
    xb_error_hint(error, "start it with mpirun -np %u xferbench ...", (unsigned)rank + 1);
    return XB_ERROR_UNAVAILABLE;
}

static xb_status check_executor(const struct xb_machine *machine,
                                const struct xb_settings *settings,
                                const struct xb_transfer *transfer, xb_error *error)
{
    const struct xb_executor executor = transfer->executor;
    const struct xb_executor_class *class = xb_executor_class(executor.kind);
    const struct xb_name name = xb_executor_name(executor);
    const int rank = transfer->ranks.executor;

    if (class->device == XB_DEVICE_RANK && xb_executor_has(executor.kind, XB_CAP_NETWORK) &&
        machine->rank_count == 0)
        return XB_FAIL_WITH_HINT(
            error, XB_ERROR_UNAVAILABLE, "start it with mpirun -np 2 xferbench ...",
            "executor %c needs several ranks, which a launcher starts", class->letter);
    XB_TRY(xb_devices_check_index(
        xb_count_rank_devices(machine, settings, xb_executor_indexed_by(transfer), rank),
        "executor", rank, name, executor.index, error));
    if (class->sub_index != XB_SUB_INDEX_REMOTE_NIC)
        return XB_OK;

    const int other = xb_rank_of_endpoint(transfer, xb_other_endpoint(transfer));

    XB_TRY(xb_devices_check_index(xb_count_rank_devices(machine, settings, XB_DEVICE_NIC, other),
                                  "executor", rank, name, executor.sub_index, error));
    return xb_check_nic_pair(machine, rank, executor.index, other, executor.sub_index, error);
}

static xb_status check_partner(const struct xb_machine *machine, const struct xb_settings *settings,
                               const struct xb_transfer *pingpong, xb_error *error)
{
    const struct xb_executor partner = pingpong->options.pingpong.partner.executor;
    const int rank = xb_rank_of_partner(pingpong);

    return xb_devices_check_index(
        xb_count_rank_devices(machine, settings, xb_executor_class(partner.kind)->device, rank),
        "executor", rank, xb_executor_name(partner), partner.index, error);
}

xb_status xb_check_on_ranks(const struct xb_machine *machine, const struct xb_settings *settings,
                            const struct xb_transfer *transfer, xb_error *error)
{
    int highest = XB_GREATER(transfer->ranks.executor, xb_rank_of_partner(transfer));

    for (uint32_t endpoint = 0; endpoint < xb_transfer_endpoint_count(transfer); endpoint++)
        highest = XB_GREATER(highest, xb_rank_of_endpoint(transfer, endpoint));
    XB_TRY(xb_check_rank(machine, highest, error));
    XB_TRY(check_executor(machine, settings, transfer, error));
    if (transfer->op == XB_OP_PINGPONG)
        XB_TRY(check_partner(machine, settings, transfer, error));
    for (uint32_t endpoint = 0; endpoint < xb_transfer_endpoint_count(transfer); endpoint++) {
        const struct xb_memory memory = xb_transfer_endpoint(transfer, endpoint);
        const enum xb_device_class device = xb_memory_class(memory.kind)->indexed_by;
        const int rank = xb_rank_of_endpoint(transfer, endpoint);

        XB_TRY(xb_devices_check_index(
            xb_count_rank_devices(machine, settings, device, rank), "memory", rank,
            xb_spell_memory(memory, xb_letters_of(settings)), memory.index, error));
    }
    return XB_OK;
}

/* Every rank must know of a pair that lacks access, so that all leave out the same ones. */
static xb_status check_near_pingpong(const struct xb_machine *machine,
                                     const struct xb_transfer *pingpong, xb_error *error)
{
    const struct xb_executor halves[] = {pingpong->executor,
                                         pingpong->options.pingpong.partner.executor};
    const int rank = pingpong->ranks.executor;

    for (const struct xb_executor *half = halves; half < halves + XB_COUNT(halves); half++) {
        for (uint32_t e = 0; e < xb_transfer_endpoint_count(pingpong); e++) {
            const struct xb_memory flag = xb_transfer_endpoint(pingpong, e);

            if (xb_executor_on(half->kind, XB_DEVICE_GPU) && xb_memory_stays_on_gpu(flag.kind) &&
                !(machine->ranks[rank].gpu_peers[half->index] & xb_gpu_bit(flag.index)))
                return XB_LACKS(error, XB_LACK_PEER_ACCESS,
                                "there is no peer access from R%dG%d to R%dG%d", rank, half->index,
                                rank, flag.index);
        }
    }
    return XB_OK;
}

xb_status xb_check_shared_transfer(const struct xb_machine *machine, const struct xb_test *test,
                                   const struct xb_transfer *transfer, xb_error *error)
{
    XB_TRY(xb_check_on_ranks(machine, test->settings, transfer, error));
    if (transfer->op != XB_OP_PINGPONG)
        return XB_OK;
    return xb_has_far_partner(transfer) ? xb_check_far_pingpong(machine, test, transfer, error)
                                        : check_near_pingpong(machine, transfer, error);
}

size_t xb_keep_own_transfers(int rank, struct xb_transfer *transfers, size_t count)
{
    uint32_t number = 0;
    size_t kept = 0;

    for (size_t t = 0; t < count; t++) {
        struct xb_transfer *transfer = &transfers[t];
        bool has_part = transfer->ranks.executor == rank || xb_rank_of_partner(transfer) == rank;

        transfer->remote_executor = transfer->ranks.executor != rank;
        transfer->remote_partner =
            transfer->op == XB_OP_PINGPONG && xb_rank_of_partner(transfer) != rank;
        transfer->remote_endpoints = 0;
        for (uint32_t endpoint = 0; endpoint < xb_transfer_endpoint_count(transfer); endpoint++) {
            if (xb_rank_of_endpoint(transfer, endpoint) == rank)
                has_part = true;
            else
                transfer->remote_endpoints |= UINT32_C(1) << endpoint;
        }
        transfer->number = number;
        number += !transfer->left_out;
        if (transfer->left_out ? rank == 0 : has_part)
            transfers[kept++] = *transfer;
    }
    return kept;
}
