#include "plan/plan.h"

#include <stdlib.h>

#include "base/array.h"
#include "plan/check/devices.h"
#include "plan/generators/sweep/sweep.h"

void xb_plan_destroy(xb_plan *plan)
{
    if (!plan)
        return;
    xb_arena_free(&plan->arena);
    xb_settings_destroy(plan->settings);
    xb_notes_free(&plan->notes);
    for (size_t s = 0; s < plan->test_settings_count; s++)
        xb_settings_destroy(plan->test_settings[s]);
    free(plan->test_settings);
    free(plan->views);
    free(plan->tests);
    free(plan);
}

static uint64_t step_from(const struct xb_settings *settings, uint64_t power)
{
    const uint64_t words = power / XB_WORD_BYTES / (uint64_t)settings->sampling_factor;

    return XB_GREATER(words, 1) * XB_WORD_BYTES;
}

/* How many sizes lie from `power` up to, but not including, twice that. */
static uint64_t count_from(const struct xb_settings *settings, uint64_t power)
{
    const uint64_t step = step_from(settings, power);

    return (power + step - 1) / step;
}

uint64_t xb_sweep_first(const struct xb_settings *settings)
{
    return UINT64_C(1) << settings->sweep_min_pow2;
}

uint64_t xb_sweep_next(const struct xb_settings *settings, uint64_t bytes)
{
    const uint64_t power = UINT64_C(1) << (63 - __builtin_clzll(bytes));
    const uint64_t next = bytes + step_from(settings, power);

    return XB_LESSER(next, 2 * power);
}

uint64_t xb_sweep_last(const struct xb_settings *settings)
{
    const uint64_t power = UINT64_C(1) << settings->sweep_max_pow2;

    return power + (count_from(settings, power) - 1) * step_from(settings, power);
}

uint64_t xb_sweep_count(const struct xb_settings *settings)
{
    uint64_t count = 0;

    for (int64_t pow2 = settings->sweep_min_pow2; pow2 <= settings->sweep_max_pow2; pow2++)
        count += count_from(settings, UINT64_C(1) << pow2);
    return count;
}

/* Returns the first size of a swept test, and sets *left_out to the number of sizes before it. */
static uint64_t first_size(const struct xb_test *test, uint64_t *left_out)
{
    uint64_t bytes = xb_sweep_first(test->settings);

    for (*left_out = 0; bytes < XB_LESSER(test->least_bytes, test->sweep_bytes); ++*left_out)
        bytes = xb_sweep_next(test->settings, bytes);
    return bytes;
}

uint64_t xb_size_count(const struct xb_test *test)
{
    uint64_t left_out;

    if (!xb_is_swept(test))
        return 1;
    first_size(test, &left_out);
    return xb_sweep_count(test->settings) - left_out;
}

uint64_t xb_plan_count(const struct xb_plan *plan)
{
    uint64_t total = 0;

    for (size_t t = 0; t < plan->test_count; t++) {
        const struct xb_test *test = &plan->tests[t];
        const uint64_t count = test->lazy ? test->lazy->count : xb_size_count(test);

        if (count == 0 || __builtin_add_overflow(total, count, &total))
            return 0;
    }
    return total;
}

uint64_t xb_plan_gpus_without_access(const struct xb_plan *plan, const struct xb_gpu_set *gpus,
                                     bool concurrent)
{
    uint64_t lacking = 0;

    for (const struct xb_test *test = plan->tests; test < plan->tests + plan->test_count; test++) {
        if (test->is_shared || (test->transfer_count > 1) != concurrent)
            continue;
        for (size_t t = 0; t < test->transfer_count; t++) {
            const struct xb_transfer *transfer = &test->transfers[t];
            const struct xb_memory from = transfer->sources[0];
            const struct xb_memory to = transfer->destinations[0];

            if (transfer->source_count == 1 && transfer->destination_count == 1 &&
                xb_memory_on_gpu(from.kind) && xb_memory_on_gpu(to.kind) &&
                from.index != to.index && XB_GREATER(from.index, to.index) < gpus->count &&
                !gpus->links[from.index][to.index].peer_access)
                lacking |= UINT64_C(1) << from.index | UINT64_C(1) << to.index;
        }
    }
    return lacking;
}

struct xb_cursor {
    const struct xb_plan *plan;
    size_t next;                /* the stored test to yield from */
    uint64_t swept_bytes;       /* the size that this test was last yielded with, or 0 */
    struct xb_sweep_walk *walk; /* the walk through that test's lazy series, or NULL */
    uint64_t walked;
    uint64_t most_walked;
    uint64_t busy_gpus;
    struct xb_notes *endings; /* may be NULL */
    struct xb_test test;
    struct xb_transfer *transfers;
    size_t transfer_capacity;
    struct xb_cell *cells;
    size_t cell_capacity;
};

struct xb_cursor *xb_cursor_open(const struct xb_plan *plan)
{
    struct xb_cursor *cursor = malloc(sizeof *cursor);

    if (cursor)
        *cursor = (struct xb_cursor){.plan = plan, .most_walked = UINT64_MAX};
    return cursor;
}

void xb_cursor_limit(struct xb_cursor *cursor, uint64_t most)
{
    cursor->most_walked = most;
}

void xb_cursor_add_busy_gpus(struct xb_cursor *cursor, uint64_t gpus)
{
    cursor->busy_gpus |= gpus;
}

void xb_cursor_note_endings(struct xb_cursor *cursor, struct xb_notes *notes)
{
    cursor->endings = notes;
}

