/* The CPU loops of the ops other than `stream`. */
#include "engine/executors/cpu/routines.h"

#include <sched.h>

#include "engine/executors/cpu/kernels.h"
#include "engine/executors/cpu/placement.h"
#include "model/access.h"
#include "model/transfer.h"

#if defined(__x86_64__)
#include <emmintrin.h>
#define WIDE_CAS __attribute__((target("cx16")))
#else
#define WIDE_CAS
#endif

/* Each loop gets constant arguments, so that inlining leaves it with its one access. */
#define SPECIALISED static inline __attribute__((always_inline)) WIDE_CAS

/* ---- access: one load, store or compare-and-swap of exactly the item's width each ---- */
typedef uint32_t quad __attribute__((vector_size(16)));
__extension__ typedef unsigned __int128 wide;

/* A thread asks whether it must stop once in this many items. */
enum { ITEMS_PER_CHECK = 1 << 18, PART_UNIT_BYTES = 128 };

struct cursor {
    char *memory;
    uint64_t items;
    uint64_t next;    /* the index of a sequential walk, or the state of a random one */
    uint64_t checked; /* the operations made when a random walk last asked whether to stop */
    uint32_t bias;
    uint32_t checksum;
    quad quad_checksum;
};

SPECIALISED uint64_t pair_from(uint32_t first)
{
    return first | (uint64_t)(first + 1) << 32;
}

SPECIALISED quad quad_from(uint32_t first)
{
    return first + (quad){0, 1, 2, 3};
}

SPECIALISED wide wide_from(uint32_t first)
{
    return pair_from(first) | (wide)pair_from(first + 2) << 64;
}

SPECIALISED void read_item(struct cursor *cursor, const void *at, uint32_t word, size_t bytes)
{
    if (bytes == 4) {
        cursor->checksum += *(const volatile uint32_t *)at - word;
    } else if (bytes == 8) {
        const uint64_t pair = *(const volatile uint64_t *)at;

        cursor->checksum += (uint32_t)pair + (uint32_t)(pair >> 32) - 2 * word - 1;
    } else {
        cursor->quad_checksum += *(const volatile quad *)at - quad_from(word);
    }
}

/* Threads may store to one item at once. */
SPECIALISED void write_item(void *at, uint32_t first, size_t bytes)
{
    if (bytes == 4)
        __atomic_store_n((uint32_t *)at, first, __ATOMIC_RELAXED);
    else if (bytes == 8)
        __atomic_store_n((uint64_t *)at, pair_from(first), __ATOMIC_RELAXED);
    else
#if defined(__x86_64__)
        _mm_stream_si128(at, (__m128i)quad_from(first));
#else
        *(volatile quad *)at = quad_from(first);
#endif
}

SPECIALISED bool swap_item(void *at, uint32_t first, size_t bytes)
{
    const uint32_t next = first + XB_ACCESS_STEP;

    if (bytes == 4)
        return __sync_bool_compare_and_swap((uint32_t *)at, first, next);
    if (bytes == 8)
        return __sync_bool_compare_and_swap((uint64_t *)at, pair_from(first), pair_from(next));
    return __sync_bool_compare_and_swap((wide *)at, wide_from(first), wide_from(next));
}

SPECIALISED void loop(struct cursor *shared, uint64_t count, int pattern, int operation,
                      size_t bytes)
{
    struct cursor cursor = *shared;

#pragma GCC unroll 4
    for (uint64_t done = 0; done < count; done++) {
        uint64_t index = cursor.next;

        cursor.next = pattern == XB_RANDOM ? xb_access_advance(cursor.next) : cursor.next + 1;
        if (pattern == XB_RANDOM)
            index = xb_access_index(cursor.next, cursor.items, 1, 0);

        char *at = cursor.memory + index * bytes;
        const uint32_t word = (uint32_t)(index * (bytes / XB_WORD_BYTES));

        if (operation == XB_ACCESS_READ)
            read_item(&cursor, at, word, bytes);
        else if (operation == XB_ACCESS_WRITE)
            write_item(at, word + cursor.bias, bytes);
        else
            cursor.checksum += swap_item(at, word + cursor.bias, bytes);
    }
    *shared = cursor;
}

