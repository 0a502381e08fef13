/* Turning an entry's wildcards and rank prefixes into transfers. */
#include <string.h>

#include "base/array.h"
#include "machine/fabric.h"
#include "plan/builder.h"
#include "plan/check/check.h"
#include "plan/check/devices.h"
#include "plan/ranks.h"

#define TOGETHER_HINT "the rank wildcards of a transfer move together, as in R[0,1]C0->M->R[1,0]C0"

static size_t length_of(struct xb_range range)
{
    return (size_t)(range.last - range.first) + 1;
}

/* How many ranks a prefix such as R[0..3] lists; 0 for R*. */
static size_t list_length(const struct xb_wildcard *prefix)
{
    size_t length = 0;

    for (size_t r = 0; r < prefix->range_count; r++)
        length += length_of(prefix->ranges[r]);
    return length;
}

/*
 * Counts the ways in which the entry's prefixes assign its parts to ranks. All its lists of ranks
 * advance together, and an entry without a prefix is on every rank. Lists of unequal length are
 * XB_ERROR_INPUT. A rank that the MPI job lacks, or a list beside an R* of another length, is
 * XB_ERROR_UNAVAILABLE.
 */
static xb_status count_rank_assignments(const struct xb_machine *machine,
                                        const struct xb_entry *entry, size_t *count,
                                        xb_error *error)
{
    const size_t ranks = (size_t)xb_ranks_present(machine);
    bool takes_all = entry->prefix_count == 0;
    size_t listed = 1;
    int highest = 0;

    for (size_t p = 0; p < entry->prefix_count; p++) {
        const struct xb_wildcard *prefix = &entry->prefixes[p];
        const size_t length = list_length(prefix);

        if (length > 1 && listed > 1 && length != listed)
            return XB_SCAN_FAIL(error, entry->transfer, TOGETHER_HINT,
                                "one list has %zu ranks, and another %zu", listed, length);
        listed = XB_GREATER(listed, length);
        takes_all |= length == 0;
        for (size_t r = 0; r < prefix->range_count; r++)
            highest = XB_GREATER(highest, prefix->ranges[r].last);
    }
    XB_TRY(xb_check_rank(machine, highest, error));
    *count = takes_all ? ranks : listed;
    if (listed == 1 || listed == *count)
        return XB_OK;
    return XB_FAIL_WITH_HINT(error, XB_ERROR_UNAVAILABLE, TOGETHER_HINT,
                             "R* is %zu rank%s, but the list beside it has %zu", ranks,
                             xb_plural(ranks), listed);
}

static int rank_in(const struct xb_wildcard *prefix, size_t assignment)
{
    for (size_t r = 0; r < prefix->range_count; r++) {
        if (assignment < length_of(prefix->ranges[r]))
            return prefix->ranges[r].first + (int)assignment;
        assignment -= length_of(prefix->ranges[r]);
    }
    /* The prefix is either a single rank, which holds in every assignment, or R*. */
    return prefix->ranges ? prefix->ranges[0].first : (int)assignment;
}

static void assign_ranks(const struct xb_entry *entry, size_t assignment,
                         struct xb_transfer *transfer)
{
    struct xb_ranks *ranks = &transfer->ranks;
    int executor_rank =
        entry->prefix_count > 0 ? rank_in(&entry->prefixes[0], assignment) : (int)assignment;

    for (size_t p = 0; p < entry->prefix_count; p++)
        if (entry->prefixes[p].field == XB_ENTRY_EXECUTOR)
            executor_rank = rank_in(&entry->prefixes[p], assignment);
    *ranks = xb_ranks_all(executor_rank);
    for (size_t p = 0; p < entry->prefix_count; p++) {
        const struct xb_wildcard *prefix = &entry->prefixes[p];
        const int rank = rank_in(prefix, assignment);

        if (prefix->field == XB_ENTRY_SOURCE)
            ranks->sources[prefix->endpoint] = rank;
        else if (prefix->field == XB_ENTRY_DESTINATION)
            ranks->destinations[prefix->endpoint] = rank;
        else if (prefix->field == XB_ENTRY_PARTNER)
            xb_set_rank_of_partner(transfer, rank);
    }
}

