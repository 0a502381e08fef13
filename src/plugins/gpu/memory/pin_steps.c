#include "plugins/gpu/memory/pin_steps.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/* Defines a step that yields `call`, in which `pinning` and `error` are in scope. */
#define STEP(name, call)                                                                           \
    static xb_status name(void *context, double *ns, xb_error *error)                              \
    {                                                                                              \
        struct xb_pinning *pinning = context;                                                      \
                                                                                                   \
        (void)ns;                                                                                  \
        return call;                                                                               \
    }

#define SEQUENCE(list, up)                                                                         \
    {                                                                                              \
        .steps = (list), .count = XB_COUNT(list), .setup_count = (up)                              \
    }

STEP(host_register, RT_CALL(HostRegister, pinning->view, pinning->bytes,
                            RT(HostRegisterPortable) | RT(HostRegisterMapped)))
STEP(get_pointer, RT_CALL(HostGetDevicePointer, &pinning->data, pinning->view, 0))
STEP(get_attributes, RT_CALL(PointerGetAttributes, &(rt_pointer_attributes){0}, pinning->view))
STEP(host_unregister, RT_CALL(HostUnregister, pinning->view))

static const struct xb_pin_step registering[] = {
    {"register", host_register, 0},
    {"get_pointer", get_pointer, 0},
    {"get_attributes", get_attributes, 0},
    {"unregister", host_unregister, 0},
};

const struct xb_pin_sequence xb_register_sequence = SEQUENCE(registering, 3);

static xb_status take_virtual(struct xb_pinning *pinning, enum xb_virtual_step step,
                              xb_error *error)
{
    XB_TRY(xb_driver_take(pinning->backend->driver, &pinning->range, step, error));
    pinning->data = pinning->range.address;
    return XB_OK;
}

STEP(reserve, take_virtual(pinning, XB_VIRTUAL_RESERVE, error))
STEP(create, take_virtual(pinning, XB_VIRTUAL_CREATE, error))
STEP(map, take_virtual(pinning, XB_VIRTUAL_MAP, error))
STEP(set_access, take_virtual(pinning, XB_VIRTUAL_SET_ACCESS, error))
STEP(unmap, take_virtual(pinning, XB_VIRTUAL_UNMAP, error))
STEP(release, take_virtual(pinning, XB_VIRTUAL_RELEASE, error))
STEP(free_addresses, take_virtual(pinning, XB_VIRTUAL_FREE, error))

static const struct xb_pin_step mapping_virtually[] = {
    {"reserve", reserve, 0},
    {"create", create, 0},
    {"map", map, 0},
    {"set_access", set_access, 0},
    {"unmap", unmap, XB_VIRTUAL_MAP},
    {"release", release, XB_VIRTUAL_CREATE},
    {"free", free_addresses, XB_VIRTUAL_RESERVE},
};

const struct xb_pin_sequence xb_virtual_sequence = SEQUENCE(mapping_virtually, XB_VIRTUAL_UNMAP);

static xb_status take_gdr(struct xb_pinning *pinning, enum xb_gdr_step step, xb_error *error)
{
    XB_TRY(xb_gdrcopy_take(pinning->backend->gdrcopy, &pinning->gdr, step, error));
    pinning->view = pinning->gdr.mapping;
    return XB_OK;
}

STEP(gdr_pin, take_gdr(pinning, XB_GDR_PIN, error))
STEP(gdr_map, take_gdr(pinning, XB_GDR_MAP, error))
STEP(gdr_get_info, take_gdr(pinning, XB_GDR_GET_INFO, error))
STEP(gdr_unmap, take_gdr(pinning, XB_GDR_UNMAP, error))
STEP(gdr_unpin, take_gdr(pinning, XB_GDR_UNPIN, error))

static const struct xb_pin_step using_gdrcopy[] = {
    {"pin", gdr_pin, 0},
    {"map", gdr_map, 0},
    {"get_info", gdr_get_info, 0},
    {"unmap", gdr_unmap, XB_GDR_MAP},
    {"unpin", gdr_unpin, XB_GDR_PIN},
};

const struct xb_pin_sequence xb_gdrcopy_sequence = SEQUENCE(using_gdrcopy, XB_GDR_UNMAP);

static xb_status system_status(bool succeeded, const char *call, xb_error *error)
{
    if (succeeded)
        return XB_OK;
    return XB_FAIL(error, XB_ERROR_SYSTEM, "%s of a DMA-BUF: %s", call, strerror(errno));
}

static xb_status map_descriptor(struct xb_pinning *pinning, xb_error *error)
{
    pinning->view =
        mmap(NULL, pinning->bytes, PROT_READ | PROT_WRITE, MAP_SHARED, pinning->descriptor, 0);
    return system_status(pinning->view != MAP_FAILED, "mmap", error);
}

STEP(export_range, xb_driver_export(pinning->backend->driver, pinning->data, pinning->bytes,
                                    &pinning->descriptor, error))
STEP(map_file, map_descriptor(pinning, error))
STEP(unmap_file, system_status(munmap(pinning->view, pinning->bytes) == 0, "munmap", error))
STEP(close_file, system_status(close(pinning->descriptor) == 0, "close", error))

static const struct xb_pin_step mapping_dmabuf[] = {{"export", export_range, 0},
                                                    {"mmap", map_file, 0},
                                                    {"munmap", unmap_file, 1},
                                                    {"close", close_file, 0}};
static const struct xb_pin_step exporting_dmabuf[] = {{"export", export_range, 0},
                                                      {"close", close_file, 0}};

const struct xb_pin_sequence xb_dmabuf_sequence = SEQUENCE(mapping_dmabuf, 2);
const struct xb_pin_sequence xb_dmabuf_export_sequence = SEQUENCE(exporting_dmabuf, 1);