SPECIALISED void loop_by_width(struct cursor *cursor, uint64_t count, int pattern, int operation,
                               int64_t bytes)
{
    if (bytes == 4)
        loop(cursor, count, pattern, operation, 4);
    else if (bytes == 8)
        loop(cursor, count, pattern, operation, 8);
    else
        loop(cursor, count, pattern, operation, 16);
}

SPECIALISED void loop_by_operation(struct cursor *cursor, uint64_t count, int pattern,
                                   const struct xb_access_options *access)
{
    if (access->operation == XB_ACCESS_READ)
        loop_by_width(cursor, count, pattern, XB_ACCESS_READ, access->item_bytes);
    else if (access->operation == XB_ACCESS_WRITE)
        loop_by_width(cursor, count, pattern, XB_ACCESS_WRITE, access->item_bytes);
    else
        loop_by_width(cursor, count, pattern, XB_ACCESS_CAS, access->item_bytes);
}

WIDE_CAS static void make_accesses(struct xb_thread_task *task, struct cursor *cursor,
                                   uint64_t count)
{
    const struct xb_access_options *access = &task->job->options.access;

    if (access->pattern == XB_RANDOM)
        loop_by_operation(cursor, count, XB_RANDOM, access);
    else
        loop_by_operation(cursor, count, XB_SEQUENTIAL, access);
    task->counts.operations += count;
}

/* This function and the next make one pass, and return false if the task must stop. */
static bool sequential_pass(struct xb_thread_task *task, struct cursor *cursor)
{
    const struct xb_job *job = task->job;
    const uint64_t item_bytes = (uint64_t)job->options.access.item_bytes;
    const struct xb_part part =
        xb_split(job->bytes, PART_UNIT_BYTES, job->sub_executors, task->sub_executor);
    const uint64_t end = (part.offset + part.bytes) / item_bytes;

    for (cursor->next = part.offset / item_bytes; cursor->next < end;) {
        make_accesses(task, cursor, XB_LESSER(end - cursor->next, ITEMS_PER_CHECK));
        if (xb_task_must_stop(task))
            return false;
    }
    if (job->options.access.operation == XB_ACCESS_CAS)
        cursor->bias += XB_ACCESS_STEP;
    return true;
}

static bool random_pass(struct xb_thread_task *task, struct cursor *cursor)
{
    const struct xb_access_options *access = &task->job->options.access;
    const uint64_t began = xb_cpu_cycles();

    do {
        make_accesses(task, cursor, (uint64_t)access->loop_length);
        if (task->counts.operations - cursor->checked >= ITEMS_PER_CHECK) {
            if (xb_task_must_stop(task))
                return false;
            cursor->checked = task->counts.operations;
        }
    } while (xb_cpu_cycles() - began < (uint64_t)access->target_cycles);
    return true;
}

xb_status xb_cpu_access(struct xb_thread_task *task, xb_error *error)
{
    const struct xb_job *job = task->job;
    struct cursor cursor = {
        .memory = xb_task_memory(task),
        .items = job->bytes / (uint64_t)job->options.access.item_bytes,
        .next = xb_access_seed(task->sub_executor),
        .bias = (uint32_t)job->work.parameters[XB_ACCESS_BIAS],
    };
    const uint64_t began = xb_cpu_cycles();

    (void)error;
    for (uint32_t pass = 0; pass < job->passes; pass++)
        if (!(job->options.access.pattern == XB_RANDOM ? random_pass : sequential_pass)(task,
                                                                                        &cursor))
            return XB_ERROR_INTERRUPTED;
    task->counts.cycles = xb_cpu_cycles() - began;
    task->checksum = cursor.checksum + cursor.quad_checksum[0] + cursor.quad_checksum[1] +
                     cursor.quad_checksum[2] + cursor.quad_checksum[3];
    return XB_OK;
}

