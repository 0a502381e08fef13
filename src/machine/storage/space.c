/* Whether a test's regions fit on their paths. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/number.h"
#include "machine/storage/storage.h"

uint64_t xb_storage_add_region(struct xb_storage_demand *demand, int index, uint64_t bytes)
{
    const uint64_t offset = xb_io_aligned(demand->bytes[index]);

    demand->bytes[index] = offset + bytes;
    return offset;
}

static xb_status refuse(uint64_t needed, const char *holder, uint64_t capacity, xb_error *error)
{
    return XB_FAIL_WITH_HINT(error, XB_ERROR_UNAVAILABLE, "use a smaller size",
                             "the test needs %s, but %s %s",
                             xb_size_words_beside(needed, capacity).text, holder,
                             xb_size_words_beside(capacity, needed).text);
}

/* Reading a hole, or an extent that was allocated but never written, does not reach the drive. */
static xb_status check_length(const struct xb_storage *storage, int descriptor, uint64_t bytes,
                              xb_error *error)
{
    const bool is_device = storage->kind == XB_STORAGE_BLOCK_DEVICE;
    const uint64_t needed = storage->is_writable ? xb_io_aligned(bytes) : bytes;
    const off_t length = lseek(descriptor, 0, SEEK_END);
    const off_t hole = is_device ? -1 : lseek(descriptor, 0, SEEK_HOLE);

    if (length >= 0 && needed > (uint64_t)length)
        return refuse(needed, is_device ? "the device has" : "the file is only read, and has",
                      (uint64_t)length, error);
    if (hole >= 0 && needed > (uint64_t)hole)
        return XB_FAIL_WITH_HINT(error, XB_ERROR_UNAVAILABLE,
                                 "name a folder, or a file that has been written in full",
                                 "the file has a hole or an unwritten extent at byte %" PRId64
                                 ", which would be read without the drive",
                                 (int64_t)hole);
    return XB_OK;
}

static xb_status check_open_file(struct xb_storage_call *call, xb_error *error)
{
    return check_length(&call->storage, call->descriptor, call->bytes, error);
}

xb_status xb_storage_check_length(const struct xb_storage *storage, int descriptor, uint64_t bytes,
                                  struct xb_call_limit limit, xb_error *error)
{
    struct xb_storage_call call = {"looking for holes", check_open_file, *storage, descriptor,
                                   .bytes = bytes};

    return xb_storage_call(&call, limit, error);
}

static xb_status check_fixed_size(const struct xb_storage *storage, int located, uint64_t bytes,
                                  xb_error *error)
{
    const int descriptor = xb_reopen(located, O_RDONLY);

    if (descriptor < 0)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "cannot open it: %s", strerror(errno));

    const xb_status status = check_length(storage, descriptor, bytes, error);

    close(descriptor);
    return status;
}

/* The blocks that a named file already has need not be free. */
static uint64_t growth_of(const struct xb_storage *storage, uint64_t bytes)
{
    struct stat status;

    if (storage->kind == XB_STORAGE_FOLDER || stat(storage->path, &status) != 0)
        return xb_io_aligned(bytes);
    return xb_io_aligned(bytes) -
           XB_LESSER(xb_io_aligned(bytes), (uint64_t)status.st_blocks * S_BLKSIZE);
}

/* Subvolumes of btrfs, and an overlay and its upper layer, share a device but not its number. */
static bool share_space(const struct xb_storage *a, const struct xb_storage *b)
{
    return a->id.device == b->id.device || (a->device[0] && strcmp(a->device, b->device) == 0);
}

static xb_status check_free_space(const struct xb_machine *machine,
                                  const struct xb_storage_demand *demand, int index, int located,
                                  xb_error *error)
{
    const struct xb_storage *paths = machine->storage;
    const uint64_t length = xb_io_aligned(demand->bytes[index]);
    uint64_t needed = 0;
    struct statvfs space;
    struct rlimit limit;

    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && length > limit.rlim_cur)
        return refuse(length, "the limit on the size of a file (ulimit -f) is", limit.rlim_cur,
                      error);
    for (int s = 0; s < machine->storage_count; s++)
        if (xb_storage_can_grow(&paths[s]) && share_space(&paths[s], &paths[index]))
            needed += growth_of(&paths[s], demand->bytes[s]);
    /* A file system with no limit, such as ramfs, reports no blocks. */
    if (fstatvfs(located, &space) == 0 && space.f_blocks > 0 &&
        needed > (uint64_t)space.f_bavail * space.f_frsize)
        return refuse(needed, "the free space of the file system is",
                      (uint64_t)space.f_bavail * space.f_frsize, error);
    return XB_OK;
}

static xb_status check_path(const struct xb_machine *machine,
                            const struct xb_storage_demand *demand, int index, xb_error *error)
{
    const struct xb_storage *storage = &machine->storage[index];
    int located;

    XB_TRY(xb_storage_find(storage, &located, error));

    const xb_status status = xb_storage_can_grow(storage)
                                 ? check_free_space(machine, demand, index, located, error)
                                 : check_fixed_size(storage, located, demand->bytes[index], error);

    close(located);
    return status;
}

xb_status xb_storage_check_space(const struct xb_machine *machine,
                                 const struct xb_storage_demand *demand, xb_error *error)
{
    for (int s = 0; s < machine->storage_count; s++)
        if (demand->bytes[s] > 0 && check_path(machine, demand, s, error) != XB_OK)
            return xb_storage_error_context(machine, s, error);
    return XB_OK;
}

/* Some file systems clear the blocks that they allocate, which takes time. */
enum { ALLOCATED_AT_ONCE = 256 << 20 };

/* The first piece leaves the file's length in `count`, for the others. */
static xb_status allocate_piece(struct xb_storage_call *call, xb_error *error)
{
    const int descriptor = call->descriptor;
    const off_t start = (off_t)call->offset;
    const off_t end = (off_t)XB_LESSER(call->offset + ALLOCATED_AT_ONCE, call->bytes);
    const off_t before = start == 0 ? lseek(descriptor, 0, SEEK_END) : call->count;

    call->count = before;
    if (before >= 0 && fallocate(descriptor, 0, start, end - start) == 0)
        return XB_OK;
    if (before >= 0 && errno == EOPNOTSUPP && (before >= end || ftruncate(descriptor, end) == 0))
        return XB_OK;
    xb_error_set(error, XB_ERROR_SYSTEM, "cannot allocate %s: %s", xb_size_words(call->bytes).text,
                 strerror(errno));
    /* A failed call keeps the blocks that it got, which would leave the disk full. */
    if (before >= 0 && before < end && ftruncate(descriptor, before) != 0)
        xb_error_hint(error, "the file may have grown");
    return XB_ERROR_SYSTEM;
}

xb_status xb_storage_allocate(const struct xb_storage *storage, int descriptor, uint64_t bytes,
                              struct xb_call_limit limit, xb_error *error)
{
    struct xb_storage_call call = {"allocating its space", allocate_piece, *storage, descriptor,
                                   .bytes = xb_io_aligned(bytes)};

    for (; call.offset < call.bytes; call.offset += ALLOCATED_AT_ONCE)
        XB_TRY(xb_storage_call(&call, limit, error));
    return XB_OK;
}
