/*
 * A strict fake of cuFile, or with FAKE_HIPFILE of hipFile, for simulated GPUs. It aborts on a call
 * that the real library forbids, and at its close says on standard error what was done. Variables:
 *   FAKE_FILE_PATHS=LETTERS   for each device: d(irect), p(eer to peer), f(allback), m(ixed), or
 *                             n(ot counted). The default is d. Unaligned requests always fall back
 *   FAKE_FILE_FAIL=CALL:CODE  open, handle, buffer, level or statistics always fails with the code.
 *                             The third read or write returns it, or if it is positive sets errno
 *   FAKE_FILE_MOST=BYTES      no request moves more
 *   FAKE_FILE_LOSES=1         every third request reports success, but moves nothing
 *   FAKE_FILE_LATER=1         the totals of the statistics are longer, as in a later release
 * With FAKE_WITHOUT_STATISTICS defined, it is a cuFile from before they and its version had calls.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <unistd.h>

#include "plugins/gpu/sim/file_library.h"

#ifdef FAKE_HIPFILE
#define API(name) hipFile##name
#define CLOSE hipFileDriverClose
enum { IS_CUFILE = false };
#else
#define API(name) cuFile##name
#define CLOSE cuFileDriverClose_v2
enum { IS_CUFILE = true };
#endif

enum { ALIGNMENT = 4096, MOST = 64, DEVICES = 16 };

/* Offsets in the statistics of level 3, and then in the record of one GPU. */
enum { GPU_COUNT = 1024, FIRST_GPU = 1032, GPU_BYTES = 248, LATER_BYTES = 112 };
enum { READ_COUNTS = 48, WRITE_COUNTS = 152 };
enum count { TOTAL, PEER_TO_PEER, BY_MODULE, POSIX, COUNTS };

typedef struct {
    int code;
    int runtime_code;
} answer;

struct description {
    int type;
    union {
        int descriptor;
        void *other;
    } handle;
    const void *operations;
};

struct file {
    bool is_registered;
    int descriptor;
    int buffered;
};

struct buffer {
    const char *data;
    size_t bytes;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    bool is_open;
    int level;
    bool counts_requests;
    void *segment;
    struct file files[MOST];
    struct buffer buffers[MOST];
    uint64_t counts[DEVICES][2][COUNTS];
    unsigned handles, registrations, requests;
} state;

#pragma GCC visibility push(default)
const struct sim_library_services *sim_services;
answer API(DriverOpen)(void);
answer CLOSE(void);
answer API(HandleRegister)(struct file **handle, const struct description *description);
void API(HandleDeregister)(struct file *file);
answer API(BufRegister)(const void *data, size_t bytes, int flags);
answer API(BufDeregister)(const void *data);
ssize_t API(Read)(struct file *file, char *data, size_t bytes, off_t file_offset, off_t offset);
ssize_t API(Write)(struct file *file, char *data, size_t bytes, off_t file_offset, off_t offset);
answer API(GetStatsL3)(char *statistics);
answer hipFileGetVersion(unsigned *major, unsigned *minor, unsigned *patch);
answer cuFileGetVersion(int *version);
answer cuFileSetStatsLevel(int level);
answer cuFileStatsStart(void);
#pragma GCC visibility pop

static void require(bool is_allowed, const char *what)
{
    if (is_allowed)
        return;
    fprintf(stderr, "the storage library refuses %s\n", what);
    abort();
}

static int planted(const char *call)
{
    const char *plant = getenv("FAKE_FILE_FAIL");
    const size_t length = strlen(call);

    return plant && strncmp(plant, call, length) == 0 ? (int)strtol(plant + length + 1, NULL, 10)
                                                      : 0;
}

static answer outcome(const char *call)
{
    require(state.is_open, "a call while it is closed");
    return (answer){planted(call), planted(call) == 5011 ? 201 : 0};
}

static struct buffer *buffer_at(const void *data)
{
    for (struct buffer *buffer = state.buffers; buffer < state.buffers + MOST; buffer++)
        if (buffer->data == data)
            return buffer;
    return NULL;
}

answer API(DriverOpen)(void)
{
    require(!state.is_open, "a second open");
    if (IS_CUFILE) {
        const char *log = getenv("CUFILE_LOGFILE_PATH");

        close(open(log ? log : "cufile.log", O_WRONLY | O_CREAT | O_APPEND, 0600));
    }
    fprintf(stderr, "storage library opens\n");
    memset(&state, 0, sizeof state);
    state.is_open = planted("open") == 0;
    state.counts_requests = !IS_CUFILE;
    return (answer){planted("open"), 0};
}

