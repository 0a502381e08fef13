#include "plugins/gpu/runner/pace.h"

/* Brief enough to look steady to other transfers, and long beside a call's few microseconds. */
static const double CHUNK_NS = 50000;

/* Pieces start on a multiple of the unit, and are large beside it, so they are nearly equal. */
enum { UNIT_BYTES = 256, SMALLEST_PIECE_BYTES = 4096 };

/* HIP may make a copy with a kernel only because it is small. */
static bool changes_copier(const struct xb_queue *queue, enum xb_copy_call call, uint64_t chunks)
{
    const struct xb_job *job = queue->jobs[0];
    const uint64_t part_bytes = job->bytes / job->sub_executors;
    const uint64_t piece_bytes = part_bytes / chunks - UNIT_BYTES;

    for (uint32_t d = 0; d < job->destination_count; d++) {
        const enum xb_copy_route route =
            xb_copy_route_of(&queue->backend->gpus, &job->sources[0], &job->destinations[d]);

        if (xb_vendor_copy_method(call, route, piece_bytes).copier !=
            xb_vendor_copy_method(call, route, part_bytes).copier)
            return true;
    }
    return false;
}

void xb_pace_open(struct xb_pace *pace, struct xb_queue *queue, enum xb_copy_call call)
{
    const struct xb_job *job = queue->jobs[0];
    const double gb_per_s = job->options.stream.pace_gb_per_s;

    pace->chunks = 1;
    if (gb_per_s == 0)
        return;

    const double pass_ns = (double)job->bytes / gb_per_s;
    const uint64_t most = job->bytes / job->sub_executors / SMALLEST_PIECE_BYTES;

    pace->chunks = (uint64_t)fmax(fmin(floor(pass_ns / CHUNK_NS), (double)most), 1);
    while (pace->chunks > 1 && changes_copier(queue, call, pace->chunks))
        pace->chunks /= 2;
    pace->chunk_ns = pass_ns / (double)pace->chunks;
    /* The simulator holds a stream without its caller, so that no figure depends on a thread. */
    if (!queue->backend->gpus.simulated && !queue->blocking_reason)
        queue->blocking_reason = "a CPU thread keeps its pace";
}

struct xb_part xb_pace_piece(const struct xb_pace *pace, struct xb_part part, uint64_t chunk)
{
    const struct xb_part piece = xb_split(part.bytes, UNIT_BYTES, pace->chunks, chunk);

    return (struct xb_part){part.offset + piece.offset, piece.bytes};
}

xb_status xb_pace_submit(const struct xb_pace *pace, const struct xb_queue *queue, uint32_t passes,
                         xb_chunk_submitter *submit, xb_error *error)
{
    const double began_ns = pace->chunk_ns > 0 ? (double)xb_vendor_now_ns() : 0;

    for (uint64_t c = 0; c < passes * pace->chunks; c++) {
        XB_TRY(submit(queue, (uint32_t)(c / pace->chunks), c % pace->chunks, error));
        if (pace->chunk_ns == 0)
            continue;
        XB_TRY(xb_vendor_hold_stream(queue->stream, began_ns + (double)(c + 1) * pace->chunk_ns,
                                     &queue->must_stop, error));
        if (atomic_load(&queue->must_stop)) {
            XB_TRY(RT_CALL(StreamSynchronize, queue->stream));
            return XB_FAIL(error, XB_ERROR_INTERRUPTED, "interrupted");
        }
    }
    return XB_OK;
}
