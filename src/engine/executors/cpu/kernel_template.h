/*
 * The kernel, written once. An instruction set's file defines these and then includes this one,
 * which defines run_steps:
 *
 *     TARGET        the attribute that lets a function use the instructions
 *     vector        a compiler vector of uint32_t, as wide as a register
 *     stream_pair   stores two adjacent vectors past the cache
 */
#ifndef XB_ENGINE_EXECUTORS_CPU_KERNEL_TEMPLATE_H
#define XB_ENGINE_EXECUTORS_CPU_KERNEL_TEMPLATE_H

#include "engine/executors/cpu/kernels.h"

#define SPECIALISED TARGET static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

typedef float float_vector __attribute__((vector_size(sizeof(vector))));

enum {
    VECTOR_WORDS = sizeof(vector) / XB_WORD_BYTES,
    /* Vectors in a group, which is held in registers. Reads keep an accumulator for each. */
    WIDE = XB_LESSER(8, XB_CPU_STEP_WORDS / VECTOR_WORDS),
    /* A narrow group is a cache line or two. A sum of two sources is faster with such groups. */
    NARROW = XB_GREATER(2, 16 / VECTOR_WORDS),
    /*
     * A core's prefetchers run only so far ahead of each stream, so walking several stripes of a
     * buffer at once keeps more lines in flight. (The setting `cpu_walk` calls them lanes.) Stripes
     * lie at different offsets within a page. Otherwise one stripe's loads would seem to depend on
     * another's stores, and wait for them.
     */
    STRIPES = 4,
    STRIPE_WORDS = 63 * 1024 / XB_WORD_BYTES,
    PAGE_WORDS = 4096 / XB_WORD_BYTES,
    LINE_WORDS = 64 / XB_WORD_BYTES
};

/* run_steps makes these constant, so that the compiler can drop the tests and loops on them. */
struct form {
    uint32_t sources;
    uint32_t destinations;
    int vectors;
    bool streaming;
};

SPECIALISED void read_group(const struct xb_cpu_task *task, struct form form, size_t at,
                            vector *totals)
{
    for (uint32_t s = 0; s < form.sources; s++) {
        const vector *from = (const vector *)(task->sources[s] + at);

        UNROLLED
        for (int v = 0; v < form.vectors; v++)
            totals[v] += from[v];
    }
}

SPECIALISED void gather_group(const struct xb_cpu_task *task, struct form form, size_t at,
                              vector *group)
{
    if (form.sources == 0) {
        const vector fill = (vector){0} + task->fill_word;

        UNROLLED
        for (int v = 0; v < form.vectors; v++)
            group[v] = fill;
        return;
    }

    const vector *from = (const vector *)(task->sources[0] + at);

    UNROLLED
    for (int v = 0; v < form.vectors; v++)
        group[v] = from[v];
    for (uint32_t s = 1; s < form.sources; s++) {
        from = (const vector *)(task->sources[s] + at);
        UNROLLED
        for (int v = 0; v < form.vectors; v++)
            group[v] = (vector)((float_vector)group[v] + (float_vector)from[v]);
    }
}

SPECIALISED void run_group(const struct xb_cpu_task *task, struct form form, size_t at,
                           vector *totals)
{
    vector group[WIDE];

    if (form.destinations == 0) {
        read_group(task, form, at, totals);
        return;
    }
    gather_group(task, form, at, group);
    for (uint32_t d = 0; d < form.destinations; d++) {
        vector *to = (vector *)(task->destinations[d] + at);

        UNROLLED
        for (int v = 0; v < form.vectors; v += 2) {
            if (form.streaming) {
                stream_pair(to + v, group[v], group[v + 1]);
            } else {
                to[v] = group[v];
                to[v + 1] = group[v + 1];
            }
        }
    }
}

/* Prefetches into the second-level cache. A prefetch past the buffer's end does no harm. */
SPECIALISED void prefetch_group(const struct xb_cpu_task *task, struct form form, size_t at)
{
    for (uint32_t s = 0; s < form.sources; s++) {
        UNROLLED
        for (int word = 0; word < form.vectors * VECTOR_WORDS; word += LINE_WORDS)
            __builtin_prefetch(task->sources[s] + at + word, 0, 2);
    }
}

/* Does whole tiles of `stripes` stripes each, and returns the word at which they end. */
SPECIALISED size_t run_tiles(const struct xb_cpu_task *task, struct form form, size_t stripes,
                             size_t stripe_words, bool ahead, size_t at, size_t end, vector *totals)
{
    const size_t group_words = (size_t)form.vectors * VECTOR_WORDS;

    for (; end - at >= stripes * stripe_words; at += stripes * stripe_words) {
        for (size_t along = 0; along < stripe_words; along += group_words) {
            for (size_t stripe = 0; stripe < stripes; stripe++) {
                if (ahead)
                    prefetch_group(task, form, at + (stripes + stripe) * stripe_words + along);
                run_group(task, form, at + stripe * stripe_words + along, totals);
            }
        }
    }
    return at;
}

SPECIALISED uint32_t run_form(const struct xb_cpu_task *task, struct form form, size_t at,
                              size_t end)
{
    const struct form by_lines = {form.sources, form.destinations, NARROW, form.streaming};
    const size_t group_words = (size_t)form.vectors * VECTOR_WORDS;
    vector totals[WIDE] = {{0}};
    uint32_t checksum = 0;

    if (task->walk == XB_WALK_AHEAD)
        at = run_tiles(task, by_lines, 1, PAGE_WORDS, true, at, end, totals);
    else if (task->walk == XB_WALK_LANES)
        at = run_tiles(task, form, STRIPES, STRIPE_WORDS, false, at, end, totals);
    else if (task->walk == XB_WALK_PAGES_AHEAD)
        at = run_tiles(task, form, STRIPES, PAGE_WORDS, true, at, end, totals);
    for (; at < end; at += group_words)
        run_group(task, form, at, totals);

    vector total = {0};

    UNROLLED
    for (int v = 0; v < WIDE; v++)
        total += totals[v];
    for (int w = 0; w < VECTOR_WORDS; w++)
        checksum += total[w];
    return checksum;
}

SPECIALISED uint32_t run_stores(const struct xb_cpu_task *task, bool streaming, size_t at,
                                size_t end)
{
    const struct form form = {task->source_count, task->destination_count, WIDE, streaming};

    if (form.destinations == 1 && form.sources == 0)
        return run_form(task, (struct form){0, 1, WIDE, streaming}, at, end);
    if (form.destinations == 1 && form.sources == 1)
        return run_form(task, (struct form){1, 1, WIDE, streaming}, at, end);
    if (form.destinations == 1 && form.sources == 2)
        return run_form(task, (struct form){2, 1, NARROW, streaming}, at, end);
    return run_form(task, form, at, end);
}

TARGET static uint32_t run_steps(const struct xb_cpu_task *shared, size_t first, size_t count)
{
    /* No store can change a private copy, so its pointers stay in registers. */
    const struct xb_cpu_task copy = *shared;
    const struct xb_cpu_task *task = &copy;
    const size_t end = first + count;

    if (task->destination_count == 0 && task->source_count == 1)
        return run_form(task, (struct form){1, 0, WIDE, false}, first, end);
    if (task->destination_count == 0)
        return run_form(task, (struct form){task->source_count, 0, WIDE, false}, first, end);
    if (task->streaming)
        return run_stores(task, true, first, end);
    return run_stores(task, false, first, end);
}

#endif