/* ---- chase: the checksum is the sum of the addresses that the chain led to ---- */

enum { LOADS_PER_CHECK = 1 << 16 };

xb_status xb_cpu_chase(struct xb_thread_task *task, xb_error *error)
{
    const uint64_t *parameters = task->job->work.parameters;
    const uint64_t loads = parameters[XB_CHASE_LOADS] * task->job->passes;
    const void *at = xb_task_memory(task) + parameters[XB_CHASE_START];
    const uint64_t began = xb_cpu_cycles();
    uint32_t checksum = 0;

    (void)error;
    for (uint64_t done = 0; done < loads; done += LOADS_PER_CHECK) {
        if (done > 0 && xb_task_must_stop(task))
            return XB_ERROR_INTERRUPTED;
        for (uint64_t left = XB_LESSER(loads - done, LOADS_PER_CHECK); left > 0; left--) {
            at = *(const void *const *)at;
            checksum += (uint32_t)(uintptr_t)at;
        }
    }
    task->checksum = checksum;
    task->counts.operations = loads;
    task->counts.cycles = xb_cpu_cycles() - began;
    return XB_OK;
}

/* ---- pingpong: a CPU's half ---- */

/* Polling uses no pause instruction, which can take as long as a whole lap between cores. */
enum { POLLS_PER_CHECK = 1 << 14 };

static xb_status await_flag(const struct xb_thread_task *task, uint32_t value, xb_error *error)
{
    const struct xb_job *job = task->job;
    const uint32_t *flag = xb_region_for_cpu(&job->sources[0]);
    int64_t since_ns = 0;

    for (unsigned polls = 1; __atomic_load_n(flag, __ATOMIC_RELAXED) != value; polls++) {
        if (polls % POLLS_PER_CHECK != 0)
            continue;
        if (xb_task_must_stop(task))
            return XB_ERROR_INTERRUPTED;
        since_ns = since_ns ? since_ns : xb_now_ns();
        if (xb_now_ns() - since_ns > job->work.partner_timeout_ns)
            return XB_FAIL(error, XB_ERROR_TIMEOUT,
                           "%s: its ping-pong stalled: %s had no answer for %g s",
                           xb_transfer_title(job->transfer, job->name).text,
                           xb_executor_name(job->executor).text,
                           (double)job->work.partner_timeout_ns / XB_NS_PER_S);
        sched_yield();
    }
    return XB_OK;
}

xb_status xb_cpu_pingpong(struct xb_thread_task *task, xb_error *error)
{
    const struct xb_job *job = task->job;
    const uint64_t laps = (uint64_t)job->options.pingpong.laps * job->passes;
    const bool stores_first = job->work.parameters[XB_PINGPONG_SERVES];
    /* A store to GPU memory would linger in a write-combining buffer. */
    const bool flushes = xb_cacheable_regions(job->destinations, 1) == 0;
    uint32_t *stored = xb_region_for_cpu(&job->destinations[0]);

    for (uint64_t lap = 0; lap <= laps; lap++) {
        const uint32_t value = (uint32_t)(job->work.parameters[XB_PINGPONG_FIRST] + lap);

        if (!stores_first)
            XB_TRY(await_flag(task, value, error));
        __atomic_store_n(stored, value, __ATOMIC_RELAXED);
        if (flushes)
            xb_cpu_fence();
        if (stores_first)
            XB_TRY(await_flag(task, value, error));
        if (lap == 0)
            task->start_ns = xb_now_ns();
        else if (lap % POLLS_PER_CHECK == 0 && xb_task_must_stop(task))
            return XB_ERROR_INTERRUPTED;
    }
    task->counts.operations = laps;
    return XB_OK;
}
