/*
 * cuFile and hipFile, which move data between a file and GPU memory. They are loaded at run time,
 * and their calls differ in little but the prefix. The layouts here are those of cuFile 1.17 and
 * hipFile 0.5.
 */
#ifndef XB_PLUGINS_GPU_STORAGE_LIBRARY_H
#define XB_PLUGINS_GPU_STORAGE_LIBRARY_H

#include <sys/types.h>

#include "plugins/gpu/devices.h"

struct xb_library_status {
    int code; /* 0 is success */
    int runtime_code;
};

/* The libraries' own codes lie above the first of these, and the values of errno below it. */
enum { XB_LIBRARY_CODES = 5000, XB_LIBRARY_RUNTIME_FAILED = 5011, XB_LIBRARY_CANNOT_REOPEN = 5031 };

enum { XB_LIBRARY_DESCRIPTOR = 1 };

struct xb_library_file {
    int type;
    union {
        int descriptor;
        void *other;
    } handle;
    const void *operations;
};

/* Returns the bytes that it moved, or a negated code, or -1 with errno set, perhaps to a code. */
typedef ssize_t xb_library_io(void *handle, void *data, size_t bytes, off_t file_offset,
                              off_t offset);

/* The library of one back end. */
struct xb_file_library {
    const struct xb_library_api *api;
    char name[32];    /* with its version */
    xb_error failure; /* why it did not start; its status is XB_OK if it did */
    size_t open_files;
    bool opens_by_name; /* it opens a file again by its path, with or without O_DIRECT */

    struct xb_library_status (*open)(void);
    struct xb_library_status (*close)(void);
    struct xb_library_status (*register_file)(void **handle, struct xb_library_file *file);
    void (*deregister_file)(void *handle);
    struct xb_library_status (*register_buffer)(const void *data, size_t bytes, int flags);
    struct xb_library_status (*deregister_buffer)(const void *data);
    xb_library_io *read;
    xb_library_io *write;

    /* Any of these may be NULL. */
    struct xb_library_status (*version_number)(int *number);
    struct xb_library_status (*version_parts)(unsigned *major, unsigned *minor, unsigned *patch);
    struct xb_library_status (*set_statistics_level)(int level);
    struct xb_library_status (*start_statistics)(void);
    struct xb_library_status (*get_statistics)(void *statistics);
};

/*
 * Keeps cuFile's log out of the working folder. It sets a variable, so call it before the runtime
 * starts any thread.
 */
void xb_library_redirect_log(void);

/* As `find_library` in abi/gpu_storage.h. */
xb_status xb_library_find(char *name, size_t size, xb_error *error);

/*
 * Starts backend->file_library, unless it has started. A GPU must be current. A failure is
 * XB_ERROR_UNAVAILABLE, and is remembered.
 */
xb_status xb_library_start(struct xb_backend *backend, xb_error *error);
/* Call it before a GPU is reset, since the library keeps buffers there. */
void xb_library_stop(struct xb_backend *backend);

/* Describes the code of a call that failed, and returns `status`. */
xb_status xb_library_fail(const struct xb_file_library *library, xb_status status, const char *what,
                          struct xb_library_status failure, xb_error *error);

/* Both counts are 0 if the library keeps none for the device. */
struct xb_gpu_io_counts xb_library_counts(const struct xb_file_library *library, int device,
                                          const struct xb_uuid *uuid, bool writes);

#endif
