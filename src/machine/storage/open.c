/*
 * Opening a path for a test. The path is resolved once, with O_PATH. Every decision and every later
 * open goes through that descriptor, so a link or a rename cannot redirect a write.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "machine/storage/storage.h"

struct xb_file_id xb_file_id_of(const struct stat *status)
{
    if (S_ISBLK(status->st_mode))
        return (struct xb_file_id){S_IFBLK, .device = status->st_rdev};
    return (struct xb_file_id){status->st_mode & S_IFMT, status->st_dev, status->st_ino};
}

bool xb_is_same_file(struct xb_file_id a, struct xb_file_id b)
{
    return a.type == b.type && a.device == b.device && a.inode == b.inode;
}

int xb_storage_locate(const struct xb_storage *storage)
{
    if (!storage->was_absent)
        return open(storage->path, O_PATH | O_CLOEXEC);

    const char *name = basename(storage->path);
    char *folder = NULL;

    if (asprintf(&folder, "%.*s.", (int)(name - storage->path), storage->path) < 0)
        return -1;

    const int located = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);

    free(folder);
    return located;
}

int xb_reopen(int descriptor, int flags)
{
    return open(xb_path("/proc/self/fd/%d", descriptor).text, flags | O_CLOEXEC);
}

static xb_status refuse(const char *action, xb_error *error)
{
    return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "cannot %s: %s", action, strerror(errno));
}

static xb_status refuse_sharing(const char *deed, xb_error *error)
{
    return XB_FAIL_WITH_HINT(error, XB_ERROR_UNAVAILABLE,
                             "name a folder, in which each process gets a file of its own",
                             "another process or rank has %s", deed);
}

xb_status xb_storage_find(const struct xb_storage *storage, int *located, xb_error *error)
{
    struct stat found;

    *located = xb_storage_locate(storage);
    if (*located < 0)
        return refuse("open it", error);
    if (fstat(*located, &found) == 0 && xb_is_same_file(xb_file_id_of(&found), storage->id))
        return XB_OK;
    close(*located);
    return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "it has been replaced since the run began");
}

static xb_status probe(struct xb_storage_call *call, xb_error *error)
{
    struct statfs space;
    int located;

    XB_TRY(xb_storage_find(&call->storage, &located, error));
    (void)fstatfs(located, &space);
    close(located);
    return XB_OK;
}

xb_status xb_storage_probe(const struct xb_storage *storage, struct xb_call_limit limit,
                           xb_error *error)
{
    struct xb_storage_call call = {"looking it up", probe, *storage, .descriptor = -1};

    return xb_storage_call(&call, limit, error);
}

/* ext4 with data=journal accepts O_DIRECT, but uses the page cache. Linux says so from 6.1 on. */
static bool ignores_direct_io(int descriptor)
{
#ifdef STATX_DIOALIGN
    struct statx status;

    return statx(descriptor, "", AT_EMPTY_PATH, STATX_DIOALIGN, &status) == 0 &&
           (status.stx_mask & STATX_DIOALIGN) && status.stx_dio_offset_align == 0;
#else
    (void)descriptor;
    return false;
#endif
}

/* A file system that has no direct I/O refuses O_DIRECT with EINVAL. */
static xb_status open_for_io(int located, int flags, struct xb_open_file *file, xb_error *error)
{
    file->descriptor = xb_reopen(located, flags | O_DIRECT);
    file->is_direct = file->descriptor >= 0;
    if (!file->is_direct && errno == EINVAL)
        file->descriptor = xb_reopen(located, flags);
    if (file->descriptor < 0)
        return refuse("open it", error);
    if (file->is_direct && ignores_direct_io(file->descriptor))
        file->is_direct = false;
    /* A request that readahead had already served would show the page cache's latency. */
    (void)posix_fadvise(file->descriptor, 0, 0, POSIX_FADV_RANDOM);
    return XB_OK;
}

/* A file is created without O_DIRECT, because a call that is refused for that still creates it. */
static xb_status open_created(int created, struct xb_open_file *file, xb_error *error)
{
    if (created < 0 && errno == EEXIST)
        return refuse_sharing("created it since the run began", error);
    if (created < 0)
        return refuse("create a file", error);

    const xb_status status = open_for_io(created, O_RDWR, file, error);

    close(created);
    return status;
}

