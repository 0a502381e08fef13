#include "engine/executors/cpu/pattern.h"

#include <stdatomic.h>

#include "base/thread.h"
#include "engine/executors/cpu/kernels.h"
#include "engine/executors/cpu/placement.h"

/*
 * The pattern is made a tile at a time, in the first-level cache. Tiles start at multiples of their
 * length, so the high half of a word's index is constant within a tile.
 */
enum { TILE_WORDS = 512 };

/* Whether it is a compressible pattern with no zeroed parts, such as storage is given. */
static bool is_random(const struct xb_pattern *pattern)
{
    return pattern->kind == XB_PATTERN_COMPRESSIBLE && pattern->line_percent[0] == 100 &&
           pattern->source_count == 1 && pattern->places.blocks == 0;
}

/* Fills the tile that starts at word `first` of a hashed or random pattern that has a source. */
typedef void (*tile_hasher)(const struct xb_pattern *pattern, uint64_t first, uint32_t *tile);

enum { LANES = 8 };
typedef uint32_t word_lanes
    __attribute__((vector_size(LANES * XB_WORD_BYTES), aligned(XB_WORD_BYTES), may_alias));
typedef float float_lanes __attribute__((vector_size(sizeof(word_lanes))));

/*
 * Writes a source's hashed words to the tile, or adds them to it. The vectors are explicit, since a
 * sanitizer stops the compiler from making them.
 */
static inline __attribute__((always_inline)) void hash_source(uint32_t key, uint64_t first,
                                                              bool adds, word_lanes *tile)
{
    word_lanes index = (word_lanes){0, 1, 2, 3, 4, 5, 6, 7} + (uint32_t)first;

    for (uint32_t i = 0; i < TILE_WORDS / LANES; i++, index += LANES) {
        word_lanes x = index;

        XB_HASH_IN_PLACE(x, key, (uint32_t)(first >> 32));

        /* The integer becomes the mantissa of 2^23, which is then taken away. */
        const float_lanes own = (float_lanes)((x >> 12) | 0x4B000000u) - 0x1p23f;

        tile[i] = (word_lanes)(adds ? (float_lanes)tile[i] + own : own);
    }
}

/* Computes xb_pattern_word for a whole tile. */
static inline __attribute__((always_inline)) void hash_tile(const struct xb_pattern *pattern,
                                                            uint64_t first, uint32_t *tile)
{
    const struct xb_pattern own = *pattern;
    const uint32_t key = xb_pattern_key(own.transfer, own.first_source);
    word_lanes *lanes = (word_lanes *)tile;

    if (is_random(&own))
        for (uint32_t i = 0; i < TILE_WORDS; i++)
            tile[i] = xb_random_word(key, (uint32_t)(first >> 32), (uint32_t)first + i);
    else
        hash_source(key, first, false, lanes);
    for (uint32_t s = 1; s < own.source_count; s++)
        hash_source(xb_pattern_key(own.transfer, own.first_source + s), first, true, lanes);
    if (own.flip != 0)
        for (uint32_t i = 0; i < TILE_WORDS / LANES; i++)
            lanes[i] ^= own.flip;
}

#if defined(__x86_64__)
/* target_clones is not used: it resolves before ThreadSanitizer has started, and crashes it. */
__attribute__((target("avx2"))) static void hash_tile_avx2(const struct xb_pattern *pattern,
                                                           uint64_t first, uint32_t *tile)
{
    hash_tile(pattern, first, tile);
}
#endif

static tile_hasher choose_hasher(void)
{
#if defined(__x86_64__)
    if (xb_cpu_choose_kernel(XB_CPU_AVX2))
        return hash_tile_avx2;
#endif
    return hash_tile;
}

/* Fills a tile with `first`, `first + step` and so on. */
static void count_tile(uint32_t first, uint32_t step, uint32_t *tile)
{
    for (uint32_t i = 0; i < TILE_WORDS; i++)
        tile[i] = first + i * step;
}

static uint32_t sum_words(const uint32_t *words, uint64_t count)
{
    uint32_t sum = 0;

    for (uint64_t i = 0; i < count; i++)
        sum += words[i];
    return sum;
}

enum {
    /* Threads take chunks as they come free, so one on a busy CPU holds nobody up. */
    CHUNK_WORDS = (1 << 20) / XB_WORD_BYTES,
    CHUNKS_PER_THREAD = 2,
    MAX_THREADS = 64
};

/* A buffer to write or compare, which the helper threads share. */
struct request {
    const struct xb_pattern *pattern;
    struct xb_words buffer;
    bool compares;                              /* otherwise it writes */
    const struct xb_cpu_instructions *streamer; /* NULL to write through the caches */
    tile_hasher hash_tile;
    _Atomic uint64_t words_taken;
};

struct helper {
    struct request *request;
    pthread_t thread;
    struct xb_pattern_match found;
};

/* Returns the pattern's words for a piece of the buffer that lies within one tile. */
static const uint32_t *expect(const struct request *request, struct xb_words piece, uint32_t *tile)
{
    const struct xb_pattern *pattern = request->pattern;
    struct xb_place place = {0};

    if (pattern->source_count == 0) {
        count_tile(xb_pattern_word(pattern, 0), 0, tile);
        return tile;
    }
    if (pattern->places.blocks == 0 && (pattern->kind == XB_PATTERN_HASHED || is_random(pattern))) {
        request->hash_tile(pattern, piece.first - piece.first % TILE_WORDS, tile);
        return tile + piece.first % TILE_WORDS;
    }
    if (pattern->kind == XB_PATTERN_COUNTING) {
        count_tile(xb_pattern_word(pattern, piece.first), 1, tile);
        return tile;
    }
    for (uint64_t i = 0; i < piece.count; i++)
        tile[i] = xb_next_pattern_word(pattern, &place, piece.first + i);
    return tile;
}

