#include "output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "messages.h"

/* The kernel's own limit. */
#define MOST_LINKS 40

static xb_status unwritable(xb_error *error)
{
    return FAIL(error, XB_ERROR_INPUT, "cannot write to it: %s", strerror(errno));
}

/* Puts `name` in place of the last part of `path`, or of all of it if `name` is absolute. */
static bool replace_name(char path[PATH_MAX], const char *name)
{
    const char *slash = strrchr(path, '/');
    const size_t kept = slash && name[0] != '/' ? (size_t)(slash - path) + 1 : 0;

    if ((size_t)snprintf(path + kept, PATH_MAX - kept, "%s", name) < PATH_MAX - kept)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

/* Not realpath, which refuses a link to a file that does not exist yet. */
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

/* Not mkstemp, whose files do not get the permissions that a new file would. */
static FILE *create_temporary(struct output_file *file)
{
    /* No number is used twice, since a hidden file has given its name up only for now. */
    static unsigned attempt;

    for (;;) {
        char name[64];

        snprintf(name, sizeof name, ".xferbench-%ld-%u.tmp", (long)getpid(), attempt++);
        memcpy(file->temporary, file->target, sizeof file->temporary);
        if (!replace_name(file->temporary, name))
            return NULL;

        FILE *stream = fopen(file->temporary, "wxe");

        if (stream || errno != EEXIST)
            return stream;
    }
}

/* Only root may give a file away, and some file systems have no modes: neither stops a run. */
static void copy_permissions(int descriptor, const struct stat *old)
{
    const bool same_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
                            fchown(descriptor, (uid_t)-1, old->st_gid) == 0;

    fchmod(descriptor, old->st_mode & (same_group ? ALLPERMS : ACCESSPERMS));
}

/* Why the kernel would refuse to rename a file over this writable one, or NULL. */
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
    struct stat old;
    const bool exists = stat(path, &old) == 0;

    *file = (struct output_file){.replaces = exists && S_ISREG(old.st_mode)};
    if (!exists && errno != ENOENT)
        return unwritable(error);
    if (exists && !file->replaces) {
        file->stream = fopen(path, "we");
        return file->stream ? XB_OK : unwritable(error);
    }
    if ((exists && access(path, W_OK) != 0) || !replace_name(file->target, path) ||
        !follow_links(file->target))
        return unwritable(error);

    const char *obstacle = exists ? obstacle_to_replacing(file->target, &old) : NULL;

    if (obstacle)
        return FAIL(error, XB_ERROR_INPUT, "cannot replace it: %s", obstacle);
    file->stream = create_temporary(file);
    if (!file->stream)
        return FAIL(error, XB_ERROR_INPUT, "cannot write in its folder: %s", strerror(errno));
    if (exists)
        copy_permissions(fileno(file->stream), &old);
    return XB_OK;
}

void output_file_hide(struct output_file *file)
{
    char folder[PATH_MAX];
    struct stat named;

    memcpy(folder, file->temporary, sizeof folder);
    if (!folder[0] || !replace_name(folder, ".") || access("/proc/self/fd", X_OK) != 0 ||
        fstat(fileno(file->stream), &named) != 0)
        return;

    const int nameless = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, named.st_mode & ALLPERMS);

    if (nameless < 0)
        return;
    copy_permissions(nameless, &named);
    file->is_nameless = dup3(nameless, fileno(file->stream), O_CLOEXEC) >= 0;
    if (file->is_nameless)
        unlink(file->temporary);
    close(nameless);
}

/* Returns errno, or 0. */
static int give_name(const struct output_file *file)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file->stream));
    return linkat(AT_FDCWD, path, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) == 0 ? 0 : errno;
}

xb_status output_file_commit(struct output_file *file, xb_error *error)
{
    const bool direct = file->temporary[0] == '\0';
    /* A network file system may report a full disk no sooner than this. */
    int refusal = direct || fsync(fileno(file->stream)) == 0 || errno == EINVAL ? 0 : errno;

    if (refusal == 0 && file->is_nameless)
        refusal = give_name(file);
    if (fclose(file->stream) != 0 && refusal == 0)
        refusal = errno;
    file->stream = NULL;
    if (refusal != 0) {
        output_file_discard(file);
        return FAIL(error, XB_ERROR_SYSTEM, "cannot write the report: %s", strerror(refusal));
    }
    if (direct || rename(file->temporary, file->target) == 0)
        return XB_OK;
    describe(error, XB_ERROR_SYSTEM, "cannot replace it: %s", strerror(errno));
    if (access(file->temporary, F_OK) == 0)
        hint(error, "the report is in %s", file->temporary);
    return XB_ERROR_SYSTEM;
}

void output_file_discard(struct output_file *file)
{
    if (file->stream)
        fclose(file->stream);
    file->stream = NULL;
    if (file->temporary[0])
        unlink(file->temporary);
}
