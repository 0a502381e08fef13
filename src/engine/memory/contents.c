#include "engine/memory/contents.h"

#include <stdlib.h>

#include "engine/executors/cpu/pattern.h"

/* GPU memory that CPUs fill or check passes through this much host memory at a time. */
enum { PIECE_WORDS = 4 << 20 };

/* A buffer, and who is to touch it. */
struct place {
    const struct xb_machine *machine;
    const struct xb_plugin *plugin;
    struct xb_words slot; /* the part in use */
    struct xb_words ring;
    int gpu;  /* or -1 for the CPUs */
    int node; /* whose CPUs to use */
};

static struct place place_of(struct xb_buffer_ref buffer)
{
    const struct xb_session *session = buffer.context->session;
    struct xb_job *job = &buffer.context->jobs[buffer.job];
    const struct xb_region *region = xb_job_endpoint(job, buffer.endpoint);
    const struct xb_rotation *ring = &buffer.context->rotations[buffer.job];
    const uint64_t first = xb_first_word(buffer);
    uint32_t *start = (uint32_t *)region->data - ring->turn * ring->stride / XB_WORD_BYTES;
    struct place place = {
        .machine = session->machine,
        .plugin = &session->plugin,
        .slot = {start + first, first, job->bytes / XB_WORD_BYTES},
        .ring = {start, 0, xb_rotation_bytes(ring, job->bytes) / XB_WORD_BYTES},
        .gpu = -1,
    };

    if (xb_memory_on_host(region->memory.kind)) {
        place.node = xb_machine_node_of(session->machine, region->memory);
        return place;
    }
    place.gpu = region->memory.index;
    place.node = session->machine->gpu_node[place.gpu];
    /* Managed pages follow whoever touches them: poisoning from elsewhere would pull them away. */
    if (region->memory.kind == XB_MEMORY_MANAGED && buffer.endpoint >= job->source_count &&
        !xb_executor_has(job->executor.kind, XB_CAP_DMA) &&
        !xb_executor_has(job->executor.kind, XB_CAP_NETWORK))
        place.gpu = xb_job_is_on_cpu(job) ? -1 : job->executor.index;
    return place;
}

static struct xb_gpu_words for_gpu(const struct place *place, struct xb_words part)
{
    return (struct xb_gpu_words){place->gpu, part.words, part.count, part.first};
}

static xb_status copy_words(const struct place *place, uint32_t *to, const uint32_t *from,
                            uint64_t count, xb_error *error)
{
    if (place->gpu >= 0)
        return place->plugin->ops->copy(place->plugin->backend, place->gpu, to, from,
                                        count * XB_WORD_BYTES, error);
    memcpy(to, from, count * XB_WORD_BYTES);
    return XB_OK;
}

static xb_status write_piece(const struct place *place, const struct xb_pattern *pattern,
                             struct xb_words piece, xb_error *error)
{
    xb_cpu_write_pattern(place->machine, place->node, pattern, piece);
    return copy_words(place, place->ring.words + piece.first, piece.words, piece.count, error);
}

static xb_status compare_piece(const struct place *place, const struct xb_pattern *pattern,
                               struct xb_words piece, struct xb_pattern_match *total,
                               xb_error *error)
{
    XB_TRY(copy_words(place, piece.words, place->ring.words + piece.first, piece.count, error));

    const struct xb_pattern_match part =
        xb_cpu_compare_pattern(place->machine, place->node, pattern, piece);

    if (total->wrong_words == 0)
        total->first_wrong = part.first_wrong;
    total->wrong_words += part.wrong_words;
    total->checksum += part.checksum;
    return XB_OK;
}

/* Compares if there is a `comparison` to fill, and otherwise writes. */
static xb_status through_host(const struct place *place, const struct xb_pattern *pattern,
                              struct xb_pattern_match *comparison, xb_error *error)
{
    const struct xb_words whole = comparison ? place->slot : place->ring;
    const uint64_t end = whole.first + whole.count;
    struct xb_words piece = {malloc((size_t)PIECE_WORDS * XB_WORD_BYTES), whole.first, 0};
    xb_status status = XB_OK;

    if (!piece.words)
        return XB_OUT_OF_MEMORY(error);
    for (; piece.first < end && status == XB_OK; piece.first += PIECE_WORDS) {
        piece.count = XB_LESSER(end - piece.first, PIECE_WORDS);
        status = comparison ? compare_piece(place, pattern, piece, comparison, error)
                            : write_piece(place, pattern, piece, error);
    }
    free(piece.words);
    return status;
}

xb_status xb_contents_write(struct xb_buffer_ref buffer, const struct xb_pattern *pattern,
                            xb_error *error)
{
    const struct place place = place_of(buffer);
    const struct xb_job *job = &buffer.context->jobs[buffer.job];

    if (place.gpu < 0) {
        /*
         * A GPU's accesses, or a CPU's streaming stores, would have to evict the lines that the
         * fill left in the cores' caches. A ring leaves there only its last slots.
         */
        const bool may_cache = xb_job_is_on_cpu(job) && (!job->is_cold || job->buffers > 1);

        (may_cache ? xb_cpu_write_pattern : xb_cpu_stream_pattern)(place.machine, place.node,
                                                                   pattern, place.ring);
        return XB_OK;
    }
    if (!buffer.context->settings->fill_on_device)
        return through_host(&place, pattern, NULL, error);
    return place.plugin->ops->write_pattern(place.plugin->backend, for_gpu(&place, place.ring),
                                            pattern, error);
}

xb_status xb_contents_compare(struct xb_buffer_ref buffer, const struct xb_pattern *pattern,
                              struct xb_pattern_match *comparison, xb_error *error)
{
    const struct xb_settings *settings = buffer.context->settings;
    const struct place place = place_of(buffer);

    *comparison = (struct xb_pattern_match){0};
    if (place.gpu < 0 ||
        (settings->verify_direct && place.machine->gpus.gpus[place.gpu].host_accessible)) {
        *comparison = xb_cpu_compare_pattern(place.machine, place.node, pattern, place.slot);
        return XB_OK;
    }
    if (!settings->verify_on_device)
        return through_host(&place, pattern, comparison, error);
    return place.plugin->ops->compare_pattern(place.plugin->backend, for_gpu(&place, place.slot),
                                              pattern, comparison, error);
}

xb_status xb_contents_peek(struct xb_buffer_ref buffer, uint64_t index, uint32_t *word,
                           xb_error *error)
{
    const struct place place = place_of(buffer);

    return copy_words(&place, word, place.ring.words + index, 1, error);
}

xb_status xb_contents_put(struct xb_buffer_ref buffer, uint64_t index, const uint32_t *words,
                          uint64_t count, xb_error *error)
{
    const struct place place = place_of(buffer);

    return copy_words(&place, place.ring.words + index, words, count, error);
}

xb_status xb_contents_poke(struct xb_buffer_ref buffer, uint64_t index, uint32_t word,
                           xb_error *error)
{
    return xb_contents_put(buffer, index, &word, 1, error);
}