/* Where O_TMPFILE is lacking, as on NFS, the file loses its name while it is still empty. */
static xb_status open_unnamed(int folder, struct xb_open_file *file, xb_error *error)
{
    int created = openat(folder, ".", O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);

    if (created >= 0 || errno != EOPNOTSUPP)
        return open_created(created, file, error);

    struct xb_path name = xb_path("/proc/self/fd/%d/.xferbench-XXXXXX", folder);

    created = mkostemp(name.text, O_CLOEXEC);
    if (created < 0)
        return refuse("create a file", error);

    const xb_status status = open_created(created, file, error);

    if (unlink(name.text) != 0 && status == XB_OK) {
        refuse("remove the name of its temporary file", error);
        close(file->descriptor);
        return error->status;
    }
    return status;
}

/* Programs lock with fcntl or with flock, and neither sees the other. Not every mount has them. */
static bool is_locked_by_another(int descriptor, bool writes)
{
    struct flock range = {.l_type = writes ? F_WRLCK : F_RDLCK};

    if (fcntl(descriptor, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK)
        return true;
    return flock(descriptor, (writes ? LOCK_EX : LOCK_SH) | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

static xb_status claim(const struct xb_storage *storage, int descriptor, xb_error *error)
{
    struct stat status;

    if (is_locked_by_another(descriptor, storage->is_writable))
        return refuse_sharing("locked the file", error);
    if (storage->kind == XB_STORAGE_NEW_FILE &&
        (fstat(descriptor, &status) != 0 || status.st_size > 0))
        return refuse_sharing("written to it since the run began", error);
    return XB_OK;
}

static xb_status open_located(const struct xb_storage *storage, int located,
                              struct xb_open_file *file, xb_error *error)
{
    const int create = O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC;

    if (storage->kind == XB_STORAGE_FOLDER)
        return open_unnamed(located, file, error);
    if (storage->kind == XB_STORAGE_BLOCK_DEVICE)
        return open_for_io(located, storage->is_writable ? O_RDWR | O_EXCL : O_RDONLY, file, error);
    if (storage->was_absent)
        XB_TRY(open_created(openat(located, basename(storage->path), create, 0666), file, error));
    else
        XB_TRY(open_for_io(located, storage->is_writable ? O_RDWR : O_RDONLY, file, error));

    const xb_status status = claim(storage, file->descriptor, error);

    if (status != XB_OK)
        close(file->descriptor);
    return status;
}

static xb_status find_and_open(struct xb_storage_call *call, xb_error *error)
{
    int located;

    XB_TRY(xb_storage_find(&call->storage, &located, error));

    const xb_status status = open_located(&call->storage, located, &call->opened, error);

    call->has_opened = status == XB_OK;
    close(located);
    return status;
}

xb_status xb_storage_open(const struct xb_storage *storage, struct xb_open_file *file,
                          struct xb_call_limit limit, xb_error *error)
{
    struct xb_storage_call call = {"opening it", find_and_open, *storage, .descriptor = -1};

    XB_TRY(xb_storage_call(&call, limit, error));
    *file = call.opened;
    return XB_OK;
}

static xb_status flush(struct xb_storage_call *call, xb_error *error)
{
    /* A file system that cannot be written, such as squashfs, may refuse the call. */
    if (fdatasync(call->descriptor) != 0 && call->storage.is_writable)
        return XB_FAIL(error, XB_ERROR_SYSTEM, "cannot flush it: %s", strerror(errno));
    (void)posix_fadvise(call->descriptor, 0, 0, POSIX_FADV_DONTNEED);
    return XB_OK;
}

xb_status xb_storage_flush(const struct xb_storage *storage, int descriptor,
                           struct xb_call_limit limit, xb_error *error)
{
    struct xb_storage_call call = {"flushing it", flush, *storage, .descriptor = descriptor};

    return xb_storage_call(&call, limit, error);
}

/*
 * xfs and btrfs free a file that has no name only some time after it is closed. Even once it is
 * empty, btrfs keeps its blocks until the next commit.
 */
static xb_status release_space(struct xb_storage_call *call, xb_error *error)
{
    struct statfs mount;

    if (call->storage.kind != XB_STORAGE_FOLDER)
        return XB_OK;
    if (ftruncate(call->descriptor, 0) != 0)
        return refuse("empty its temporary file", error);
    if (fstatfs(call->descriptor, &mount) == 0 && mount.f_type == BTRFS_SUPER_MAGIC)
        (void)syncfs(call->descriptor);
    return XB_OK;
}

xb_status xb_storage_close(const struct xb_storage *storage, int descriptor,
                           struct xb_call_limit limit, xb_error *error)
{
    struct xb_storage_call call = {"closing it", release_space, *storage, descriptor,
                                   .closes = true};

    return xb_storage_call(&call, limit, error);
}