/*
 * The state for expanding one wildcard. The transfers that the entry has yielded so far lie at the
 * end of the list. The variants of each are appended, and then moved down over the originals.
 */
struct expansion {
    const struct xb_machine *machine;
    const struct xb_settings *settings;
    const struct xb_entry *entry;
    bool is_shared;
    const struct xb_wildcard *wildcard;
    const struct xb_wildcard *follower; /* see xb_find_follower */
    struct xb_transfer_list *list;
    size_t originals;
    xb_error *error;
};

static bool names_memory(const struct xb_wildcard *wildcard)
{
    return wildcard->field == XB_ENTRY_SOURCE || wildcard->field == XB_ENTRY_DESTINATION;
}

static struct xb_memory *memory_of(struct xb_transfer *transfer, const struct xb_wildcard *wildcard)
{
    return wildcard->field == XB_ENTRY_SOURCE ? &transfer->sources[wildcard->endpoint]
                                              : &transfer->destinations[wildcard->endpoint];
}

static struct xb_executor *executor_of(struct xb_transfer *transfer,
                                       const struct xb_wildcard *wildcard)
{
    return wildcard->field == XB_ENTRY_PARTNER ? &transfer->options.pingpong.partner.executor
                                               : &transfer->executor;
}

static int *index_of(struct xb_transfer *transfer, const struct xb_wildcard *wildcard)
{
    if (names_memory(wildcard))
        return &memory_of(transfer, wildcard)->index;
    return wildcard->field == XB_ENTRY_SUB_INDEX ? &transfer->executor.sub_index
                                                 : &executor_of(transfer, wildcard)->index;
}

static xb_status append(const struct expansion *expansion, const struct xb_transfer *transfer)
{
    struct xb_transfer_list *list = expansion->list;
    const size_t most =
        expansion->is_shared ? xb_most_transfers(expansion->machine) : XB_MAX_TEST_TRANSFERS;

    if (list->count - expansion->originals >= most)
        return xb_refuse_more_than(most, transfer->position, expansion->error);
    if (!XB_RESERVE(list->items, list->capacity, list->count + 1))
        return XB_OUT_OF_MEMORY(expansion->error);

    struct xb_transfer *added = &list->items[list->count++];

    *added = *transfer;
    if (expansion->follower)
        *index_of(added, expansion->follower) =
            names_memory(expansion->follower) ? added->executor.index : xb_io_memory(added).index;
    return XB_OK;
}

static xb_status append_range(const struct expansion *expansion, struct xb_transfer *transfer,
                              struct xb_range range)
{
    for (int64_t index = range.first; index <= range.last; index++) {
        *index_of(transfer, expansion->wildcard) = (int)index;
        XB_TRY(append(expansion, transfer));
    }
    return XB_OK;
}

static xb_status append_sub_indices(const struct expansion *expansion, struct xb_transfer *transfer)
{
    const int count = xb_sub_index_count(expansion->machine, transfer->executor);

    for (int r = 1; expansion->is_shared && r < expansion->machine->rank_count; r++)
        if (strcmp(expansion->machine->ranks[r].hardware, expansion->machine->ranks[0].hardware) !=
            0)
            return XB_FAIL(expansion->error, XB_ERROR_UNAVAILABLE,
                           "the sub-index * needs ranks that are alike, but 0 and %d differ", r);
    if (count == 0)
        return XB_FAIL(expansion->error, XB_ERROR_UNAVAILABLE,
                       "%c%d.* matches nothing: this GPU's DMA engines cannot be named",
                       xb_executor_class(transfer->executor.kind)->letter,
                       transfer->executor.index);
    return append_range(expansion, transfer, (struct xb_range){0, count - 1});
}

