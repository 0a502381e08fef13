#include "engine/ranks/merge.h"

#include <stdlib.h>
#include <string.h>

#include "result/schema.h"

/* Merges the ranks' notes, so that each is shown once, under the first rank that has it. */
struct note_merger {
    const struct xb_machine *machine;
    struct xb_notes seen; /* as the ranks gave them */
    struct xb_notes *shown;
};

static void merge_rank_notes(struct note_merger *merger, int rank, const struct xb_notes *notes)
{
    for (size_t n = 0; n < notes->count; n++) {
        const size_t known = merger->seen.count;

        xb_note(&merger->seen, "%s", notes->items[n]);
        if (merger->seen.count > known && rank > 0)
            xb_note(merger->shown, "rank %d (%s): %s", rank, merger->machine->ranks[rank].host,
                    notes->items[n]);
        else if (merger->seen.count > known)
            xb_note(merger->shown, "%s", notes->items[n]);
    }
}

/* Marks a part's transfers, executors, GPUs and failure with the rank that they come from. */
static void set_rank(struct xb_result *result, struct xb_test_result *part, int rank,
                     bool is_shared)
{
    struct xb_gpu_state_record *gpu_states = (struct xb_gpu_state_record *)part->gpu_states;

    for (size_t t = 0; !is_shared && t < part->transfer_count; t++)
        part->transfers[t].transfer.ranks = xb_ranks_all(rank);
    for (size_t e = 0; e < part->executor_count; e++)
        part->executors[e].rank = rank;
    for (size_t s = 0; s < part->gpu_state_count; s++)
        gpu_states[s].rank = rank;
    if (part->outcome == XB_OUTCOME_FAILED && !part->reason_names_rank)
        part->reason = xb_arena_printf(&result->arena, "rank %d (%s): %s", rank,
                                       result->machine->ranks[rank].host, part->reason);
}

/* The result takes over the test's notes. */
static bool append(struct xb_result *result, struct xb_test_result *test)
{
    if (!xb_result_append_test(result, test))
        return false;
    test->notes = (struct xb_notes){0};
    return true;
}

static bool append_separately(struct xb_result *result, struct xb_test_result *part, int rank)
{
    struct xb_cell *cells = (struct xb_cell *)part->cells;

    part->name = xb_arena_printf(&result->arena, "R%d: %s", rank, part->name);
    part->echo = rank == 0 ? part->echo : NULL;
    for (size_t c = 0; c < part->cell_count; c++)
        cells[c].row = xb_arena_printf(&result->arena, "R%d %s", rank, cells[c].row);
    return append(result, part);
}

static uint32_t fewest_passes(const struct xb_test_result *part)
{
    uint32_t fewest = UINT32_MAX;

    for (size_t t = 0; t < part->transfer_count; t++)
        fewest = XB_LESSER(fewest, part->transfers[t].passes);
    return fewest;
}

/* Each rank saturates by itself. One that repeats its work more would run on while others idle. */
static bool saturate_alike(const struct xb_test_result *a, const struct xb_test_result *b)
{
    return a->outcome != XB_OUTCOME_OK || b->outcome != XB_OUTCOME_OK ||
           (fewest_passes(a) == fewest_passes(b) && a->link_split == b->link_split);
}

/* A view's figure or a limit of a whole test would change its meaning if ranks were added up. */
static bool are_alike(const struct xb_test_result *parts, int count)
{
    for (const struct xb_test_result *part = parts; part < parts + count; part++)
        if (!part->name || strcmp(part->name, parts->name) != 0 || part->cell_count > 0 ||
            part->probe_count > 0 || xb_has_limit(part->expect_total) ||
            !saturate_alike(part, parts) ||
            (part->outcome == XB_OUTCOME_SKIPPED) != (parts->outcome == XB_OUTCOME_SKIPPED))
            return false;
    return true;
}

static int by_number(const void *left, const void *right)
{
    const uint32_t a = ((const struct xb_transfer_result *)left)->transfer.number;
    const uint32_t b = ((const struct xb_transfer_result *)right)->transfer.number;

    return (a > b) - (a < b);
}

static struct xb_transfer_result *row_like(const struct xb_test_result *whole,
                                           const struct xb_transfer_result *row)
{
    return bsearch(row, whole->transfers, whole->transfer_count, sizeof *row, by_number);
}

