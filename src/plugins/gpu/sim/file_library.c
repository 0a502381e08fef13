#include "plugins/gpu/sim/file_library.h"

#include <dlfcn.h>

#include "plugins/gpu/sim/state.h"
#include "plugins/gpu/vendor.h"

static int owner(const void *data, size_t bytes)
{
    sim_enter();

    const bool holds = sim_is_live(data, bytes) && sim_find(data)->kind == SIM_DEVICE &&
                       sim_device_of(data) == sim_current;

    sim_leave(simSuccess);
    return holds ? sim_current : -1;
}

static void copy(void *to, const void *from, size_t bytes)
{
    sim_enter();
    sim_expose(to, bytes);
    sim_expose(from, bytes);
    memcpy(to, from, bytes);
    sim_protect();
    sim_leave(simSuccess);
}

xb_status xb_vendor_load_file_library(void **library, xb_error *error)
{
    static const struct sim_library_services services = {owner, copy};

    *library = dlopen("libgpufile-sim.so", XB_FILE_LIBRARY_FLAGS);

    const struct sim_library_services **variable =
        *library ? dlsym(*library, SIM_SERVICES_SYMBOL) : NULL;

    if (!variable)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "simulated GPUs have no storage library");
    *variable = &services;
    return XB_OK;
}

xb_status xb_vendor_uuid(int device, struct xb_uuid *uuid, xb_error *error)
{
    (void)error;
    memset(uuid->bytes, SIM_UUID_BYTE(device), sizeof uuid->bytes);
    return XB_OK;
}