static void merge(struct xb_pattern_match *all, struct xb_pattern_match part)
{
    if (part.wrong_words > 0 && (all->wrong_words == 0 || part.first_wrong < all->first_wrong))
        all->first_wrong = part.first_wrong;
    all->wrong_words += part.wrong_words;
    all->checksum += part.checksum;
}

static struct xb_pattern_match compare(const struct xb_pattern *pattern, struct xb_words piece,
                                       const uint32_t *expected)
{
    struct xb_pattern_match found = {.checksum = sum_words(expected, piece.count)};

    if (memcmp(piece.words, expected, piece.count * XB_WORD_BYTES) == 0)
        return found;
    for (uint64_t i = 0; i < piece.count; i++)
        if (!xb_pattern_accepts(pattern, piece.first + i, expected[i], piece.words[i]) &&
            found.wrong_words++ == 0)
            found.first_wrong = piece.first + i;
    return found;
}

static void stream(const struct xb_cpu_instructions *kernel, struct xb_words piece,
                   const uint32_t *words)
{
    _Alignas(64) uint32_t lines[TILE_WORDS + 64 / XB_WORD_BYTES];
    /* A task's buffers must start at the same offset in a cache line. */
    uint32_t *from = lines + (uintptr_t)piece.words % 64 / XB_WORD_BYTES;
    const struct xb_cpu_task task = {1, 1, .streaming = true, .sources = {from},
                                     .destinations = {piece.words}};

    memcpy(from, words, piece.count * XB_WORD_BYTES);
    xb_cpu_run(kernel, &task, 0, piece.count);
}

static void do_chunk(struct helper *helper, uint64_t at, uint64_t end)
{
    const struct request *request = helper->request;
    struct xb_pattern_match found = {0};
    _Alignas(64) uint32_t tile[TILE_WORDS];

    while (at < end) {
        const uint64_t index = request->buffer.first + at;
        const struct xb_words piece = {request->buffer.words + at, index,
                                       XB_LESSER(end - at, TILE_WORDS - index % TILE_WORDS)};
        const uint32_t *expected = expect(request, piece, tile);

        if (request->compares)
            merge(&found, compare(request->pattern, piece, expected));
        else if (request->streamer)
            stream(request->streamer, piece, expected);
        else
            memcpy(piece.words, expected, piece.count * XB_WORD_BYTES);
        at += piece.count;
    }
    xb_cpu_fence();
    merge(&helper->found, found);
}

static void *do_chunks(void *context)
{
    struct helper *helper = context;
    const uint64_t count = helper->request->buffer.count;
    uint64_t at;

    while ((at = atomic_fetch_add(&helper->request->words_taken, CHUNK_WORDS)) < count)
        do_chunk(helper, at, XB_LESSER(at + CHUNK_WORDS, count));
    return NULL;
}

/* Returns how many threads were started. */
static size_t start_helpers(const struct xb_machine *machine, int node, struct request *request,
                            struct helper *helpers)
{
    const uint64_t useful = request->buffer.count / CHUNK_WORDS / CHUNKS_PER_THREAD;
    const size_t wanted =
        useful < 2 ? 0 : (size_t)xb_machine_threads(machine, (int)XB_LESSER(useful, MAX_THREADS));
    const bool anywhere = machine->nodes[node].cpu_count == 0;
    size_t started = 0;

    for (int n = 0; n < machine->node_count; n++) {
        const int cpu_count = anywhere || n == node ? machine->nodes[n].cpu_count : 0;

        for (int c = 0; c < cpu_count && started < wanted; c++, started++) {
            struct helper *helper = &helpers[started];

            *helper = (struct helper){.request = request};
            if (xb_thread_start(&helper->thread, do_chunks, helper) != 0)
                return started;
            /* A thread inherits the caller's CPUs, perhaps just one. A failure costs only time. */
            xb_thread_pin(helper->thread, machine->nodes[n].cpus[c].id);
        }
    }
    return started;
}

static struct xb_pattern_match run_request(const struct xb_machine *machine, int node,
                                           struct request *request)
{
    struct helper helpers[MAX_THREADS];
    struct helper own = {.request = request};

    request->hash_tile = choose_hasher();

    const size_t started = start_helpers(machine, node, request, helpers);

    if (started == 0)
        do_chunks(&own);
    for (size_t h = 0; h < started; h++) {
        pthread_join(helpers[h].thread, NULL);
        merge(&own.found, helpers[h].found);
    }
    return own.found;
}

void xb_cpu_write_pattern(const struct xb_machine *machine, int node,
                          const struct xb_pattern *pattern, struct xb_words buffer)
{
    run_request(machine, node, &(struct request){.pattern = pattern, .buffer = buffer});
}

void xb_cpu_stream_pattern(const struct xb_machine *machine, int node,
                           const struct xb_pattern *pattern, struct xb_words buffer)
{
    const struct xb_cpu_instructions *kernel = xb_cpu_choose_kernel(XB_AUTO);

    run_request(machine, node,
                &(struct request){.pattern = pattern,
                                  .buffer = buffer,
                                  .streamer = kernel->can_stream ? kernel : NULL});
}

struct xb_pattern_match xb_cpu_compare_pattern(const struct xb_machine *machine, int node,
                                               const struct xb_pattern *pattern,
                                               struct xb_words buffer)
{
    return run_request(machine, node,
                       &(struct request){.pattern = pattern, .buffer = buffer, .compares = true});
}