/* The rank that executes a transfer times it, but the ranks that own its destinations check it. */
static void add_verdicts(struct xb_test_result *whole, const struct xb_test_result *part)
{
    for (size_t t = 0; t < part->transfer_count; t++) {
        const struct xb_transfer_result *remote = &part->transfers[t];
        struct xb_transfer_result *row =
            remote->transfer.remote_executor ? row_like(whole, remote) : NULL;

        if (row)
            row->at_fault |= remote->at_fault;
        if (row && remote->verdict > row->verdict) {
            row->verdict = remote->verdict;
            row->mismatch = remote->mismatch;
        }
    }
}

static void add_cells(struct xb_test_result *whole, struct xb_cell *cells,
                      const struct xb_test_result *part, int rank)
{
    for (size_t c = 0; c < part->cell_count; c++) {
        struct xb_cell cell = part->cells[c];
        const bool is_of_transfer = cell.transfer != XB_WHOLE_TEST;

        if (is_of_transfer ? part->transfers[cell.transfer].transfer.remote_executor
                           : rank > 0 && !cell.left_out)
            continue;
        if (is_of_transfer)
            cell.transfer =
                (int)(row_like(whole, &part->transfers[cell.transfer]) - whole->transfers);
        cells[whole->cell_count++] = cell;
    }
}

/*
 * Each rank times an iteration by its own clock, from a start that all agreed on. The merged test
 * takes the slowest of those times.
 */
static bool add_up(struct xb_result *result, const struct xb_test_result *parts, int count,
                   bool of_wall, struct xb_measure *whole)
{
    const struct xb_measure *fewest = NULL;
    struct xb_series series = {0};
    bool kept = true;

    *whole = (struct xb_measure){0};
    for (const struct xb_test_result *part = parts; part < parts + count; part++) {
        const struct xb_measure *measure = of_wall ? &part->aggregate : &part->combined;

        whole->bytes += measure->bytes;
        if (part->executor_count > 0 && (!fewest || measure->sample_count < fewest->sample_count))
            fewest = measure;
    }
    for (size_t s = 0; fewest && s < fewest->sample_count; s++) {
        double slowest_ns = 0;

        for (const struct xb_test_result *part = parts; part < parts + count; part++)
            if (part->executor_count > 0)
                slowest_ns =
                    fmax(slowest_ns, (of_wall ? &part->aggregate : &part->combined)->samples_ns[s]);
        kept = kept && xb_series_add(&series, slowest_ns);
    }
    kept = kept && xb_measure_set(whole, &series, &result->arena);
    xb_series_free(&series);
    if (fewest && whole->sample_count > 0) {
        whole->sample_stride = fewest->sample_stride;
        whole->ns.count = fewest->ns.count;
        whole->gb_per_s.count = whole->bytes > 0 ? fewest->ns.count : 0;
    }
    return kept;
}

static void add_rows(struct xb_test_result *whole, struct xb_gpu_state_record *gpu_states,
                     const struct xb_test_result *part, bool is_shared)
{
    for (size_t t = 0; t < part->transfer_count; t++) {
        struct xb_transfer_result *row = &part->transfers[t];

        if (!is_shared)
            row->transfer.number = (uint32_t)whole->transfer_count;
        if (!row->transfer.remote_executor)
            whole->transfers[whole->transfer_count++] = *row;
    }
    for (size_t e = 0; e < part->executor_count; e++)
        whole->executors[whole->executor_count++] = part->executors[e];
    for (size_t s = 0; s < part->gpu_state_count; s++)
        gpu_states[whole->gpu_state_count++] = part->gpu_states[s];
    if (part->outcome == XB_OUTCOME_FAILED && whole->outcome != XB_OUTCOME_FAILED) {
        whole->outcome = part->outcome;
        whole->error = part->error;
        whole->lack = part->lack;
        whole->reason = part->reason;
    }
}

