/* A file and a GPU buffer that are registered with the storage library, and requests for them. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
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

/*
 * A library takes each descriptor only once, but transfers share theirs. A duplicate would not do
 * either: it keeps flags such as O_TMPFILE, which cuFile refuses and with which hipFile fails.
 */
static xb_status reopen(int descriptor, int *own, xb_error *error)
{
    const int flags = fcntl(descriptor, F_GETFL) & (O_ACCMODE | O_DIRECT);

    *own = open(xb_path("/proc/self/fd/%d", descriptor).text, flags | O_CLOEXEC);
    if (*own < 0)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "the file cannot be opened again for the GPU's storage library: %s",
                       strerror(errno));
    return XB_OK;
}

static xb_status register_file(struct xb_gpu_file *file, int descriptor, xb_error *error)
{
    XB_TRY(reopen(descriptor, &file->descriptor, error));

    struct xb_library_file described = {.type = XB_LIBRARY_DESCRIPTOR,
                                        .handle.descriptor = file->descriptor};
    const struct xb_library_status status = file->library->register_file(&file->handle, &described);

    if (status.code == 0)
        return XB_OK;
    close(file->descriptor);
    return xb_library_fail(file->library, XB_ERROR_UNAVAILABLE, "refused the file", status, error);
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
    if (result < -1)
        return xb_library_fail(file->library, XB_ERROR_SYSTEM, what,
                               (struct xb_library_status){.code = (int)-result}, error);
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