static uint64_t next_size(const struct xb_test *stored, uint64_t previous)
{
    if (!xb_is_swept(stored))
        return xb_largest_size(stored);
    return previous == 0 ? first_size(stored, &(uint64_t){0})
                         : xb_sweep_next(stored->settings, previous);
}

static void yield_transfer(struct xb_cursor *cursor, const struct xb_test *stored,
                           struct xb_transfer transfer, uint64_t bytes)
{
    struct xb_test *test = &cursor->test;

    if (transfer.cell) {
        struct xb_cell *cell = &cursor->cells[test->cell_count++];

        *cell = *transfer.cell;
        cell->transfer = transfer.left_out ? XB_WHOLE_TEST : (int)test->transfer_count;
        cell->left_out = transfer.left_out;
        transfer.cell = NULL;
    }
    if (transfer.bytes == 0) {
        transfer.bytes = bytes;
        transfer.reserve_bytes = stored->sweep_bytes;
        xb_fit_size(&transfer);
    }
    if (!transfer.left_out) {
        cursor->transfers[test->transfer_count++] = transfer;
        return;
    }
    if (test->left_out++ == 0)
        test->left_out_reason = transfer.left_out;
    test->left_out_limit |= xb_has_limit(transfer.expect);
}

/* Whether the test is of pairs of GPUs that share none, and some pair has no busy GPU. */
static bool can_do_without_busy_gpus(const struct xb_cursor *cursor, const struct xb_test *test)
{
    uint64_t used = 0;
    bool has_free_pair = false;

    for (size_t t = 0; cursor->busy_gpus && t < test->transfer_count; t++) {
        const uint64_t pair = xb_gpus_of_transfer(&test->transfers[t]);

        if (__builtin_popcountll(pair) != 2 || pair & used)
            return false;
        used |= pair;
        has_free_pair |= !(pair & cursor->busy_gpus);
    }
    return has_free_pair && !xb_test_has_limits(test);
}

static xb_status yield_stored(struct xb_cursor *cursor, const struct xb_test *stored,
                              xb_error *error)
{
    const uint64_t bytes = next_size(stored, cursor->swept_bytes);
    const uint64_t avoided = can_do_without_busy_gpus(cursor, stored) ? cursor->busy_gpus : 0;
    struct xb_test *test = &cursor->test;

    if (!XB_RESERVE(cursor->transfers, cursor->transfer_capacity, stored->transfer_count) ||
        !XB_RESERVE(cursor->cells, cursor->cell_capacity,
                    stored->transfer_count + stored->cell_count))
        return XB_OUT_OF_MEMORY(error);
    *test = *stored;
    test->transfers = cursor->transfers;
    test->cells = cursor->cells;
    test->transfer_count = test->cell_count = 0;
    for (size_t t = 0; t < stored->transfer_count; t++) {
        struct xb_transfer transfer = stored->transfers[t];

        if (avoided && xb_gpus_of_transfer(&transfer) & avoided)
            transfer.left_out = "a GPU is busy, or has too little free memory";
        yield_transfer(cursor, stored, transfer, bytes);
    }
    for (size_t c = 0; c < stored->cell_count; c++) {
        cursor->cells[test->cell_count] = stored->cells[c];
        cursor->cells[test->cell_count++].transfer = XB_WHOLE_TEST;
    }
    /* A cell's label may name the thread count that was asked for, so the cell needs a note. */
    for (size_t c = 0; c < test->cell_count && test->has_fewer_threads; c++)
        if (!cursor->cells[c].note)
            cursor->cells[c].note = "A CPU quota allowed fewer threads than were asked for";
    if (cursor->swept_bytes > 0)
        test->echo = NULL;
    cursor->swept_bytes = bytes;
    if (bytes == xb_largest_size(stored)) {
        cursor->next++;
        cursor->swept_bytes = 0;
    }
    return XB_OK;
}

static xb_status yield_lazy(struct xb_cursor *cursor, const struct xb_test *stored, bool *ended,
                            xb_error *error)
{
    if (!cursor->walk)
        cursor->walk = xb_sweep_walk_open(stored->lazy->spec);
    if (!cursor->walk)
        return XB_OUT_OF_MEMORY(error);
    cursor->test = *stored;
    cursor->test.lazy = NULL;
    cursor->test.cell_count = 0;
    if (cursor->walked++ < cursor->most_walked) {
        const char *ending = xb_sweep_walk_advance(cursor->walk);

        if (!ending)
            return xb_sweep_walk_test(cursor->walk, &cursor->test, error);
        if (cursor->endings)
            xb_note(cursor->endings, "%s", ending);
    }
    xb_sweep_walk_close(cursor->walk);
    cursor->walk = NULL;
    cursor->walked = 0;
    cursor->next++;
    *ended = true;
    return XB_OK;
}

xb_status xb_cursor_next(struct xb_cursor *cursor, const struct xb_test **test, xb_error *error)
{
    *test = NULL;
    while (!*test && cursor->next < cursor->plan->test_count) {
        const struct xb_test *stored = &cursor->plan->tests[cursor->next];
        bool ended = false;

        XB_TRY(stored->lazy ? yield_lazy(cursor, stored, &ended, error)
                            : yield_stored(cursor, stored, error));
        *test = ended ? NULL : &cursor->test;
    }
    return XB_OK;
}

void xb_cursor_close(struct xb_cursor *cursor)
{
    if (!cursor)
        return;
    if (cursor->walk)
        xb_sweep_walk_close(cursor->walk);
    free(cursor->transfers);
    free(cursor->cells);
    free(cursor);
}