static struct xb_devices devices_for(const struct expansion *expansion, enum xb_device_class device,
                                     int rank)
{
    return expansion->is_shared
               ? xb_count_rank_devices(expansion->machine, expansion->settings, device, rank)
               : xb_count_devices(expansion->machine, expansion->settings, device);
}

/*
 * The devices that an RDMA executor's index counts at one endpoint. For executor I they are the
 * NICs of the endpoint's rank; for N, the GPUs or nodes whose nearest NIC is wanted.
 */
static struct xb_devices devices_at(const struct expansion *expansion,
                                    const struct xb_transfer *transfer, uint32_t endpoint)
{
    const struct xb_memory_class *memory =
        xb_memory_class(xb_transfer_endpoint(transfer, endpoint).kind);

    return devices_for(expansion,
                       expansion->entry->takes_nearest ? memory->indexed_by : XB_DEVICE_NIC,
                       xb_rank_of_endpoint(transfer, endpoint));
}

static xb_status append_nics(const struct expansion *expansion, struct xb_transfer *transfer)
{
    const bool is_own = expansion->wildcard->field == XB_ENTRY_EXECUTOR;
    const uint32_t other = xb_other_endpoint(transfer);
    const struct xb_devices devices = devices_at(expansion, transfer, is_own ? 1 - other : other);

    expansion->list->missing_gpus |= devices.missing;
    if (devices.visible == 0)
        return xb_devices_refuse(&devices, expansion->error, "executor %c* matches nothing, as ",
                                 expansion->entry->takes_nearest
                                     ? 'N'
                                     : xb_executor_class(transfer->executor.kind)->letter);
    return append_range(expansion, transfer, (struct xb_range){0, devices.visible - 1});
}

static int rank_of(const struct xb_transfer *transfer, const struct xb_wildcard *wildcard)
{
    if (wildcard->field == XB_ENTRY_PARTNER)
        return xb_rank_of_partner(transfer);
    if (!names_memory(wildcard))
        return transfer->ranks.executor;
    return wildcard->field == XB_ENTRY_SOURCE ? transfer->ranks.sources[wildcard->endpoint]
                                              : transfer->ranks.destinations[wildcard->endpoint];
}

static xb_status append_devices(const struct expansion *expansion, struct xb_transfer *transfer)
{
    const bool is_memory = names_memory(expansion->wildcard);
    const struct xb_executor_class *executor =
        xb_executor_class(executor_of(transfer, expansion->wildcard)->kind);
    const struct xb_memory_class *memory =
        is_memory ? xb_memory_class(memory_of(transfer, expansion->wildcard)->kind) : NULL;
    const enum xb_device_class of_executor = expansion->wildcard->field == XB_ENTRY_PARTNER
                                                 ? executor->device
                                                 : xb_executor_indexed_by(transfer);
    const enum xb_device_class device = memory ? memory->indexed_by : of_executor;
    const bool needs_memory =
        is_memory || (expansion->follower && names_memory(expansion->follower));
    const struct xb_devices devices =
        devices_for(expansion, device, rank_of(transfer, expansion->wildcard));
    const struct xb_node *nodes = expansion->machine->nodes;
    const size_t before = expansion->list->count;

    expansion->list->missing_gpus |= devices.missing;
    /* A node may lack memory or CPUs, but only its own rank knows, and all ranks must agree. */
    for (int d = 0; d < devices.visible; d++)
        if (device != XB_DEVICE_NODE || expansion->is_shared ||
            ((!needs_memory || nodes[d].memory_bytes > 0) && (is_memory || nodes[d].cpu_count > 0)))
            XB_TRY(append_range(expansion, transfer, (struct xb_range){d, d}));
    if (expansion->list->count > before)
        return XB_OK;

    const char *role = is_memory ? "memory" : "executor";
    const int letter = memory ? xb_memory_letter(memory_of(transfer, expansion->wildcard)->kind,
                                                 xb_letters_of(expansion->settings))
                              : executor->letter;

    if (devices.visible == 0)
        return xb_devices_refuse(&devices, expansion->error, "%s %c* matches nothing, as ", role,
                                 letter);
    return XB_FAIL(expansion->error, XB_ERROR_UNAVAILABLE,
                   "%s %c* matches nothing, as %s; no node in use has %s", role, letter,
                   xb_describe_devices(&devices).text, is_memory ? "memory" : "a CPU");
}

