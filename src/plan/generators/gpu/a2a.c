/* One test in which every GPU sends to every other, or a few if GPUs cannot have so many peers. */
#include "plan/compat/compat.h"
#include "plan/generators/cluster/cluster.h"
#include "plan/generators/gpu/peer_rounds.h"
#include "plan/generators/inputs.h"
#include "plan/ranks.h"

#define TEST_NAME "all to all"

enum { LOCAL_UNLESS_DIRECT = -1 };

struct a2a {
    bool direct;
    int local; /* 0, 1 or LOCAL_UNLESS_DIRECT */
    bool dma;
    bool bulk;
    enum xb_executor_kind copier;
    bool remote_read;
    bool spray;
    bool slowest_only;
    uint32_t blocks;
    enum xb_memory_kind memory;
    uint32_t queue_pairs; /* of a ring of NIC transfers; 0 for no ring */
    int results;          /* how many ranks to show at each extreme */
    struct xb_pair_mode mode;
    bool needs_peer_access; /* a pair without it is an error, and is not left out */
    struct xb_peer_rounds rounds;
    const struct xb_cell *cells; /* the entry's own */
    size_t cell_count;
};

static const struct xb_generator_input inputs[] = {
    {"direct", XB_INPUT_SWITCH, XB_INTO(struct a2a, direct)},
    {"local", XB_INPUT_SWITCH, XB_INTO(struct a2a, local),
     XB_ROW_WORDS({"auto", LOCAL_UNLESS_DIRECT})},
    {"dma", XB_INPUT_SWITCH, XB_INTO(struct a2a, dma)},
    {"bulk", XB_INPUT_SWITCH, XB_INTO(struct a2a, bulk), .is_optional = true},
    {"remote_read", XB_INPUT_SWITCH, XB_INTO(struct a2a, remote_read)},
    {"spray", XB_INPUT_SWITCH, XB_INTO(struct a2a, spray)},
    {"slowest_only", XB_INPUT_SWITCH, XB_INTO(struct a2a, slowest_only)},
    {"sub_executors", XB_INPUT_SUB_EXECUTORS, XB_INTO(struct a2a, blocks)},
    {"gpu_memory", XB_INPUT_GPU_MEMORY, XB_INTO(struct a2a, memory)},
    {"fine_grain", XB_INPUT_FINE_GRAIN, XB_INTO(struct a2a, memory)},
    {"queue_pairs", XB_INPUT_INTEGER, XB_INTO(struct a2a, queue_pairs), .max = XB_MAX_SUB_EXECUTORS,
     .is_optional = true},
    {"results", XB_INPUT_INTEGER, XB_INTO(struct a2a, results), .max = INT32_MAX,
     XB_ROW_WORDS({"auto", 0}), .is_optional = true},
    {"mode", XB_INPUT_PAIR_MODE, XB_INTO(struct a2a, mode)},
    {0},
};

/* Only TransferBench's layout uses that input, so here it is only checked. */
static void note_results(const struct xb_test_builder *builder, int results)
{
    const int most = builder->machine->rank_count / 2;

    if (results > 0 && !xb_dialect_of(builder->settings)->shows_extreme_ranks)
        xb_note(&builder->plan->notes, "NUM_RESULTS has no effect: every rank's results are shown");
    else if (results > most)
        xb_note(&builder->plan->notes,
                "NUM_RESULTS is read as %d, since it can be at most half the number of ranks",
                most);
}

static xb_status read_inputs(struct xb_test_builder *builder, struct a2a *a2a, xb_error *error)
{
    XB_TRY(xb_read_inputs(builder, inputs, a2a, error));
    if (a2a->local == LOCAL_UNLESS_DIRECT)
        a2a->local = !a2a->direct;
    a2a->needs_peer_access =
        xb_builder_needs_peer_access(builder->plan_builder, &builder->test_template);
    a2a->copier = xb_choose_copier(builder, a2a->dma, a2a->bulk);
    note_results(builder, a2a->results);
    if (!xb_executor_has(a2a->copier, XB_CAP_COMPUTE) &&
        (a2a->mode.sources != 1 || a2a->mode.destinations != 1 || a2a->spray))
        return XB_FAIL_WITH_HINT(error, XB_ERROR_INPUT, "set A2A_MODE=0, or use kernels",
                                 "%s can only copy, so it needs the copy mode",
                                 xb_executor_class(a2a->copier)->subject);
    if (a2a->spray && a2a->mode.destinations > 1)
        return XB_FAIL(error, XB_ERROR_INPUT,
                       "spray needs a mode with at most one destination, not %u",
                       a2a->mode.destinations);
    return XB_OK;
}

