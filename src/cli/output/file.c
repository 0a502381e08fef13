#include "cli/output/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The kernel's own limit on symbolic links in a path. */
#define MOST_LINKS 40

static xb_status unwritable(xb_error *error)
{
    return FAIL(error, XB_ERROR_INPUT, "cannot write to it: %s", strerror(errno));
}

/* Replaces the last part of `path` with `name`, or all of it if `name` is absolute. */
static bool replace_name(char path[PATH_MAX], const char *name)
{
    const char *slash = strrchr(path, '/');
    const size_t kept = slash && name[0] != '/' ? (size_t)(slash - path) + 1 : 0;

    if ((size_t)snprintf(path + kept, PATH_MAX - kept, "%s", name) < PATH_MAX - kept)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

/* realpath would refuse a symbolic link to a file that does not exist yet. */
static bool follow_links(char path[PATH_MAX])
{
    for (int links = 0; links <= MOST_LINKS; links++) {
        char destination[PATH_MAX];
        const ssize_t length = readlink(path, destination, sizeof destination - 1);

        if (length < 0)
            return errno == EINVAL || errno == ENOENT;
        destination[length] = '\0';
        if (!replace_name(path, destination))
            return false;
    }
    errno = ELOOP;
    return false;
}

/* Chooses a name that is free. mkstemp would not give a new file's usual permissions. */
static bool name_temporary(struct output_file *file)
{
    static unsigned attempt;
    struct stat facts;

    do {
        char name[64];

        snprintf(name, sizeof name, ".xferbench-%ld-%u.tmp", (long)getpid(), attempt++);
        memcpy(file->temporary, file->target, sizeof file->temporary);
        if (!replace_name(file->temporary, name))
            return false;
    } while (lstat(file->temporary, &facts) == 0);
    return true;
}

/* Some file systems, such as NFS, have no nameless files; and naming one later takes /proc. */
static int create_temporary(struct output_file *file)
{
    char folder[PATH_MAX];
    int descriptor = -1;

    memcpy(folder, file->target, sizeof folder);
    if (!name_temporary(file) || !replace_name(folder, "."))
        return -1;
    if (access("/proc/self/fd", X_OK) == 0)
        descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
    file->is_nameless = descriptor >= 0;
    return file->is_nameless
               ? descriptor
               : open(file->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
}

/* Only root may give a file away, and some file systems have no modes: neither stops a run. */
static void copy_permissions(int descriptor, const struct stat *old)
{
    const bool same_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
                            fchown(descriptor, (uid_t)-1, old->st_gid) == 0;

    fchmod(descriptor, old->st_mode & (same_group ? ALLPERMS : ACCESSPERMS));
}

/* Returns why the kernel would refuse to rename a file over this writable one, or NULL. */
static const char *obstacle_to_replacing(const char target[PATH_MAX], const struct stat *old)
{
    const uid_t user = geteuid();
    char path[PATH_MAX];
    struct stat folder;

    memcpy(path, target, sizeof path);
    if (replace_name(path, ".") && stat(path, &folder) == 0 && (folder.st_mode & S_ISVTX) &&
        user != 0 && user != old->st_uid && user != folder.st_uid)
        return "it is another user's, in a sticky folder";
#ifdef STATX_ATTR_MOUNT_ROOT
    struct statx details;

    if (statx(AT_FDCWD, target, 0, 0, &details) != 0)
        return NULL;
    if (details.stx_attributes & STATX_ATTR_MOUNT_ROOT)
        return "it is a mount point; mount its folder instead";
    if (details.stx_attributes & STATX_ATTR_APPEND)
        return "it is append-only";
#endif
    return NULL;
}

xb_status output_file_open(const char *path, struct output_file *file, xb_error *error)
{
    *file = (struct output_file){0};

    const bool exists = stat(path, &file->replaced) == 0;

    if (!exists && errno != ENOENT)
        return unwritable(error);
    file->replaces = exists && S_ISREG(file->replaced.st_mode);
    file->is_direct = exists && !file->replaces;
    if (file->is_direct) {
        file->stream = fopen(path, "we");
        return file->stream ? XB_OK : unwritable(error);
    }
    if ((exists && access(path, W_OK) != 0) || !replace_name(file->target, path) ||
        !follow_links(file->target))
        return unwritable(error);

    const char *obstacle = exists ? obstacle_to_replacing(file->target, &file->replaced) : NULL;

    if (obstacle)
        return FAIL(error, XB_ERROR_INPUT, "cannot replace it: %s", obstacle);
    return output_file_reopen(file, error);
}

xb_status output_file_reopen(struct output_file *file, xb_error *error)
{
    const int descriptor = create_temporary(file);

    if (descriptor < 0) {
        file->temporary[0] = '\0';
        return FAIL(error, XB_ERROR_INPUT, "cannot write in its folder: %s", strerror(errno));
    }
    signals_remove_on_exit(file->temporary);
    if (file->replaces)
        copy_permissions(descriptor, &file->replaced);
    file->stream = fdopen(descriptor, "w");
    if (file->stream)
        return XB_OK;
    close(descriptor);
    output_file_discard(file);
    return OUT_OF_MEMORY(error);
}

static xb_status cannot_write(xb_error *error)
{
    return FAIL(error, XB_ERROR_SYSTEM, "cannot write the report: %s", strerror(errno));
}

/* A network file system may report a full disk no sooner than this. */
xb_status output_file_sync(struct output_file *file, xb_error *error)
{
    if (file->is_direct || fsync(fileno(file->stream)) == 0 || errno == EINVAL)
        return XB_OK;
    return cannot_write(error);
}

static bool give_name(const struct output_file *file)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file->stream));
    return linkat(AT_FDCWD, path, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) == 0;
}

static void forget_temporary(struct output_file *file)
{
    if (file->temporary[0])
        signals_remove_on_exit(NULL);
    file->temporary[0] = '\0';
}

xb_status output_file_commit(struct output_file *file, xb_error *error)
{
    xb_status status = output_file_sync(file, error);

    if (status == XB_OK && file->is_nameless && !give_name(file))
        status = cannot_write(error);
    if (fclose(file->stream) != 0 && status == XB_OK)
        status = cannot_write(error);
    file->stream = NULL;
    if (status != XB_OK) {
        output_file_discard(file);
        return status;
    }
    if (file->is_direct || rename(file->temporary, file->target) == 0) {
        forget_temporary(file);
        return XB_OK;
    }
    describe(error, XB_ERROR_SYSTEM, "cannot replace it: %s", strerror(errno));
    if (access(file->temporary, F_OK) == 0)
        hint(error, "the report is in %s", file->temporary);
    signals_remove_on_exit(NULL);
    return XB_ERROR_SYSTEM;
}

void output_file_discard(struct output_file *file)
{
    if (file->stream)
        fclose(file->stream);
    file->stream = NULL;
    if (file->temporary[0])
        unlink(file->temporary);
    forget_temporary(file);
}