/* Takes the transfer by value, because appending may move the list. */
static xb_status append_variants(const struct expansion *expansion, struct xb_transfer transfer)
{
    const struct xb_wildcard *wildcard = expansion->wildcard;

    if (!wildcard->ranges && !names_memory(wildcard) &&
        xb_executor_class(transfer.executor.kind)->sub_index == XB_SUB_INDEX_REMOTE_NIC)
        return append_nics(expansion, &transfer);
    if (!wildcard->ranges)
        return wildcard->field == XB_ENTRY_SUB_INDEX ? append_sub_indices(expansion, &transfer)
                                                     : append_devices(expansion, &transfer);
    for (size_t r = 0; r < wildcard->range_count; r++)
        XB_TRY(append_range(expansion, &transfer, wildcard->ranges[r]));
    return XB_OK;
}

/* The first data NIC on the node, or else the first anywhere. */
static int nic_of_node(const struct xb_rank *rank, int node)
{
    int first = XB_NO_NIC;

    for (int n = 0; n < rank->nic_count; n++) {
        if (rank->nic_ports[n].use != XB_NIC_DATA)
            continue;
        if (rank->nic_node[n] == node)
            return n;
        if (first == XB_NO_NIC)
            first = n;
    }
    return XB_GREATER(first, 0);
}

/* Returns 0 if the rank has no NIC for the device, which a later check reports. */
static int nearest_nic(const struct xb_rank *rank, enum xb_device_class device, int index)
{
    switch (device) {
    case XB_DEVICE_NODE:
        return nic_of_node(rank, index);
    case XB_DEVICE_GPU:
        return XB_GREATER(rank->gpu_nic[index], 0);
    case XB_DEVICE_NIC:
        return index;
    case XB_DEVICE_RANK:
    case XB_DEVICE_STORAGE:
        break;
    }
    return 0;
}

/* Replaces an index of executor N, which names a GPU or a node, with that of the nearest NIC. */
static xb_status resolve_nearest_nic(const struct expansion *expansion,
                                     const struct xb_transfer *transfer, uint32_t endpoint,
                                     int *index)
{
    const struct xb_memory memory = xb_transfer_endpoint(transfer, endpoint);
    const struct xb_rank rank =
        xb_rank_at(expansion->machine, xb_rank_of_endpoint(transfer, endpoint));
    const struct xb_devices devices = devices_at(expansion, transfer, endpoint);
    const int device = expansion->entry->has_no_indices ? memory.index : *index;

    *index = 0;
    if (device < devices.present)
        *index = nearest_nic(&rank, xb_memory_class(memory.kind)->indexed_by, device);
    else if (!expansion->entry->has_no_indices)
        return xb_devices_refuse(&devices, expansion->error,
                                 "executor N needs the NIC nearest %s %d, but ", devices.noun,
                                 device);
    return XB_OK;
}

/* How many of the two NICs of executor I are given as `*`. */
static int count_open_nics(const struct xb_entry *entry)
{
    int count = 0;

    if (entry->takes_nearest || !xb_executor_on(entry->transfer.executor.kind, XB_DEVICE_NIC))
        return 0;
    for (size_t w = 0; w < entry->wildcard_count; w++)
        count += !entry->wildcards[w].ranges && !names_memory(&entry->wildcards[w]);
    return count;
}