/*
 * A link whose hops are not known counts as direct. So does one without peer access, which the
 * plan's check then leaves out or refuses with that reason.
 */
static bool is_wanted(const struct xb_test_builder *builder, const struct a2a *a2a, int from,
                      int to)
{
    const struct xb_link *link = &builder->machine->gpus.links[from][to];

    if (from == to)
        return a2a->local;
    return !a2a->direct || !link->peer_access || link->hops <= 1;
}

static void add_endpoints(struct xb_memory *endpoints, uint32_t *count, uint32_t more,
                          struct xb_memory memory)
{
    for (uint32_t e = 0; e < more; e++)
        endpoints[(*count)++] = memory;
}

static void add_pair(struct xb_test_builder *builder, const struct a2a *a2a, int from, int to)
{
    const struct xb_executor executor = {a2a->copier, a2a->remote_read ? to : from,
                                         XB_NO_SUB_INDEX};
    struct xb_transfer transfer =
        xb_copy_transfer((struct xb_memory){a2a->memory, from}, executor,
                         (struct xb_memory){a2a->memory, to}, a2a->dma ? 1 : a2a->blocks);

    xb_pair_mode_apply(a2a->mode, &transfer);
    transfer.cell =
        xb_make_cell(builder, "pairs", xb_gpu_label(from).text, xb_gpu_label(to).text, NULL);
    xb_add_transfer(builder, &transfer);
}

/* Adds one transfer for all of a GPU's pairs. False if it would have too many endpoints. */
static bool add_spray(struct xb_test_builder *builder, const struct a2a *a2a, int from)
{
    const struct xb_link *links = builder->machine->gpus.links[from];
    struct xb_transfer transfer = {.executor = xb_gpu_executor(false, from)};
    uint32_t peers = 0;

    for (int to = 0; to < builder->gpus; to++) {
        if (!is_wanted(builder, a2a, from, to) ||
            !(links[to].peer_access || a2a->needs_peer_access))
            continue;
        if (++peers * XB_GREATER(a2a->mode.sources, 1) > XB_MAX_ENDPOINTS)
            return false;
        add_endpoints(transfer.sources, &transfer.source_count, a2a->mode.sources,
                      (struct xb_memory){a2a->memory, a2a->remote_read ? to : from});
        add_endpoints(transfer.destinations, &transfer.destination_count, a2a->mode.destinations,
                      (struct xb_memory){a2a->memory, to});
    }
    transfer.sub_executors = a2a->blocks * (a2a->blocks == XB_ALL_SUB_EXECUTORS ? 1 : peers);
    if (peers > 0)
        xb_add_transfer(builder, &transfer);
    return true;
}

/* Notes the missing pairs that no cell of a view marks, so that nobody takes them for measured. */
static void note_missing_pairs(const struct xb_test_builder *builder, const struct a2a *a2a)
{
    const struct xb_gpu_set *set = &builder->machine->gpus;
    struct xb_notes *notes = &builder->plan->notes;
    size_t view;
    const bool has_cells =
        !a2a->spray && xb_builder_find_view(builder->plan_builder, "pairs", &view);

    for (int from = 0; from < builder->gpus; from++) {
        for (int to = 0; to < builder->gpus; to++) {
            if (!has_cells && !a2a->needs_peer_access && !set->links[from][to].peer_access)
                xb_note(notes, "pairs of GPUs without peer access are left out");
            if (from != to && !is_wanted(builder, a2a, from, to))
                xb_note(notes,
                        "GPUs more than one hop apart are left out; A2A_DIRECT=0 includes them");
        }
    }
}

/*
 * Gives the round those of the entry's cells that are wanted. The cell of the slowest executor goes
 * when there is a ring of NICs, since that executor then need not be a GPU.
 */
