#include "analysis/health/storage_work.h"

#include <inttypes.h>
#include <string.h>

#include "base/number.h"

/* The data path is none of these, because another one is a fault to show. */
static const char *const keys[] = {"medium", "request_bytes", "queue_depth", "io_order",
                                   "storage_timed_sync"};

struct work {
    char values[XB_COUNT(keys)][32];
};

/* After a search, this is the depth that was asked for, since the one that ran varies. */
static void print_depth(char *text, size_t size, const struct xb_result *result,
                        const struct xb_test_result *test, const struct xb_transfer_result *row)
{
    const int64_t own = row->transfer.options.stream.io.queue_depth;

    if (test->probe_count == 0)
        xb_format(text, size, "%" PRId64, row->storage->io.queue_depth);
    else if (own > 0)
        xb_format(text, size, "%" PRId64, own);
    else
        xb_format(
            text, size, "%s",
            xb_recorded_value(result->settings, result->setting_count, "queue_depth", "auto"));
}

static struct work work_of(const struct xb_result *result, const struct xb_test_result *test,
                           const struct xb_transfer_result *row)
{
    const struct xb_storage_result *found = row->storage;
    const size_t size = sizeof(struct work) / XB_COUNT(keys);
    struct work work;

    xb_format(work.values[0], size, "%s", xb_medium_names[found->storage.medium]);
    xb_format(work.values[1], size, "%s", xb_size_token((uint64_t)found->io.request_bytes).text);
    print_depth(work.values[2], size, result, test, row);
    xb_format(work.values[3], size, "%s", xb_io_order_names[found->io.order]);
    xb_format(work.values[4], size, "%s", found->flush_is_timed ? "on" : "off");
    return work;
}

void xb_print_storage_work(struct xb_text *text, const struct xb_result *result,
                           const struct xb_test_result *test)
{
    for (size_t t = 0; t < test->transfer_count; t++) {
        if (!test->transfers[t].storage)
            continue;

        const struct work work = work_of(result, test, &test->transfers[t]);

        for (size_t k = 0; k < XB_COUNT(keys); k++)
            xb_text_printf(text, "\n%s %s", keys[k], work.values[k]);
    }
}

/* Also sets *work to that transfer's. */
static const struct xb_transfer_result *first_storage_transfer(const struct xb_result *result,
                                                               struct work *work)
{
    for (size_t t = 0; t < result->test_count; t++) {
        const struct xb_test_result *test = &result->tests[t];

        for (size_t r = 0; r < test->transfer_count; r++) {
            if (test->transfers[r].storage) {
                *work = work_of(result, test, &test->transfers[r]);
                return &test->transfers[r];
            }
        }
    }
    return NULL;
}

const char *xb_storage_difference(const struct xb_result *baseline, const struct xb_result *result,
                                  struct xb_arena *arena)
{
    struct work before;
    struct work after;
    const struct xb_transfer_result *old = first_storage_transfer(baseline, &before);
    const struct xb_transfer_result *new = first_storage_transfer(result, &after);

    if (!old || !new || old->transfer.bytes != new->transfer.bytes ||
        xb_writes_storage(&old->transfer) != xb_writes_storage(&new->transfer))
        return NULL;
    if (old->storage->is_blank || new->storage->is_blank)
        return old->storage->is_blank ? "it read blank blocks" : "this run read blank blocks";
    for (size_t k = 0; k < XB_COUNT(keys); k++)
        if (strcmp(before.values[k], after.values[k]) != 0)
            return xb_arena_printf(arena, "its first storage transfer has %s %s, and this run's %s",
                                   keys[k], before.values[k], after.values[k]);
    return NULL;
}
