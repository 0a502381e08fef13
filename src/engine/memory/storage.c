/* A region of a file or a block device. CPUs fill and check it, and the page cache keeps none. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "engine/memory/memory_ops.h"
#include "machine/storage/storage.h"

/* Requests `bytes`, of which the first `needed` must arrive: a user's file may end in mid-block. */
static xb_status read_blocks(int descriptor, uint64_t offset, char *to, size_t bytes, size_t needed,
                             xb_error *error)
{
    for (size_t done = 0; done < needed;) {
        const ssize_t count = pread(descriptor, to + done, bytes - done, (off_t)(offset + done));

        if (count == 0 || (count < 0 && errno != EINTR))
            return XB_FAIL(error, XB_ERROR_SYSTEM, "cannot read at byte %" PRIu64 ": %s",
                           offset + done, count == 0 ? "the file ends there" : strerror(errno));
        done += count > 0 ? (size_t)count : 0;
    }
    return XB_OK;
}

static xb_status write_blocks(int descriptor, uint64_t offset, const char *from, size_t bytes,
                              xb_error *error)
{
    for (size_t done = 0; done < bytes;) {
        const ssize_t count = pwrite(descriptor, from + done, bytes - done, (off_t)(offset + done));

        if (count == 0 || (count < 0 && errno != EINTR))
            return XB_FAIL(error, XB_ERROR_SYSTEM, "cannot write at byte %" PRIu64 ": %s",
                           offset + done, strerror(count == 0 ? ENOSPC : errno));
        done += count > 0 ? (size_t)count : 0;
    }
    return XB_OK;
}

/* Moves part of one block through an aligned copy of the block. */
static xb_status move_part(int descriptor, uint64_t offset, char *data, size_t bytes, bool writes,
                           xb_error *error)
{
    _Alignas(XB_IO_ALIGNMENT) char block[XB_IO_ALIGNMENT] = "";
    const size_t lead = offset % sizeof block;

    XB_TRY(read_blocks(descriptor, offset - lead, block, sizeof block, lead + bytes, error));
    if (!writes) {
        memcpy(data, block + lead, bytes);
        return XB_OK;
    }
    memcpy(block + lead, data, bytes);
    return write_blocks(descriptor, offset - lead, block, sizeof block, error);
}

static xb_status move(struct xb_buffer_view view, char *data, bool writes, xb_error *error)
{
    const int descriptor = view.file->descriptor;
    uint64_t offset = view.file->offset + view.first * XB_WORD_BYTES;

    for (size_t left = view.count * XB_WORD_BYTES; left > 0;) {
        size_t bytes = left / XB_IO_ALIGNMENT * XB_IO_ALIGNMENT;
        xb_status status;

        if (bytes == 0 || (offset | (uintptr_t)data) % XB_IO_ALIGNMENT != 0) {
            bytes = XB_LESSER(left, XB_IO_ALIGNMENT - offset % XB_IO_ALIGNMENT);
            status = move_part(descriptor, offset, data, bytes, writes, error);
        } else if (writes) {
            status = write_blocks(descriptor, offset, data, bytes, error);
        } else {
            status = read_blocks(descriptor, offset, data, bytes, bytes, error);
        }
        if (status != XB_OK)
            return xb_storage_error_context(view.machine, view.memory.index, error);
        offset += bytes;
        data += bytes;
        left -= bytes;
    }
    return XB_OK;
}

static xb_status read_words(struct xb_buffer_view view, uint32_t *to, xb_error *error)
{
    return move(view, (char *)to, false, error);
}

static xb_status write_words(struct xb_buffer_view view, const uint32_t *from, xb_error *error)
{
    return move(view, (char *)from, true, error);
}

static xb_status flush(struct xb_buffer_view view, xb_error *error)
{
    if (xb_storage_flush(view.file->storage, view.file->descriptor, error) != XB_OK)
        return xb_storage_error_context(view.machine, view.memory.index, error);
    return XB_OK;
}

static xb_status write_pattern(struct xb_buffer_view view, const struct xb_pattern *pattern,
                               xb_error *error)
{
    XB_TRY(xb_stage_through_host(view, pattern, NULL, error));
    return flush(view, error);
}

/* Without direct I/O, the first flush makes the reads reach the drive, and the second the next. */
static xb_status compare_pattern(struct xb_buffer_view view, const struct xb_pattern *pattern,
                                 struct xb_pattern_match *match, xb_error *error)
{
    XB_TRY(flush(view, error));
    XB_TRY(xb_stage_through_host(view, pattern, match, error));
    return flush(view, error);
}

const struct xb_memory_ops xb_storage_memory_ops = {
    .write_pattern = write_pattern,
    .compare_pattern = compare_pattern,
    .read_words = read_words,
    .write_words = write_words,
};