static bool append_together(struct xb_result *result, const struct xb_test_result *parts, int count,
                            bool is_shared)
{
    struct xb_arena *arena = &result->arena;
    struct xb_test_result whole = *parts;
    struct note_merger merger = {.machine = result->machine, .shown = &whole.notes};

    for (const struct xb_test_result *part = parts + 1; part < parts + count; part++) {
        whole.transfer_count += part->transfer_count;
        whole.executor_count += part->executor_count;
        whole.gpu_state_count += part->gpu_state_count;
        whole.cell_count += part->cell_count;
    }

    struct xb_gpu_state_record *gpu_states =
        xb_arena_alloc(arena, whole.gpu_state_count, sizeof *gpu_states);
    struct xb_cell *cells = xb_arena_alloc(arena, whole.cell_count, sizeof *cells);

    whole.transfers = xb_arena_alloc(arena, whole.transfer_count, sizeof *whole.transfers);
    whole.executors = xb_arena_alloc(arena, whole.executor_count, sizeof *whole.executors);
    if (arena->failed)
        return false;
    whole.gpu_states = gpu_states;
    whole.cells = cells;
    whole.notes = (struct xb_notes){0};
    whole.transfer_count = whole.executor_count = whole.gpu_state_count = whole.cell_count = 0;
    whole.overlap = whole.start_skew_ns = NAN;
    for (int rank = 0; rank < count; rank++)
        add_rows(&whole, gpu_states, &parts[rank], is_shared);
    qsort(whole.transfers, whole.transfer_count, sizeof *whole.transfers, by_number);
    for (int rank = 0; rank < count; rank++) {
        add_verdicts(&whole, &parts[rank]);
        add_cells(&whole, cells, &parts[rank], rank);
        merge_rank_notes(&merger, rank, &parts[rank].notes);
    }

    const bool done = add_up(result, parts, count, true, &whole.aggregate) &&
                      add_up(result, parts, count, false, &whole.combined) &&
                      append(result, &whole);

    xb_notes_free(&merger.seen);
    xb_notes_free(&whole.notes);
    return done;
}

static bool merge(struct xb_result *result, struct xb_test_result *parts, int count, bool is_shared,
                  bool may_add_up)
{
    bool done = !result->arena.failed;

    for (int rank = 0; done && rank < count; rank++)
        set_rank(result, &parts[rank], rank, is_shared);
    if (done && (is_shared || (may_add_up && are_alike(parts, count))))
        done = append_together(result, parts, count, is_shared);
    else
        for (int rank = 0; done && rank < count; rank++)
            done = !parts[rank].name || append_separately(result, &parts[rank], rank);
    for (int rank = 0; rank < count; rank++)
        xb_notes_free(&parts[rank].notes);
    return done && !result->arena.failed;
}

bool xb_merge_parts(struct xb_result *result, struct xb_test_result *parts, int count,
                    bool is_shared)
{
    return merge(result, parts, count, is_shared, true);
}

struct gathering {
    struct xb_result *result;
    struct xb_test_result *parts;
};

static bool take_part(void *context, int rank, const char *bytes, size_t length)
{
    const struct gathering *gathering = context;

    return gathering->parts &&
           (length == 0 || xb_unpack(bytes, length, xb_test_fields, &gathering->parts[rank],
                                     &gathering->result->arena));
}

xb_status xb_merge_test(struct xb_comm *comm, struct xb_result *result, bool has_row,
                        bool is_shared, xb_error *error)
{
    const int size = comm->facts.size;
    const bool is_root = comm->facts.rank == 0;
    struct gathering gathering = {result,
                                  is_root ? calloc((size_t)size, sizeof *gathering.parts) : NULL};
    struct xb_text own = {0};

    if (has_row)
        xb_pack(&own, xb_test_fields, &result->tests[result->test_count - 1]);

    xb_status status = xb_comm_gather(comm, &own, take_part, &gathering, error);

    xb_text_free(&own);
    if (is_root && has_row)
        xb_notes_free(&result->tests[--result->test_count].notes);
    if (gathering.parts && status == XB_OK &&
        !merge(result, gathering.parts, size, is_shared, !comm->is_soak))
        status = XB_OUT_OF_MEMORY(error);
    for (int rank = 0; gathering.parts && rank < size; rank++)
        xb_notes_free(&gathering.parts[rank].notes);
    free(gathering.parts);
    return status;
}

/* The table of a struct xb_notes that is sent by itself. */
static const struct xb_schema_field notes_fields[] = {{.type = XB_SCHEMA_NOTES}, {0}};

static bool take_notes(void *context, int rank, const char *bytes, size_t length)
{
    struct xb_arena arena = {0};
    struct xb_notes notes = {0};
    const bool taken = xb_unpack(bytes, length, notes_fields, &notes, &arena);

    merge_rank_notes(context, rank, &notes);
    xb_notes_free(&notes);
    xb_arena_free(&arena);
    return taken;
}

xb_status xb_merge_notes(struct xb_comm *comm, struct xb_result *result, xb_error *error)
{
    struct note_merger merger = {.machine = result->machine, .shown = &result->notes};
    struct xb_text own = {0};

    xb_pack(&own, notes_fields, &result->notes);

    const xb_status status = xb_comm_gather(comm, &own, take_notes, &merger, error);

    xb_text_free(&own);
    xb_notes_free(&merger.seen);
    return xb_comm_ends_run(comm) ? status : XB_OK;
}
