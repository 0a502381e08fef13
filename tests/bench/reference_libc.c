/* reference-libc BYTES THREADS: the C library's memcpy and memset, split among pinned threads. */
#include "reference.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum { COPY, FILL, WORKS };
enum { HUGE_PAGE = 2 << 20, LINE = 64, FILLER = 0x5a };

struct barrier {
    size_t threads;
    atomic_size_t arrivals;
};

struct worker {
    pthread_t thread;
    struct barrier *barrier;
    size_t cpu, bytes;
    char *src, *dst;
    double start[WORKS][PASSES], end[WORKS][PASSES];
};

static double now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* The threads spin, since waking up would stagger the starts and lower the figure. */
static void barrier_wait(struct barrier *barrier)
{
    const size_t all =
        (atomic_fetch_add(&barrier->arrivals, 1) / barrier->threads + 1) * barrier->threads;

    while (atomic_load(&barrier->arrivals) < all)
        continue;
}

static void time_passes(struct worker *worker, int work)
{
    for (int pass = 0; pass < PASSES; pass++) {
        barrier_wait(worker->barrier);
        worker->start[work][pass] = now_ns();
        if (work == COPY)
            memcpy(worker->dst, worker->src, worker->bytes);
        else
            memset(worker->dst, FILLER, worker->bytes);
        atomic_thread_fence(memory_order_seq_cst);
        worker->end[work][pass] = now_ns();
    }
    barrier_wait(worker->barrier);
}

static void *run_worker(void *argument)
{
    struct worker *worker = argument;
    cpu_set_t only;

    CPU_ZERO(&only);
    CPU_SET(worker->cpu, &only);
    require(sched_setaffinity(0, sizeof only, &only) == 0, "cannot pin a thread");
    write_pattern(worker->src, worker->bytes);
    time_passes(worker, COPY);
    require(memcmp(worker->dst, worker->src, worker->bytes) == 0, "the copy is wrong");
    time_passes(worker, FILL);
    require(worker->dst[0] == FILLER &&
                memcmp(worker->dst, worker->dst + 1, worker->bytes - 1) == 0,
            "the fill is wrong");
    return NULL;
}

/* Transparent huge pages, as xferbench's are by default. The workers touch them first. */
static char *map_buffer(size_t bytes)
{
    char *raw =
        mmap(NULL, bytes + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    require(raw != MAP_FAILED, "cannot allocate a buffer");

    char *start = raw + (HUGE_PAGE - (uintptr_t)raw % HUGE_PAGE);

    madvise(start, bytes, MADV_HUGEPAGE);
    return start;
}

/* A pass lasts from its first thread's start to its last thread's end. */
static void report(const char *name, const struct worker *workers, size_t threads, int work)
{
    double ns[PASSES];

    for (int pass = 0; pass < PASSES; pass++) {
        double start = workers[0].start[work][pass];
        double end = workers[0].end[work][pass];

        for (size_t i = 1; i < threads; i++) {
            if (workers[i].start[work][pass] < start)
                start = workers[i].start[work][pass];
            if (workers[i].end[work][pass] > end)
                end = workers[i].end[work][pass];
        }
        ns[pass] = end - start;
    }
    print_rate(name, workers[0].bytes * threads, ns);
}

int main(int argc, char **argv)
{
    require(argc == 3, "usage: reference-libc BYTES THREADS");

    const size_t bytes = positive(argv[1]);
    const size_t threads = positive(argv[2]);
    const size_t part_bytes = bytes / threads / LINE * LINE;
    struct barrier barrier = {.threads = threads};
    cpu_set_t allowed;

    require(part_bytes > 0, "too few bytes for so many threads");
    require(sched_getaffinity(0, sizeof allowed, &allowed) == 0, "cannot list the CPUs");
    require(threads <= (size_t)CPU_COUNT(&allowed), "more threads than CPUs");

    struct worker *workers = calloc(threads, sizeof *workers);
    char *src = map_buffer(bytes);
    char *dst = map_buffer(bytes);

    require(workers != NULL, "out of memory");
    for (size_t i = 0, cpu = 0; i < threads; i++, cpu++) {
        while (!CPU_ISSET(cpu, &allowed))
            cpu++;
        workers[i] = (struct worker){.barrier = &barrier,
                                     .cpu = cpu,
                                     .bytes = part_bytes,
                                     .src = src + i * part_bytes,
                                     .dst = dst + i * part_bytes};
        require(pthread_create(&workers[i].thread, NULL, run_worker, &workers[i]) == 0,
                "cannot start a thread");
    }
    for (size_t i = 0; i < threads; i++)
        pthread_join(workers[i].thread, NULL);
    report("copy", workers, threads, COPY);
    report("fill", workers, threads, FILL);
    free(workers);
    return 0;
}