answer CLOSE(void)
{
    require(state.is_open, "a close while it is closed");
    for (int i = 0; i < MOST; i++)
        require(!state.files[i].is_registered && !state.buffers[i].data, "a close after a leak");
    require(!state.segment || shmdt(state.segment) != 0 || shmget(getpid(), 0, 0) < 0,
            "shared memory that a killed process would have left behind");
    state.is_open = false;
    fprintf(stderr, "storage library closed: files %u buffers %u requests %u\n", state.handles,
            state.registrations, state.requests);
    return (answer){0};
}

/* cuFile reads the link and opens the path. hipFile opens the link. */
static int open_again(int descriptor, int flags)
{
    char link[32];
    char path[PATH_MAX] = "";

    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    require(readlink(link, path, sizeof path - 1) > 0, "that descriptor");
    return open(IS_CUFILE ? path : link, flags);
}

answer API(HandleRegister)(struct file **handle, const struct description *description)
{
    const int descriptor = description->handle.descriptor;
    const int flags = fcntl(descriptor, F_GETFL);
    struct file *file = NULL;

    require(description->type == 1 && !description->operations && flags >= 0, "that description");
    require(!(flags & (O_TMPFILE | O_NONBLOCK | O_NOFOLLOW | O_NOATIME | O_APPEND)), "those flags");
    for (struct file *each = state.files; each < state.files + MOST; each++) {
        require(!each->is_registered || each->descriptor != descriptor, "one descriptor twice");
        file = each->is_registered ? file : each;
    }
    require(file != NULL, "so many files");
    require(!IS_CUFILE || flags & O_DIRECT, "a file that it may fail to open for direct I/O");
    if (outcome("handle").code != 0)
        return outcome("handle");

    const int buffered = open_again(descriptor, flags & ~O_DIRECT);

    if (buffered < 0)
        return (answer){5031, 0};
    *file = (struct file){true, descriptor, buffered};
    *handle = file;
    state.handles++;
    return (answer){0};
}

void API(HandleDeregister)(struct file *file)
{
    require(state.is_open && file->is_registered, "to deregister that file");
    require(fcntl(file->descriptor, F_GETFL) >= 0, "a file that was closed while registered");
    close(file->buffered);
    file->is_registered = false;
}

answer API(BufRegister)(const void *data, size_t bytes, int flags)
{
    require(flags == 0 && sim_services->owner(data, bytes) >= 0, "to register that memory");
    require(!buffer_at(data) && buffer_at(NULL), "one buffer twice, or so many");
    if (outcome("buffer").code != 0)
        return outcome("buffer");
    *buffer_at(NULL) = (struct buffer){data, bytes};
    state.registrations++;
    return (answer){0};
}

answer API(BufDeregister)(const void *data)
{
    struct buffer *buffer = buffer_at(data);

    require(state.is_open && buffer, "to deregister that memory");
    require(sim_services->owner(data, buffer->bytes) >= 0, "memory that is freed, or not current");
    buffer->data = NULL;
    return (answer){0};
}

/* Returns the number of the request, from 1. */
static unsigned count_request(int device, bool writes, bool is_aligned)
{
    const char *paths = getenv("FAKE_FILE_PATHS");
    const int path = paths && strlen(paths) > (size_t)device ? paths[device] : 'd';
    uint64_t *counts = state.counts[device][writes];

    pthread_mutex_lock(&lock);

    const unsigned number = ++state.requests;
    const bool falls_back = !is_aligned || path == 'f' || (path == 'm' && counts[TOTAL] % 2);

    if (state.counts_requests && path != 'n') {
        counts[TOTAL]++;
        counts[falls_back ? POSIX : path == 'p' ? PEER_TO_PEER : BY_MODULE]++;
    }
    pthread_mutex_unlock(&lock);
    return number;
}

