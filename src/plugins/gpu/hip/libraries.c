/* Finding ROCm's optional libraries. */
#include <dlfcn.h>
#include <string.h>

#include "plugins/gpu/collectives/nccl.h"
#include "plugins/gpu/hip/internal.h"

void *xb_hip_load(void *(*load_from)(const char *folder))
{
    hipError_t (*const call)(int *) = hipGetDeviceCount;
    void *address = NULL;
    void *library = NULL;
    Dl_info runtime;

    memcpy(&address, &call, sizeof address);

    const char *slash = dladdr(address, &runtime) ? strrchr(runtime.dli_fname, '/') : NULL;

    if (slash)
        library =
            load_from(xb_path("%.*s/", (int)(slash - runtime.dli_fname), runtime.dli_fname).text);
    return library ? library : load_from("");
}

static void *load_hipfile_from(const char *folder)
{
    return dlopen(xb_path("%slibhipfile.so.0", folder).text, XB_FILE_LIBRARY_FLAGS);
}

xb_status xb_vendor_load_file_library(void **library, xb_error *error)
{
    *library = xb_hip_load(load_hipfile_from);
    if (!*library)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "hipFile is not installed (%s)", dlerror());
    return XB_OK;
}

/* hipFile's statistics go by the device's number instead. */
xb_status xb_vendor_uuid(int device, struct xb_uuid *uuid, xb_error *error)
{
    (void)device;
    (void)error;
    *uuid = (struct xb_uuid){0};
    return XB_OK;
}

static void *load_rccl_from(const char *folder)
{
    return dlopen(xb_path("%slibrccl.so.1", folder).text, XB_NCCL_FLAGS);
}

xb_status xb_vendor_load_nccl(struct xb_nccl *nccl, xb_error *error)
{
    return xb_nccl_bind(xb_hip_load(load_rccl_from), "RCCL", nccl, error);
}
