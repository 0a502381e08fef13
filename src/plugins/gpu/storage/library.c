#include "plugins/gpu/storage/library.h"

#include <stdlib.h>
#include <sys/shm.h>
#include <unistd.h>

#include "base/symbols.h"
#include "base/text.h"

#define LOG_VARIABLE "CUFILE_LOGFILE_PATH"

/* ---- The statistics ---- */

/* Only this level counts by GPU, and by path. */
enum { STATISTICS_LEVEL = 3 };

struct request_counts {
    uint64_t bytes_and_times[4];
    uint64_t total;
    uint64_t peer_to_peer; /* direct, by the kernel's P2PDMA */
    uint64_t by_module;    /* direct, by nvidia-fs or hipFile's fast path */
    uint64_t posix;
};

struct gpu_statistics {
    struct xb_uuid uuid;
    struct request_counts reads;
    uint64_t of_reads[5];
    struct request_counts writes;
    uint64_t of_writes_and_buffers[8];
};

/*
 * The library is not told the size of this. It writes under 5 KiB today, but the totals have grown
 * from one release of cuFile to the next, so there is room for many times that.
 */
struct statistics {
    uint64_t totals[128];
    uint32_t gpu_count;
    struct gpu_statistics gpus[256];
};

/* cuFile lists GPUs in its own order. A search finds the UUID however long the totals are. */
static bool find_by_uuid(const struct statistics *all, int device, const struct xb_uuid *uuid,
                         struct gpu_statistics *found)
{
    const void *start = memmem(all, sizeof *all - sizeof *found, uuid, sizeof *uuid);

    (void)device;
    if (start)
        memcpy(found, start, sizeof *found);
    return start != NULL;
}

/* hipFile 0.5 leaves the UUIDs empty. Counts that do not add up come from another layout. */
static bool find_by_number(const struct statistics *all, int device, const struct xb_uuid *uuid,
                           struct gpu_statistics *found)
{
    (void)uuid;
    *found = all->gpus[device];
    return found->reads.total == found->reads.by_module + found->reads.posix &&
           found->writes.total == found->writes.by_module + found->writes.posix;
}

/* ---- What the two libraries do not share ---- */

struct xb_library_api {
    const char *prefix;
    const char *close; /* the name of that call, after the prefix */
    size_t version;    /* the offset of the form of GetVersion that it has */
    bool (*find_gpu)(const struct statistics *all, int device, const struct xb_uuid *uuid,
                     struct gpu_statistics *found);
    bool opens_by_name;
    const char *hint;
};

#define CALL(member) offsetof(struct xb_file_library, member)

static const struct xb_library_api apis[] = {
    {"cuFile", "DriverClose_v2", CALL(version_number), find_by_uuid, true,
     "gdscheck -p checks the system, and " LOG_VARIABLE "=FILE makes cuFile write its log"},
    {"hipFile", "DriverClose", CALL(version_parts), find_by_number, false,
     "ais-check checks the system"},
};

struct xb_gpu_io_counts xb_library_counts(const struct xb_file_library *library, int device,
                                          const struct xb_uuid *uuid, bool writes)
{
    struct statistics all = {0};
    struct gpu_statistics gpu;

    if (!library->get_statistics || library->get_statistics(&all).code != 0 ||
        !library->api->find_gpu(&all, device, uuid, &gpu))
        return (struct xb_gpu_io_counts){0};

    const struct request_counts *counts = writes ? &gpu.writes : &gpu.reads;

    return (struct xb_gpu_io_counts){.direct = counts->peer_to_peer + counts->by_module,
                                     .fallback = counts->posix};
}

/* ---- Errors ---- */

/* Both libraries number their codes alike. Those that only our own fault could cause are absent. */
static const struct cause {
    int code;
    const char *words;
} causes[] = {
    {5001, "its kernel driver is not loaded, and its fallback is not allowed"},
    {5004, "its kernel driver is of another version"},
    {5007, "it does not support this platform"},
    {5008, "it does not support this file system"},
    {5009, "it does not support this GPU"},
    {5010, "its kernel driver failed"},
    {XB_LIBRARY_RUNTIME_FAILED, "a call of the GPU's runtime failed"},
    {5013, "it does not support this kind of memory"},
    {5018, "it does not support this type of file"},
    {5019, "it does not support the flags that the file was opened with"},
    {5020, "the file system has no direct I/O"},
    {5025, "permission was denied"},
    {5027, "it could not register the file, as when udev does not describe the drive"},
    {5029, "it did not find the GPU"},
    {5030, "it had an internal error"},
    {XB_LIBRARY_CANNOT_REOPEN, "it could not open the file again"},
    {5033, "its kernel driver did not start"},
    {5034, "its configuration excludes this file"},
    {5036, "it could not pin GPU memory"},
    {5043, "it ran out of memory"},
    {5044, "it had an I/O error"},
};

xb_status xb_library_fail(const struct xb_file_library *library, xb_status status, const char *what,
                          struct xb_library_status failure, xb_error *error)
{
    const char *words = "it gave no known cause";
    char runtime[48] = "";

