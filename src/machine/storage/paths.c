/* Turning the `storage_paths` setting into a description of each path. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "machine/storage/storage.h"

static bool may_access(const struct xb_storage *storage, int mode)
{
    return faccessat(AT_FDCWD, storage->path, mode, AT_EACCESS) == 0;
}

static bool holds_devices(const struct xb_storage *storage, const char *folder)
{
    char *real = realpath(folder, NULL);
    const struct xb_path path = xb_path("%s/", real ? real : "");

    free(real);
    if (strncmp(path.text, "/dev/shm/", strlen("/dev/shm/")) == 0)
        return false;
    return strncmp(path.text, "/dev/", strlen("/dev/")) == 0 ||
           strcmp(storage->file_system, "devtmpfs") == 0;
}

/* Each function that is named describe_* returns the path's problem, or NULL. */

static const char *describe_absent(struct xb_storage *storage, int folder)
{
    const struct xb_path link = xb_path("/proc/self/fd/%d", folder);
    struct stat status;

    /* A mistyped device name would become a file in memory. */
    if (holds_devices(storage, link.text))
        return "there is no such device";
    if (lstat(storage->path, &status) == 0)
        return "it is a symbolic link to nothing";
    storage->is_writable = faccessat(AT_FDCWD, link.text, W_OK | X_OK, AT_EACCESS) == 0;
    return storage->is_writable ? NULL : "it does not exist, and its folder is not writable";
}

static const char *describe_folder(struct xb_storage *storage)
{
    storage->kind = XB_STORAGE_FOLDER;
    if (!may_access(storage, X_OK))
        return "this user may not enter the folder";
    storage->is_writable = may_access(storage, W_OK);
    return storage->is_writable ? NULL
                                : "the folder is not writable; to read only, name a file in it";
}

static const char *describe_file(struct xb_storage *storage, const struct stat *status,
                                 bool allow_overwrite)
{
    const bool is_empty = status->st_size == 0;

    storage->kind = is_empty ? XB_STORAGE_NEW_FILE : XB_STORAGE_FILE;
    if (!may_access(storage, R_OK))
        return "this user may not read the file";
    storage->is_writable = (is_empty || allow_overwrite) && may_access(storage, W_OK);
    return is_empty && !storage->is_writable ? "the file is empty, and not writable" : NULL;
}

static const char *describe_device(struct xb_storage *storage, int located, bool allow_write)
{
    const int descriptor = xb_reopen(located, O_RDONLY | (allow_write ? O_EXCL : 0));
    int is_read_only = 0;

    storage->kind = XB_STORAGE_BLOCK_DEVICE;
    if (descriptor < 0)
        return errno == EBUSY ? "the device is mounted or in use, so it cannot be overwritten"
                              : strerror(errno);
    ioctl(descriptor, BLKROGET, &is_read_only);
    storage->is_writable = allow_write && !is_read_only && may_access(storage, W_OK);
    close(descriptor);
    return NULL;
}

/* The files of /proc and /sys look empty, but writing to one gives the kernel an order. */
static bool stores_nothing(const struct xb_storage *storage, int located)
{
    struct statvfs space;

    return storage->medium != XB_MEDIUM_MEMORY &&
           strncmp(storage->file_system, "fuse", strlen("fuse")) != 0 &&
           fstatvfs(located, &space) == 0 && space.f_blocks == 0;
}

static const char *describe_located(struct xb_storage *storage, int located,
                                    const struct xb_storage_settings *settings)
{
    struct stat status;

    if (fstat(located, &status) != 0)
        return strerror(errno);
    storage->id = xb_file_id_of(&status);
    if (S_ISBLK(status.st_mode))
        return describe_device(storage, located, settings->allow_block_write);
    if (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode))
        return "it is not a folder, a regular file or a block device";
    if (stores_nothing(storage, located))
        return "its file system stores no data";
    if (storage->was_absent)
        return describe_absent(storage, located);
    if (S_ISDIR(status.st_mode))
        return describe_folder(storage);
    return describe_file(storage, &status, settings->allow_overwrite);
}

