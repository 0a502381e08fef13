#include "engine/ops/user_data.h"

#include <stdlib.h>
#include <string.h>

#include "machine/storage/storage.h"

static struct timespec change_time(const struct xb_file_region *file)
{
    struct stat status = {0};

    fstat(file->descriptor, &status);
    return status.st_ctim;
}

/* Nothing shows whether a device's data has changed, as it does all the time if it is mounted. */
static bool can_compare(const struct xb_file_region *file)
{
    return file->storage->kind != XB_STORAGE_BLOCK_DEVICE;
}

struct xb_user_data xb_user_data_open(const struct xb_op_context *op)
{
    const struct xb_region *source = &op->job->sources[0];

    if (op->settings->verify != XB_VERIFY_OFF)
        xb_note(op->notes, "%s (%s) is only read, so its data is not known and is not verified%s",
                xb_memory_name(source->memory).text, source->file->storage->path,
                can_compare(source->file) ? ", apart from a comparison with a second read" : "");
    return (struct xb_user_data){change_time(source->file)};
}

xb_status xb_user_data_check(const struct xb_op_context *op, const struct xb_user_data *before,
                             xb_error *error)
{
    const struct xb_region *source = &op->job->sources[0];
    const struct xb_file_region *file = source->file;

    *op->verdict = XB_NOT_CHECKED;
    if (!can_compare(file))
        return XB_OK;
    XB_TRY(xb_op_damage(op, 1, error));
    XB_TRY(xb_op_verify_copy(op, error));

    const struct timespec changed = change_time(file);

    if (changed.tv_sec != before->changed.tv_sec || changed.tv_nsec != before->changed.tv_nsec) {
        *op->verdict = XB_NOT_CHECKED;
        xb_note(op->notes, "another process changed %s during the test",
                xb_memory_name(source->memory).text);
    }
    if (xb_storage_flush(file->storage, file->descriptor, xb_op_call_limit(op), error) != XB_OK)
        return xb_storage_error_context(op->machine, source->memory.index, error);
    return XB_OK;
}

#define MOST_BLANK_FRACTION 0.01
enum { BLOCK_WORDS = XB_IO_ALIGNMENT / XB_WORD_BYTES, PIECE_WORDS = 1024 * BLOCK_WORDS };

static uint64_t words_of_blank_blocks(const uint32_t *words, uint64_t count)
{
    static const uint32_t zeros[BLOCK_WORDS];
    uint64_t blank = 0;

    for (uint64_t first = 0; first < count; first += BLOCK_WORDS) {
        const uint64_t length = XB_LESSER(count - first, BLOCK_WORDS);

        blank += memcmp(words + first, zeros, length * XB_WORD_BYTES) == 0 ? length : 0;
    }
    return blank;
}

static xb_status find_blank_fraction(const struct xb_op_context *op, double *fraction,
                                     xb_error *error)
{
    const uint64_t end = op->job->bytes / XB_WORD_BYTES;
    uint32_t *words = calloc(PIECE_WORDS, sizeof *words);
    xb_status status = words ? XB_OK : XB_OUT_OF_MEMORY(error);
    uint64_t blank = 0;

    for (uint64_t first = 0; first < end && status == XB_OK; first += PIECE_WORDS) {
        const uint64_t count = XB_LESSER(end - first, PIECE_WORDS);

        status = xb_op_read_words(op, 1, first, count, words, error);
        blank += words_of_blank_blocks(words, count);
    }
    free(words);
    *fraction = (double)blank / (double)end;
    return status;
}

xb_status xb_mark_blank_reads(const struct xb_op_context *ops, struct xb_test_result *test,
                              struct xb_arena *arena, xb_error *error)
{
    for (size_t t = 0; t < test->transfer_count; t++) {
        struct xb_transfer_result *row = &test->transfers[t];
        double fraction = 0;

        if (row->storage && xb_reads_user_data(ops[t].job) &&
            row->storage->storage.kind == XB_STORAGE_BLOCK_DEVICE)
            XB_TRY(find_blank_fraction(&ops[t], &fraction, error));
        if (fraction <= MOST_BLANK_FRACTION)
            continue;

        struct xb_storage_result *facts = xb_arena_copy(arena, row->storage, 1, sizeof *facts);

        if (!facts)
            return XB_OUT_OF_MEMORY(error);
        facts->is_blank = true;
        row->storage = facts;
        row->cache = XB_CACHED;
        xb_note(
            &test->notes,
            "%.0f%% of the blocks read from %s were blank, and a drive answers for those without "
            "reading; name a folder, or a device that is full of data",
            100 * fraction, facts->storage.path);
    }
    return XB_OK;
}