    for (size_t c = 0; c < XB_COUNT(causes); c++)
        if (causes[c].code == failure.code)
            words = causes[c].words;
    if (failure.code == XB_LIBRARY_RUNTIME_FAILED && failure.runtime_code != 0)
        xb_format(runtime, sizeof runtime, ", the runtime's %d", failure.runtime_code);
    return XB_FAIL_WITH_HINT(error, status, library->api->hint, "%s %s: %s (code %d%s)",
                             library->name, what, words, failure.code, runtime);
}

/* ---- Starting and stopping ---- */

/* Older releases, such as 1.13, have no call that does this. */
void xb_library_redirect_log(void)
{
    setenv(LOG_VARIABLE, "/dev/null", 0);
}

static bool bind_calls(void *handle, const char *prefix, const struct xb_symbol *symbols,
                       size_t count, struct xb_file_library *library)
{
    bool all = true;

    for (size_t s = 0; s < count; s++) {
        char name[64];
        const struct xb_symbol whole = {
            xb_format(name, sizeof name, "%s%s", prefix, symbols[s].name), symbols[s].offset};

        all &= xb_bind_symbols(handle, &whole, 1, library);
    }
    return all;
}

static bool bind_api(void *handle, const struct xb_library_api *api,
                     struct xb_file_library *library)
{
    const struct xb_symbol required[] = {
        {"DriverOpen", CALL(open)},
        {api->close, CALL(close)},
        {"HandleRegister", CALL(register_file)},
        {"HandleDeregister", CALL(deregister_file)},
        {"BufRegister", CALL(register_buffer)},
        {"BufDeregister", CALL(deregister_buffer)},
        {"Read", CALL(read)},
        {"Write", CALL(write)},
    };
    const struct xb_symbol optional[] = {
        {"GetVersion", api->version},
        {"SetStatsLevel", CALL(set_statistics_level)},
        {"StatsStart", CALL(start_statistics)},
        {"GetStatsL3", CALL(get_statistics)},
    };

    if (!bind_calls(handle, api->prefix, required, XB_COUNT(required), library))
        return false;
    bind_calls(handle, api->prefix, optional, XB_COUNT(optional), library);
    library->api = api;
    library->opens_by_name = api->opens_by_name;
    return true;
}

static void read_version(struct xb_file_library *library)
{
    const char *prefix = library->api->prefix;
    int number = 0;
    unsigned parts[3];

    if (library->version_number && library->version_number(&number).code == 0 && number > 0)
        xb_format(library->name, sizeof library->name, "%s %d.%d", prefix, number / 1000,
                  number % 1000 / 10);
    else if (library->version_parts &&
             library->version_parts(&parts[0], &parts[1], &parts[2]).code == 0)
        xb_format(library->name, sizeof library->name, "%s %u.%u.%u", prefix, parts[0], parts[1],
                  parts[2]);
    else
        xb_format(library->name, sizeof library->name, "%s", prefix);
}

/* hipFile counts without being asked. If cuFile will not, the path is reported as unknown. */
static void start_counting(const struct xb_file_library *library)
{
    if (!library->set_statistics_level || !library->start_statistics ||
        library->set_statistics_level(STATISTICS_LEVEL).code != 0 ||
        library->start_statistics().code != 0)
        return;

    /*
     * cuFile keeps the counts in locked shared memory whose key is the process's id, which a killed
     * process would leave behind. Once it is marked for removal, it ends with the process.
     */
    const int segment = shmget(getpid(), 0, 0);
    struct shmid_ds facts;

    if (segment >= 0 && shmctl(segment, IPC_STAT, &facts) == 0 && facts.shm_cpid == getpid())
        shmctl(segment, IPC_RMID, NULL);
}

static xb_status load(struct xb_file_library *library, xb_error *error)
{
    void *handle = NULL;

    XB_TRY(xb_vendor_load_file_library(&handle, error));
    for (size_t a = 0; !bind_api(handle, &apis[a], library);)
        if (++a == XB_COUNT(apis))
            return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                           "the GPU's storage library is too old: it lacks some of the calls");
    read_version(library);
    return XB_OK;
}

xb_status xb_library_find(char *name, size_t size, xb_error *error)
{
    struct xb_file_library library = {0};

    XB_TRY(load(&library, error));
    xb_format(name, size, "%s", library.name);
    return XB_OK;
}

static xb_status start(struct xb_file_library *library, xb_error *error)
{
    XB_TRY(load(library, error));

    const struct xb_library_status opened = library->open();

    if (opened.code != 0)
        return xb_library_fail(library, XB_ERROR_UNAVAILABLE, "did not start", opened, error);
    start_counting(library);
    return XB_OK;
}

xb_status xb_library_start(struct xb_backend *backend, xb_error *error)
{
    if (!backend->file_library) {
        backend->file_library = calloc(1, sizeof *backend->file_library);
        if (!backend->file_library)
            return XB_OUT_OF_MEMORY(error);
        (void)start(backend->file_library, &backend->file_library->failure);
    }
    if (backend->file_library->failure.status != XB_OK)
        *error = backend->file_library->failure;
    return backend->file_library->failure.status;
}

void xb_library_stop(struct xb_backend *backend)
{
    struct xb_file_library *library = backend->file_library;

    /* A file that is still open belongs to a thread that never came back from the library. */
    if (!library || library->open_files > 0)
        return;
    if (library->failure.status == XB_OK && !backend->stuck)
        (void)library->close();
    free(library);
    backend->file_library = NULL;
}
