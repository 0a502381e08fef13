/* GDRCopy, which maps GPU memory for CPUs. Its library is loaded at run time. */
#include <stdlib.h>

#include "base/symbols.h"
#include "plugins/gpu/memory/memory.h"

/* The part of GDRCopy 2's interface that is used here. Calls return 0 on success. */
struct handle {
    unsigned long number;
};

/* gdr_get_info fills all but the last field, which only gdr_get_info_v2 has. */
struct info {
    uint64_t address;
    uint64_t mapped_bytes;
    uint32_t page_bytes;
    uint64_t cycles;
    uint32_t cycles_per_ms;
    uint32_t flags;
    int mapping_type;
};

struct xb_gdrcopy {
    void *library;
    void *session;
    const char *why_unavailable;
    void *(*open)(void);
    int (*close)(void *);
    void (*version)(int *, int *);
    int (*pin)(void *, unsigned long, size_t, uint64_t, uint32_t, struct handle *);
    int (*map)(void *, struct handle, void **, size_t);
    int (*get_info)(void *, struct handle, struct info *);
    int (*unmap)(void *, struct handle, void *, size_t);
    int (*unpin)(void *, struct handle);
};

static const struct xb_symbol symbols[] = {
    {"gdr_open", offsetof(struct xb_gdrcopy, open)},
    {"gdr_close", offsetof(struct xb_gdrcopy, close)},
    {"gdr_runtime_get_version", offsetof(struct xb_gdrcopy, version)},
    {"gdr_pin_buffer", offsetof(struct xb_gdrcopy, pin)},
    {"gdr_map", offsetof(struct xb_gdrcopy, map)},
    {"gdr_get_info", offsetof(struct xb_gdrcopy, get_info)},
    {"gdr_unmap", offsetof(struct xb_gdrcopy, unmap)},
    {"gdr_unpin_buffer", offsetof(struct xb_gdrcopy, unpin)},
};

/* In a library that has this newer call, gdr_get_info may fail. */
static const struct xb_symbol newer_get_info = {"gdr_get_info_v2",
                                                offsetof(struct xb_gdrcopy, get_info)};

static const char *start(struct xb_gdrcopy *gdrcopy)
{
    const char *name = RT_GDRCOPY_LIBRARY;
    int major = 0;
    int minor = 0;

    if (!name)
        return "GDRCopy serves only NVIDIA GPUs";
    gdrcopy->library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!gdrcopy->library)
        return "GDRCopy's library, libgdrapi, is not installed";
    if (xb_bind_symbols(gdrcopy->library, symbols, XB_COUNT(symbols), gdrcopy))
        gdrcopy->version(&major, &minor);
    if (major != 2)
        return "libgdrapi is not of version 2";
    xb_bind_symbols(gdrcopy->library, &newer_get_info, 1, gdrcopy);
    gdrcopy->session = gdrcopy->open();
    return gdrcopy->session ? NULL
                            : "gdr_open failed: it needs the gdrdrv module and access to "
                              "/dev/gdrdrv, or GDRCopy 2.6 and a CUDA 13.3 driver";
}

struct xb_gdrcopy *xb_gdrcopy_open(void)
{
    struct xb_gdrcopy *gdrcopy = calloc(1, sizeof *gdrcopy);

    if (gdrcopy)
        gdrcopy->why_unavailable = start(gdrcopy);
    return gdrcopy;
}

void xb_gdrcopy_close(struct xb_gdrcopy *gdrcopy)
{
    if (gdrcopy && gdrcopy->session)
        gdrcopy->close(gdrcopy->session);
    if (gdrcopy && gdrcopy->library)
        dlclose(gdrcopy->library);
    free(gdrcopy);
}

const char *xb_gdrcopy_why_unavailable(const struct xb_gdrcopy *gdrcopy)
{
    return gdrcopy ? gdrcopy->why_unavailable : "memory ran out";
}

static xb_status status_of(int code, const char *call, xb_error *error)
{
    if (code == 0)
        return XB_OK;
    xb_error_set(error, XB_ERROR_DEVICE, "%s failed with code %d", call, code);
    xb_error_hint(error, "GDRCOPY_ENABLE_LOGGING=1 makes the library say why");
    return XB_ERROR_DEVICE;
}

xb_status xb_gdrcopy_step(const struct xb_gdrcopy *gdrcopy, struct xb_gdr_range *range,
                          enum xb_gdr_step step, xb_error *error)
{
    void *session = gdrcopy->session;
    struct handle handle = {range->handle};
    struct info info = {0};

    switch (step) {
    case XB_GDR_PIN:
        XB_TRY(status_of(gdrcopy->pin(session, (uintptr_t)range->data, range->bytes, 0, 0, &handle),
                         "gdr_pin_buffer", error));
        range->handle = handle.number;
        return XB_OK;
    case XB_GDR_MAP:
        return status_of(gdrcopy->map(session, handle, &range->mapping, range->bytes), "gdr_map",
                         error);
    case XB_GDR_GET_INFO:
        XB_TRY(status_of(gdrcopy->get_info(session, handle, &info), "gdr_get_info", error));
        if (info.address != (uintptr_t)range->data || info.mapped_bytes < range->bytes)
            return XB_FAIL(error, XB_ERROR_DEVICE,
                           "GDRCopy mapped other pages than those asked for");
        return XB_OK;
    case XB_GDR_UNMAP:
        return status_of(gdrcopy->unmap(session, handle, range->mapping, range->bytes), "gdr_unmap",
                         error);
    default:
        return status_of(gdrcopy->unpin(session, handle), "gdr_unpin_buffer", error);
    }
}
