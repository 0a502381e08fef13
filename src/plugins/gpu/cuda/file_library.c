/* Finding cuFile. */
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include "plugins/gpu/vendor.h"

xb_status xb_vendor_load_file_library(void **library, xb_error *error)
{
    *library = dlopen("libcufile.so.0", XB_FILE_LIBRARY_FLAGS);
    if (!*library)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "cuFile is not installed (%s)", dlerror());
    /* Some sandboxes hide this file. Without it, cuFileDriverOpen of 1.17 never returns. */
    if (access("/proc/modules", R_OK) != 0)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "cuFile cannot start without /proc/modules");
    return XB_OK;
}

xb_status xb_vendor_uuid(int device, struct xb_uuid *uuid, xb_error *error)
{
    struct cudaDeviceProp properties;

    XB_TRY(RT_CALL(GetDeviceProperties, &properties, device));
    memcpy(uuid->bytes, properties.uuid.bytes, sizeof uuid->bytes);
    return XB_OK;
}
