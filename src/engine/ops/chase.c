/* The driver of `chase`: a ring of pointers in random order, gone round a stretch at a time. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/random.h"
#include "engine/executors/cpu/routines.h"
#include "engine/ops/driver.h"
#include "engine/verdict.h"
#include "plan/ops/rules.h"

/* Some milliseconds of each. */
enum { CPU_LOADS = 1 << 18, GPU_LOADS = 1 << 14, FAR_LOADS = 1 << 12 };
enum { PIECE_BYTES = 16 << 20 };

struct ring {
    uintptr_t base; /* as the executor addresses it */
    uint64_t stride;
    uint64_t count;
    uint64_t began; /* the place in `order` at which the latest iteration did */
    uint64_t next;
    uint32_t order[]; /* the nodes, as they follow one another */
};

static void shuffle(struct ring *ring, uint64_t seed)
{
    for (uint64_t place = 0; place < ring->count; place++) {
        const uint64_t other = xb_random_below(&seed, place + 1);

        ring->order[place] = ring->order[other];
        ring->order[other] = (uint32_t)place;
    }
}

/* A piece holds whole nodes, and ends with the last one's pointer. */
static xb_status put_pieces(struct xb_buffer_ref buffer, const struct ring *ring,
                            const uint32_t *successors, uint64_t *piece, xb_error *error)
{
    const uint64_t step = ring->stride / sizeof *piece;
    const uint64_t at_once = XB_GREATER(PIECE_BYTES / ring->stride, 1);

    for (uint64_t first = 0; first < ring->count; first += at_once) {
        const uint64_t nodes = XB_LESSER(ring->count - first, at_once);

        for (uint64_t n = 0; n < nodes; n++)
            piece[n * step] = ring->base + successors[first + n] * ring->stride;
        XB_TRY(xb_contents_put(buffer, first * ring->stride / XB_WORD_BYTES, (uint32_t *)piece,
                               ((nodes - 1) * step + 1) * (sizeof *piece / XB_WORD_BYTES), error));
    }
    return XB_OK;
}

static xb_status lay_ring(struct xb_buffer_ref buffer, const struct ring *ring, xb_error *error)
{
    uint32_t *successors = calloc(ring->count, sizeof *successors);
    uint64_t *piece = calloc(1, PIECE_BYTES);
    xb_status status = successors && piece ? XB_OK : XB_OUT_OF_MEMORY(error);

    if (successors && piece) {
        for (uint64_t place = 0; place < ring->count; place++)
            successors[ring->order[place]] = ring->order[(place + 1) % ring->count];
        /* A flipped bit would send the chase astray, so the self-test cuts a node out instead. */
        if (buffer.stage->settings->damage != XB_UNSET) {
            successors[ring->order[0]] = ring->order[2 % ring->count];
            xb_note(&buffer.stage->result->notes,
                    "the ring was damaged on purpose, by the damage setting");
        }
        status = put_pieces(buffer, ring, successors, piece, error);
    }
    free(piece);
    free(successors);
    return status;
}

static xb_status open_chase(struct xb_stage *stage, size_t index, xb_error *error)
{
    struct xb_job *job = &stage->jobs[index];
    const struct xb_chase_options *chase = &job->options.chase;
    const struct xb_region *region = xb_job_endpoint(job, 0);
    const struct xb_gpu_set *gpus = &stage->session->machine->gpus;
    const bool on_cpu = xb_job_is_on_cpu(job);
    const bool on_host = xb_memory_on_host(region->memory.kind);
    const bool is_near =
        on_cpu ? on_host
               : !on_host &&
                     gpus->links[job->executor.index][region->memory.index].kind == XB_LINK_SELF;
    const uint64_t count = job->bytes / (uint64_t)chase->stride;

    XB_TRY(xb_check_chase_size(chase, job->bytes, error));

    struct ring *ring = calloc(1, sizeof *ring + count * sizeof ring->order[0]);

    if (!ring)
        return XB_OUT_OF_MEMORY(error);
    job->work.state = ring;
    ring->base = (uintptr_t)(on_cpu ? xb_region_for_cpu(region) : region->data);
    ring->stride = (uint64_t)chase->stride;
    ring->count = count;
    shuffle(ring, (uint64_t)stage->settings->tuning.seed);

    /* Across a link, a second lap of one kernel would be served by the GPU's own cache. */
    const uint64_t usual = !is_near ? XB_LESSER(count, FAR_LOADS) : on_cpu ? CPU_LOADS : GPU_LOADS;

    job->work.parameters[XB_CHASE_LOADS] = chase->loads == XB_AUTO ? usual : (uint64_t)chase->loads;
    /* Each launch starts with an empty first-level cache, and touches too little to fill the next.
     */
    job->work.parameters[XB_CHASE_WARMS] =
        !on_cpu && is_near && job->bytes <= gpus->gpus[job->executor.index].cache_bytes;
    job->work.routine = on_cpu ? xb_cpu_chase : NULL;
    job->work.block_threads = job->work.parameters[XB_CHASE_WARMS] ? 256 : 1;
    xb_format(job->work.description, sizeof job->work.description,
              "dependent loads round a random ring of %" PRIu64 " nodes", count);
    return lay_ring(xb_buffer_of(stage, index, 0), ring, error);
}

/* Going on from where the last iteration ended keeps a large ring out of the caches. */
static xb_status prepare(const struct xb_stage *stage, size_t index, bool checked, xb_error *error)
{
    struct xb_job *job = &stage->jobs[index];
    struct ring *ring = job->work.state;

    (void)checked;
    (void)error;
    ring->began = stage->settings->damage == XB_UNSET ? ring->next : 0;
    ring->next = (ring->began + job->work.parameters[XB_CHASE_LOADS] * job->passes) % ring->count;
    job->work.parameters[XB_CHASE_START] = ring->order[ring->began] * ring->stride;
    return XB_OK;
}

static xb_status check(const struct xb_stage *stage, size_t index, xb_error *error)
{
    const struct xb_job *job = &stage->jobs[index];
    const struct ring *ring = job->work.state;
    uint64_t place = ring->began;
    uint32_t expected = 0;

    (void)error;
    for (uint64_t left = job->work.parameters[XB_CHASE_LOADS] * job->passes; left > 0; left--) {
        place = place + 1 == ring->count ? 0 : place + 1;
        expected += (uint32_t)(ring->base + ring->order[place] * ring->stride);
    }
    xb_judge_count(stage, index, expected, job->seen.checksum);
    return XB_OK;
}

static void close_chase(const struct xb_stage *stage, size_t index)
{
    free(stage->jobs[index].work.state);
}

const struct xb_op_driver xb_chase_driver = {
    .open = open_chase, .prepare = prepare, .check = check, .close = close_chase};