static void examine(struct xb_storage *storage, const struct xb_storage_settings *settings,
                    struct xb_arena *arena)
{
    int located = xb_storage_locate(storage);

    if (located < 0 && errno == ENOENT) {
        storage->was_absent = true;
        located = xb_storage_locate(storage);
    }
    if (located < 0) {
        storage->problem = xb_arena_string(
            arena, errno == ENOENT ? "neither it nor its folder exists" : strerror(errno));
        return;
    }

    const struct xb_backing backing = xb_backing_of(located);

    storage->medium = backing.medium;
    storage->file_system = xb_arena_string(arena, backing.file_system.text);
    storage->device = xb_arena_string(arena, backing.device.text);
    if (!arena->failed)
        storage->problem = xb_arena_string(arena, describe_located(storage, located, settings));
    close(located);
}

/* Two entries for one folder are harmless, since each gets a file of its own. */
static bool are_one_file(const struct xb_storage *a, const struct xb_storage *b)
{
    return !a->problem && !b->problem && a->kind == b->kind && a->kind != XB_STORAGE_FOLDER &&
           xb_is_same_file(a->id, b->id) &&
           (!a->was_absent || strcmp(basename(a->path), basename(b->path)) == 0);
}

/* Returns why the list as a whole is probably not what was meant, or NULL. */
static const char *problem_of_list(const struct xb_storage *storage, int count,
                                   struct xb_arena *arena)
{
    for (int s = 0; s < count; s++) {
        if (!storage[s].path[0])
            return xb_arena_printf(arena, "entry S%d of the storage paths is empty", s);
        for (int other = 0; other < s; other++)
            if (are_one_file(&storage[other], &storage[s]))
                return xb_arena_printf(arena, "S%d and S%d are the same %s", other, s,
                                       storage[s].kind == XB_STORAGE_BLOCK_DEVICE ? "device"
                                                                                  : "file");
    }
    return NULL;
}

/* Cuts the next entry off the list, without the blanks around it. */
static const char *take_entry(char **list)
{
    char *entry = strsep(list, ",");
    size_t length = strlen(entry);

    while (length > 0 && isspace((unsigned char)entry[length - 1]))
        entry[--length] = '\0';
    return entry + strspn(entry, " \t\r\n");
}

static bool has_entry(const char *list)
{
    return list && list[strspn(list, ", \t\r\n")] != '\0';
}

xb_status xb_machine_add_storage(struct xb_machine *machine,
                                 const struct xb_storage_settings *settings, xb_error *error)
{
    if (!has_entry(settings->paths))
        return XB_OK;

    struct xb_arena *arena = &machine->arena;
    struct xb_storage *storage = xb_arena_alloc(arena, XB_MAX_STORAGE_PATHS, sizeof *storage);
    char *list = xb_arena_string(arena, settings->paths);
    int count = 0;

    if (!storage || !list)
        return XB_OUT_OF_MEMORY(error);
    for (; has_entry(list) && count < XB_MAX_STORAGE_PATHS; count++) {
        storage[count] = (struct xb_storage){take_entry(&list), XB_STORAGE_NEW_FILE,
                                             XB_MEDIUM_OTHER, .file_system = "", .device = ""};
        if (storage[count].path[0])
            examine(&storage[count], settings, arena);
    }

    const char *problem =
        has_entry(list) ? "there are more than " XB_STRINGIFY(XB_MAX_STORAGE_PATHS) " storage paths"
                        : problem_of_list(storage, count, arena);

    for (int s = 0; s < count; s++) {
        if (problem)
            storage[s].problem = problem;
        if (storage[s].problem)
            storage[s].is_writable = false;
    }
    machine->storage = storage;
    machine->storage_count = count;
    return arena->failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

xb_status xb_storage_error_context(const struct xb_machine *machine, int index, xb_error *error)
{
    enum { MOST_SHOWN = 200 };
    const char *path = machine->storage[index].path;
    char shown[MOST_SHOWN];

    /* A long path must leave room for the cause. */
    xb_error_prefix(error, "S%d (%s%s)", index, xb_format(shown, sizeof shown, "%s", path),
                    strlen(path) < sizeof shown ? "" : "...");
    return error->status;
}
