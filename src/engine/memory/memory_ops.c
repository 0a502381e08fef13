#include "engine/memory/memory_ops.h"

#include <stdlib.h>

#include "engine/executors/cpu/pattern.h"

enum { PIECE_WORDS = 4 << 20 };

const struct xb_memory_ops *xb_memory_ops(enum xb_memory_kind kind)
{
    extern const struct xb_memory_ops xb_gpu_memory_ops, xb_storage_memory_ops;

    switch (xb_memory_class(kind)->device) {
    case XB_DEVICE_NODE:
        return &xb_host_memory_ops;
    case XB_DEVICE_GPU:
        return &xb_gpu_memory_ops;
    case XB_DEVICE_STORAGE:
        return &xb_storage_memory_ops;
    case XB_DEVICE_NIC:
    case XB_DEVICE_RANK:
        break;
    }
    return NULL;
}

static xb_status stage_piece(struct xb_buffer_view piece, uint32_t *staging,
                             const struct xb_pattern *pattern, struct xb_pattern_match *total,
                             xb_error *error)
{
    const int node = xb_machine_node_of(piece.machine, piece.memory);
    const struct xb_memory_ops *ops = xb_memory_ops(piece.memory.kind);
    const struct xb_words words = {staging, piece.first, piece.count};

    if (xb_is_cancelled(piece.cancel))
        return XB_FAIL(error, XB_ERROR_INTERRUPTED, "interrupted");
    if (!total) {
        xb_cpu_write_pattern(piece.machine, node, pattern, words);
        return ops->write_words(piece, staging, error);
    }
    XB_TRY(ops->read_words(piece, staging, error));

    const struct xb_pattern_match part =
        xb_cpu_compare_pattern(piece.machine, node, pattern, words);

    if (total->wrong_words == 0)
        total->first_wrong = part.first_wrong;
    total->wrong_words += part.wrong_words;
    total->checksum += part.checksum;
    return XB_OK;
}

xb_status xb_stage_through_host(struct xb_buffer_view view, const struct xb_pattern *pattern,
                                struct xb_pattern_match *total, xb_error *error)
{
    const uint64_t end = view.first + view.count;
    uint32_t *staging = aligned_alloc(XB_IO_ALIGNMENT, (size_t)PIECE_WORDS * XB_WORD_BYTES);
    xb_status status = staging ? XB_OK : XB_OUT_OF_MEMORY(error);

    for (; view.first < end && status == XB_OK; view.first += PIECE_WORDS) {
        view.count = XB_LESSER(end - view.first, PIECE_WORDS);
        status = stage_piece(view, staging, pattern, total, error);
    }
    free(staging);
    return status;
}