static void add_cells(struct xb_test_builder *builder, const struct a2a *a2a, int round)
{
    for (size_t c = 0; c < a2a->cell_count; c++) {
        struct xb_cell cell = a2a->cells[c];

        cell.row = xb_round_name(builder, &a2a->rounds, round, cell.row);
        if ((a2a->slowest_only && cell.figure == XB_FIGURE_FASTEST_EXECUTOR) ||
            (a2a->queue_pairs > 0 && cell.figure == XB_FIGURE_SLOWEST_EXECUTOR))
            continue;
        /* An executor's rate would count a spray's bytes once, and not for each peer. */
        if (a2a->spray && cell.figure == XB_FIGURE_SLOWEST_EXECUTOR)
            cell.figure = XB_FIGURE_SLOWEST_SPRAY;
        if (a2a->spray && cell.figure == XB_FIGURE_FASTEST_EXECUTOR)
            cell.figure = XB_FIGURE_FASTEST_SPRAY;
        xb_add_test_cell(builder, &cell);
    }
}

static struct xb_cluster_device device_of(const struct xb_test_builder *builder,
                                          const struct a2a *a2a, int rank, int gpu)
{
    return (struct xb_cluster_device){
        .rank = rank,
        .nic = XB_GREATER(xb_rank_at(builder->machine, rank).gpu_nic[gpu], 0),
        .source = {a2a->memory, gpu},
        .destination = {a2a->memory, gpu},
        .label = xb_gpu_label(gpu)};
}

/* The ring stays within each rank, as the pairs do. Ranks may number their NICs differently. */
static void add_nic_ring(struct xb_test_builder *builder, const struct a2a *a2a)
{
    const struct xb_cluster ranks = {.rank_count = xb_ranks_present(builder->machine),
                                     .ring_queue_pairs = a2a->queue_pairs};

    for (int gpu = 0; gpu < builder->gpus; gpu++) {
        for (int rank = 0; rank < ranks.rank_count; rank++) {
            const struct xb_cluster_device from = device_of(builder, a2a, rank, gpu);
            const struct xb_cluster_device to =
                device_of(builder, a2a, rank, (gpu + 1) % builder->gpus);

            xb_add_nic_step(builder, &ranks, &from, &to, NULL);
        }
    }
}

static xb_status add_round(struct xb_test_builder *builder, const struct a2a *a2a, int round,
                           xb_error *error)
{
    const char *name = xb_round_name(builder, &a2a->rounds, round, TEST_NAME);

    add_cells(builder, a2a, round);
    for (int from = 0; from < builder->gpus; from++) {
        for (int to = 0; !a2a->spray && to < builder->gpus; to++)
            if (is_wanted(builder, a2a, from, to) && xb_round_of(&a2a->rounds, from, to) == round)
                add_pair(builder, a2a, from, to);
        if (a2a->spray && !add_spray(builder, a2a, from))
            return xb_commit_unavailable(
                builder, name,
                "spray over this many GPUs needs more than the 16 sources or "
                "destinations that a transfer can have",
                error);
    }
    if (builder->transfers.count == 0)
        return xb_commit_unavailable(builder, name,
                                     "no two GPUs have a direct link with peer access", error);
    if (a2a->queue_pairs > 0 && round == 0)
        add_nic_ring(builder, a2a);
    return xb_commit_test(builder, name, error);
}

xb_status xb_generate_a2a(struct xb_test_builder *builder, xb_error *error)
{
    struct a2a a2a = {.rounds = {&builder->machine->gpus, .count = 1},
                      .cells = builder->test_template.cells,
                      .cell_count = builder->test_template.cell_count};

    XB_TRY(read_inputs(builder, &a2a, error));
    XB_TRY(xb_refuse_size_sweep(builder, error));

    const int needed = a2a.local ? 1 : 2;
    const bool crosses_links = (a2a.remote_read ? a2a.mode.sources : a2a.mode.destinations) > 0;

    if (builder->gpus < needed)
        return xb_commit_too_few_gpus(builder, TEST_NAME, needed, error);
    builder->test_template.partial = true;
    builder->test_template.cell_count = 0;
    note_missing_pairs(builder, &a2a);
    if (!a2a.spray && !crosses_links)
        xb_note(&builder->plan->notes,
                "in this mode each GPU touches only its own memory, so no link is measured; "
                "USE_REMOTE_READ=%d crosses them",
                !a2a.remote_read);
    /* A spray needs all its peers at once, and TransferBench's tables have room for one test. */
    if (crosses_links && !a2a.spray && !xb_dialect_needs_peer_access(builder->plan))
        a2a.rounds = xb_peer_rounds_for(builder, a2a.direct);
    for (int round = 0; round < a2a.rounds.count; round++)
        XB_TRY(add_round(builder, &a2a, round, error));
    return XB_OK;
}
