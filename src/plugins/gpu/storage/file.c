/* A file and a GPU buffer that are registered with the storage library, and requests for them. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "plugins/gpu/storage/library.h"
#include "plugins/gpu/storage/storage.h"

struct xb_gpu_file {
    struct xb_backend *backend;
    struct xb_file_library *library;
    int gpu;
    struct xb_uuid uuid;
    int descriptor;
    void *handle;
    void *data;
    bool data_is_registered;
};

static struct xb_path link_to(int descriptor)
{
    return xb_path("/proc/self/fd/%d", descriptor);
}

static struct xb_library_status try_to_register(struct xb_gpu_file *file)
{
    struct xb_library_file described = {.type = XB_LIBRARY_DESCRIPTOR,
                                        .handle.descriptor = file->descriptor};

    return file->library->register_file(&file->handle, &described);
}

/*
 * cuFile opens the path that the kernel gives for the descriptor, and writes to whatever it finds.
 * For an unnamed file that is "FOLDER/#INODE (deleted)", where there is nothing. If that is all
 * that it lacks, a symbolic link there leads it to the descriptor, for the length of one call.
 */
static xb_status register_by_name(struct xb_gpu_file *file, struct xb_library_status *status,
                                  xb_error *error)
{
    char name[PATH_MAX] = "";
    struct stat own;
    struct stat named;
    const bool is_taken = readlink(link_to(file->descriptor).text, name, sizeof name - 1) > 0 &&
                          lstat(name, &named) == 0;

    /* It would fail only at the first request, when it is too late to stage instead. */
    if (!(fcntl(file->descriptor, F_GETFL) & O_DIRECT))
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "%s needs direct I/O, which the file system does not have",
                       file->library->name);
    if (is_taken && (fstat(file->descriptor, &own) != 0 || own.st_dev != named.st_dev ||
                     own.st_ino != named.st_ino))
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "%s would open %s, which is another file",
                       file->library->name, name);
    *status = try_to_register(file);
    if (status->code == XB_LIBRARY_CANNOT_REOPEN &&
        symlink(link_to(file->descriptor).text, name) == 0) {
        *status = try_to_register(file);
        unlink(name);
    }
    return XB_OK;
}

/*
 * A library takes each descriptor only once, but transfers share theirs. A duplicate would not do
 * either: it keeps flags such as O_TMPFILE, which cuFile refuses and with which hipFile fails.
 */
static xb_status register_file(struct xb_gpu_file *file, int shared, xb_error *error)
{
    const int flags = fcntl(shared, F_GETFL) & (O_ACCMODE | O_DIRECT);
    struct xb_library_status answer = {0};
    xb_status status = XB_OK;

    file->descriptor = open(link_to(shared).text, flags | O_CLOEXEC);
    if (file->descriptor < 0)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "the file cannot be opened again for %s: %s",
                       file->library->name, strerror(errno));
    if (file->library->opens_by_name)
        status = register_by_name(file, &answer, error);
    else
        answer = try_to_register(file);
    if (answer.code != 0)
        status =
            xb_library_fail(file->library, XB_ERROR_UNAVAILABLE, "refused the file", answer, error);
    if (status != XB_OK)
        close(file->descriptor);
    return status;
}

xb_status xb_gpu_file_open(struct xb_backend *backend, const struct xb_gpu_file_request *request,
                           struct xb_gpu_file **file, xb_error *error)
{
    struct xb_gpu_file made = {.backend = backend, .gpu = request->gpu, .data = request->data};

    XB_TRY(xb_device_use(backend, request->gpu, error));
    XB_TRY(xb_library_start(backend, error));
    XB_TRY(xb_vendor_uuid(backend->gpus.gpus[request->gpu].physical, &made.uuid, error));
    made.library = backend->file_library;

    struct xb_gpu_file *opened = malloc(sizeof *opened);

    if (!opened)
        return XB_OUT_OF_MEMORY(error);
    if (register_file(&made, request->descriptor, error) != XB_OK) {
        free(opened);
        return error->status;
    }
    made.data_is_registered =
        !request->skip_register &&
        made.library->register_buffer(request->data, request->bytes, 0).code == 0;
    /* hipFile shares our runtime, which would report its failure after our next launch. */
    (void)RT(GetLastError)();
    made.library->open_files++;
    *opened = made;
    *file = opened;
    return XB_OK;
}

const char *xb_gpu_file_library(const struct xb_gpu_file *file)
{
    return file->library->name;
}

static xb_status explain(const struct xb_gpu_file *file, bool writes, uint64_t file_offset,
                         ssize_t result, xb_error *error)
{
    const int cause = errno;
    char what[64];

    xb_format(what, sizeof what, "cannot %s at byte %" PRIu64, writes ? "write" : "read",
              file_offset);
    if (result < -1 || (result == -1 && cause > XB_LIBRARY_CODES))
        return xb_library_fail(
            file->library, XB_ERROR_SYSTEM, what,
            (struct xb_library_status){.code = result < -1 ? (int)-result : cause}, error);
    return XB_FAIL(error, XB_ERROR_SYSTEM, "%s %s: %s", file->library->name, what,
                   result == 0 ? (writes ? "nothing was written" : "the file ends there")
                   : cause     ? strerror(cause)
                               : "it gave no cause");
}

xb_status xb_gpu_file_transfer(struct xb_gpu_file *file, bool writes, uint64_t file_offset,
                               uint64_t offset, uint64_t bytes, xb_error *error)
{
    xb_library_io *const move = writes ? file->library->write : file->library->read;

    for (uint64_t done = 0; done < bytes;) {
        errno = 0;

        const ssize_t result = move(file->handle, file->data, bytes - done,
                                    (off_t)(file_offset + done), (off_t)(offset + done));

        if (result > 0)
            done += (uint64_t)result;
        else if (result != -1 || errno != EINTR)
            return explain(file, writes, file_offset + done, result, error);
    }
    return XB_OK;
}

struct xb_gpu_io_counts xb_gpu_file_counts(const struct xb_gpu_file *file, bool writes)
{
    return xb_library_counts(file->library, file->backend->gpus.gpus[file->gpu].physical,
                             &file->uuid, writes);
}

void xb_gpu_file_close(struct xb_gpu_file *file)
{
    xb_error ignored;

    /* On a GPU that is stuck, unpinning would wait for it. */
    if (file->data_is_registered && xb_device_use(file->backend, file->gpu, &ignored) == XB_OK)
        (void)file->library->deregister_buffer(file->data);
    file->library->deregister_file(file->handle);
    file->library->open_files--;
    close(file->descriptor);
    free(file);
}