static bool is_wanted_pair(const struct xb_machine *machine, const struct xb_transfer *transfer,
                           bool needs_data_nic)
{
    const struct xb_executor nics = transfer->executor;
    const int rank = transfer->ranks.executor;
    const int peer = xb_rank_of_endpoint(transfer, xb_other_endpoint(transfer));
    xb_error ignored;

    /* A NIC that is faulty, or named but absent, is left for the check to refuse. */
    if (nics.index >= xb_nic_count_at(machine, rank) ||
        nics.sub_index >= xb_nic_count_at(machine, peer) ||
        xb_nic_port_at(machine, rank, nics.index)->use == XB_NIC_FAULTY ||
        xb_nic_port_at(machine, peer, nics.sub_index)->use == XB_NIC_FAULTY)
        return true;
    return xb_check_nic_pair(machine, rank, nics.index, peer, nics.sub_index, &ignored) == XB_OK &&
           (!needs_data_nic || xb_nic_port_at(machine, rank, nics.index)->use == XB_NIC_DATA);
}

/*
 * A `*` stands for the NICs that reach the other, and `*.*` for such pairs of data NICs. If there
 * is no pair, all stay, so that the check says why.
 */
static void keep_possible_pairs(const struct expansion *expansion, size_t first)
{
    struct xb_transfer_list *list = expansion->list;
    const int open_nics = count_open_nics(expansion->entry);
    size_t kept = first;

    for (size_t t = first; open_nics > 0 && t < list->count; t++)
        if (is_wanted_pair(expansion->machine, &list->items[t], open_nics > 1))
            list->items[kept++] = list->items[t];
    if (kept > first)
        list->count = kept;
}

static xb_status expand_assignment(struct expansion *expansion, const struct xb_transfer *assigned)
{
    const struct xb_entry *entry = expansion->entry;
    struct xb_transfer_list *list = expansion->list;
    const size_t first = list->count;

    expansion->originals = 0;
    XB_TRY(append(expansion, assigned));
    for (size_t w = 0; w < entry->wildcard_count; w++) {
        expansion->wildcard = &entry->wildcards[w];
        if (expansion->wildcard == expansion->follower)
            continue;
        expansion->originals = list->count - first;
        for (size_t t = 0; t < expansion->originals; t++)
            XB_TRY(append_variants(expansion, list->items[first + t]));
        list->count -= expansion->originals;
        memmove(&list->items[first], &list->items[first + expansion->originals],
                (list->count - first) * sizeof list->items[0]);
    }
    keep_possible_pairs(expansion, first);
    for (size_t t = first; entry->takes_nearest && t < list->count; t++) {
        struct xb_transfer *transfer = &list->items[t];
        const uint32_t other = xb_other_endpoint(transfer);

        XB_TRY(resolve_nearest_nic(expansion, transfer, 1 - other, &transfer->executor.index));
        XB_TRY(resolve_nearest_nic(expansion, transfer, other, &transfer->executor.sub_index));
    }
    return XB_OK;
}

xb_status xb_expand_entry(const struct xb_machine *machine, const struct xb_settings *settings,
                          const struct xb_entry *entry, bool is_shared,
                          struct xb_transfer_list *list, xb_error *error)
{
    struct expansion expansion = {.machine = machine,
                                  .settings = settings,
                                  .entry = entry,
                                  .is_shared = is_shared,
                                  .follower = xb_find_follower(entry),
                                  .list = list,
                                  .error = error};
    struct xb_transfer assigned = entry->transfer;
    size_t assignments = 1;

    if (is_shared || entry->prefix_count > 0)
        XB_TRY(count_rank_assignments(machine, entry, &assignments, error));
    if (assigned.cell && assignments > 1)
        return XB_SCAN_FAIL(error, assigned,
                            "use a matrix over ranks, and name one in each transfer",
                            "a transfer that runs on several ranks cannot have a cell");
    for (size_t p = 0; p < assignments; p++) {
        if (is_shared)
            assign_ranks(entry, p, &assigned);
        XB_TRY(expand_assignment(&expansion, &assigned));
    }
    return XB_OK;
}