static ssize_t move(int descriptor, bool writes, char *data, size_t bytes, off_t file_offset)
{
    char *bounce = aligned_alloc(ALIGNMENT, (bytes / ALIGNMENT + 1) * ALIGNMENT);

    require(bounce != NULL, "so long a request");
    if (writes)
        sim_services->copy(bounce, data, bytes);

    const ssize_t moved = writes ? pwrite(descriptor, bounce, bytes, file_offset)
                                 : pread(descriptor, bounce, bytes, file_offset);

    if (!writes && moved > 0)
        sim_services->copy(data, bounce, (size_t)moved);
    free(bounce);
    return moved;
}

static ssize_t request(const struct file *file, bool writes, char *data, size_t bytes,
                       off_t file_offset, off_t offset)
{
    const int device = sim_services->owner(data + offset, bytes);
    const struct buffer *buffer = buffer_at(data);
    const char *most = getenv("FAKE_FILE_MOST");
    const int code = planted(writes ? "write" : "read");

    require(state.is_open && file->is_registered && bytes > 0, "that request");
    require(device >= 0, "memory that is not the current device's");
    require(!buffer || (size_t)offset + bytes <= buffer->bytes, "a request past the registration");
    for (const struct buffer *each = state.buffers; each < state.buffers + MOST; each++)
        require(!each->data || data <= each->data || data >= each->data + each->bytes,
                "an address inside a registered buffer");
    if (most && bytes > strtoul(most, NULL, 10))
        bytes = strtoul(most, NULL, 10);

    const bool is_aligned =
        ((uintptr_t)(data + offset) | bytes | (size_t)file_offset) % ALIGNMENT == 0;
    const unsigned number = count_request(device, writes, is_aligned);

    if (code != 0 && number == 3) {
        errno = code > 0 ? code : EDOM;
        return code > 0 ? -1 : code;
    }
    if (getenv("FAKE_FILE_LOSES") && number % 3 == 0)
        return (ssize_t)bytes;
    return move(is_aligned ? file->descriptor : file->buffered, writes, data + offset, bytes,
                file_offset);
}

ssize_t API(Read)(struct file *file, char *data, size_t bytes, off_t file_offset, off_t offset)
{
    return request(file, false, data, bytes, file_offset, offset);
}

ssize_t API(Write)(struct file *file, char *data, size_t bytes, off_t file_offset, off_t offset)
{
    return request(file, true, data, bytes, file_offset, offset);
}

#ifndef FAKE_WITHOUT_STATISTICS

/* cuFile's GPUs have UUIDs, and are not in the runtime's order. hipFile's are the opposite. */
answer API(GetStatsL3)(char *statistics)
{
    const size_t longer = getenv("FAKE_FILE_LATER") ? LATER_BYTES : 0;
    const uint32_t count = DEVICES;

    if (outcome("statistics").code != 0)
        return outcome("statistics");
    if (IS_CUFILE && state.level < 3)
        return (answer){5022, 0};
    memset(statistics, 0, longer + FIRST_GPU + (size_t)DEVICES * GPU_BYTES);
    memcpy(statistics + longer + GPU_COUNT, &count, sizeof count);
    pthread_mutex_lock(&lock);
    for (int device = 0; device < DEVICES; device++) {
        const size_t place = (size_t)(IS_CUFILE ? DEVICES - 1 - device : device);
        char *gpu = statistics + longer + FIRST_GPU + place * GPU_BYTES;

        memset(gpu, IS_CUFILE ? SIM_UUID_BYTE(device) : 0, 16);
        memcpy(gpu + READ_COUNTS, state.counts[device][0], sizeof state.counts[device][0]);
        memcpy(gpu + WRITE_COUNTS, state.counts[device][1], sizeof state.counts[device][1]);
    }
    pthread_mutex_unlock(&lock);
    return (answer){0};
}

#ifdef FAKE_HIPFILE

answer hipFileGetVersion(unsigned *major, unsigned *minor, unsigned *patch)
{
    *major = 0;
    *minor = 5;
    if (patch)
        *patch = 0;
    return (answer){0};
}

#else

answer cuFileGetVersion(int *version)
{
    *version = 1170;
    return (answer){0};
}

answer cuFileSetStatsLevel(int level)
{
    state.level = outcome("level").code == 0 ? level : 0;
    return outcome("level");
}

answer cuFileStatsStart(void)
{
    require(state.is_open && state.level > 0, "to count before it has a level");
    state.counts_requests = true;
    state.segment = shmat(shmget(getpid(), ALIGNMENT, IPC_CREAT | IPC_EXCL | 0600), NULL, 0);
    return (answer){0};
}

#endif
#endif
