/*
 * A stand-in for an NVSHMEM PE. The two buffers lie in a file of the working directory, whose name
 * is the id. Each call adds a line to pe.log there. FAKE_PE_FAULT=HOW:CALL:RANK has the first such
 * call of all `die`, `fail` or `hang`; a get can also be `idle`, and fetch nothing.
 */
#include "programs/nvshmem/pe.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HEADER_BYTES = 4096, NS_PER_GET = 1000, LIFETIME_SECONDS = 60 };

static struct {
    int file;
    int rank;
    atomic_uint *arrivals; /* at all barriers so far, of both PEs */
    unsigned barriers;
    size_t bytes;
} pe;

static bool is_planted(const char *how, const char *call)
{
    const char *plant = getenv("FAKE_PE_FAULT");
    char name[64];

    snprintf(name, sizeof name, "%s:%s:%d", how, call, pe.rank);
    return plant && strcmp(plant, name) == 0 &&
           close(open("pe.struck", O_CREAT | O_EXCL | O_WRONLY, 0600)) == 0;
}

/* Returns whether the call may go on. */
static bool enter(const char *call, uint64_t argument)
{
    FILE *log = fopen("pe.log", "a");

    if (log) {
        fprintf(log, "%d %d %s %lu\n", getpid(), pe.rank, call, (unsigned long)argument);
        fclose(log);
    }
    /* Whatever a test does, it leaves no process behind for long. */
    alarm(LIFETIME_SECONDS);
    if (is_planted("die", call)) {
        fputs("first words\nlast words\n", stderr);
        raise(SIGKILL);
    }
    if (is_planted("hang", call))
        pause();
    return !is_planted("fail", call);
}

/* Like the real one, it does not notice that the other PE has gone. */
static void barrier(void)
{
    pe.barriers++;
    atomic_fetch_add(pe.arrivals, 1);
    while (atomic_load(pe.arrivals) < 2 * pe.barriers)
        poll(NULL, 0, 1);
}

static off_t buffer_of(int rank)
{
    return (off_t)(HEADER_BYTES + (size_t)rank * pe.bytes);
}

const char *xb_pe_make_id(int gpu, void *id)
{
    if (!enter("make_id", (uint64_t)gpu))
        return "planted failure";
    snprintf(id, XB_PE_ID_BYTES, "pe.heap.%d", getpid());
    return close(creat(id, 0600)) == 0 && truncate(id, HEADER_BYTES) == 0 ? NULL : "no heap";
}

const char *xb_pe_join(int gpu, int rank, const void *id)
{
    pe.rank = rank;
    if (!enter("join", (uint64_t)gpu))
        return "planted failure";
    if (pe.arrivals)
        return "joined twice";
    pe.file = open(id, O_RDWR);
    pe.arrivals = mmap(NULL, HEADER_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, pe.file, 0);
    if (pe.arrivals == MAP_FAILED)
        return "an id that no PE made";
    barrier();
    return NULL;
}

const char *xb_pe_allocate(size_t bytes)
{
    if (!enter("allocate", bytes) || !pe.arrivals)
        return "planted failure";
    pe.bytes = bytes;
    barrier();
    return NULL;
}

const char *xb_pe_write(const void *from)
{
    return pwrite(pe.file, from, pe.bytes, buffer_of(pe.rank)) == (ssize_t)pe.bytes ? NULL
                                                                                    : "no buffer";
}

static const char *read_buffer(int rank, void *to)
{
    return pread(pe.file, to, pe.bytes, buffer_of(rank)) == (ssize_t)pe.bytes ? NULL : "no buffer";
}

const char *xb_pe_read(void *to)
{
    return read_buffer(pe.rank, to);
}

const char *xb_pe_get(enum xb_get_scope scope, uint32_t threads, uint64_t gets, double *ns)
{
    if (!enter("get", threads))
        return "planted failure";
    if ((scope == XB_SCOPE_THREAD && threads != 1) || (scope == XB_SCOPE_WARP && threads != 32))
        return "the threads do not fit the scope";
    *ns = (double)gets * NS_PER_GET;
    if (is_planted("idle", "get"))
        return NULL;

    void *fetched = malloc(pe.bytes);
    const char *failure = fetched ? read_buffer(1 - pe.rank, fetched) : "out of memory";

    if (!failure)
        failure = xb_pe_write(fetched);
    free(fetched);
    return failure;
}
