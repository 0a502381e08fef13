/* The ways of pinning memory, each as a sequence of steps; and exporting GPU memory to a NIC. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "plugins/gpu/memory/memory.h"

/* The context that the steps of a sequence act on. */
struct pinning {
    struct xb_backend *backend;
    int gpu;
    void *data; /* after set-up, the memory's address for kernels */
    size_t bytes;
    void *view; /* after set-up, its address for CPUs; or NULL */
    int descriptor;
    struct xb_virtual_range range;
    struct xb_gdr_range gdr;
    /* GPU memory that is freed with the context: an allocation, or else `range`. */
    void *allocation;
    bool has_range;
    uint32_t probes;
};

/* Defines a step that yields `call`, in which `pinning` and `error` are in scope. */
#define STEP(name, call)                                                                           \
    static xb_status name(void *context, double *ns, xb_error *error)                              \
    {                                                                                              \
        struct pinning *pinning = context;                                                         \
                                                                                                   \
        (void)ns;                                                                                  \
        return call;                                                                               \
    }

#define SEQUENCE(list, setups)                                                                     \
    {                                                                                              \
        .steps = (list), .count = XB_COUNT(list), .setup_count = (setups)                          \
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

static const struct xb_pin_sequence register_sequence = SEQUENCE(registering, 3);

static xb_status virtual_step(struct pinning *pinning, enum xb_virtual_step step, xb_error *error)
{
    XB_TRY(xb_driver_virtual_step(pinning->backend->driver, &pinning->range, step, error));
    pinning->data = pinning->range.address;
    return XB_OK;
}

STEP(reserve, virtual_step(pinning, XB_VIRTUAL_RESERVE, error))
STEP(create, virtual_step(pinning, XB_VIRTUAL_CREATE, error))
STEP(map, virtual_step(pinning, XB_VIRTUAL_MAP, error))
STEP(set_access, virtual_step(pinning, XB_VIRTUAL_SET_ACCESS, error))
STEP(unmap, virtual_step(pinning, XB_VIRTUAL_UNMAP, error))
STEP(release, virtual_step(pinning, XB_VIRTUAL_RELEASE, error))
STEP(free_addresses, virtual_step(pinning, XB_VIRTUAL_FREE, error))

static const struct xb_pin_step mapping_virtually[] = {
    {"reserve", reserve, 0},
    {"create", create, 0},
    {"map", map, 0},
    {"set_access", set_access, 0},
    {"unmap", unmap, XB_VIRTUAL_MAP},
    {"release", release, XB_VIRTUAL_CREATE},
    {"free", free_addresses, XB_VIRTUAL_RESERVE},
};

static const struct xb_pin_sequence virtual_sequence =
    SEQUENCE(mapping_virtually, XB_VIRTUAL_UNMAP);

static xb_status gdr_step(struct pinning *pinning, enum xb_gdr_step step, xb_error *error)
{
    XB_TRY(xb_gdrcopy_step(pinning->backend->gdrcopy, &pinning->gdr, step, error));
    pinning->view = pinning->gdr.mapping;
    return XB_OK;
}

STEP(gdr_pin, gdr_step(pinning, XB_GDR_PIN, error))
STEP(gdr_map, gdr_step(pinning, XB_GDR_MAP, error))
STEP(gdr_get_info, gdr_step(pinning, XB_GDR_GET_INFO, error))
STEP(gdr_unmap, gdr_step(pinning, XB_GDR_UNMAP, error))
STEP(gdr_unpin, gdr_step(pinning, XB_GDR_UNPIN, error))

static const struct xb_pin_step using_gdrcopy[] = {
    {"pin", gdr_pin, 0},
    {"map", gdr_map, 0},
    {"get_info", gdr_get_info, 0},
    {"unmap", gdr_unmap, XB_GDR_MAP},
    {"unpin", gdr_unpin, XB_GDR_PIN},
};

static const struct xb_pin_sequence gdrcopy_sequence = SEQUENCE(using_gdrcopy, XB_GDR_UNMAP);

static xb_status system_status(bool succeeded, const char *call, xb_error *error)
{
    if (succeeded)
        return XB_OK;
    return XB_FAIL(error, XB_ERROR_SYSTEM, "%s of a DMA-BUF: %s", call, strerror(errno));
}

static xb_status map_descriptor(struct pinning *pinning, xb_error *error)
{
    pinning->view =
        mmap(NULL, pinning->bytes, PROT_READ | PROT_WRITE, MAP_SHARED, pinning->descriptor, 0);
    return system_status(pinning->view != MAP_FAILED, "mmap", error);
}

STEP(export_range, xb_driver_export_dmabuf(pinning->backend->driver, pinning->data, pinning->bytes,
                                           false, &pinning->descriptor, error))
STEP(map_file, map_descriptor(pinning, error))
STEP(unmap_file, system_status(munmap(pinning->view, pinning->bytes) == 0, "munmap", error))
STEP(close_file, system_status(close(pinning->descriptor) == 0, "close", error))

static const struct xb_pin_step mapping_dmabuf[] = {{"export", export_range, 0},
                                                    {"mmap", map_file, 0},
                                                    {"munmap", unmap_file, 1},
                                                    {"close", close_file, 0}};
static const struct xb_pin_step exporting_dmabuf[] = {{"export", export_range, 0},
                                                      {"close", close_file, 0}};

static const struct xb_pin_sequence dmabuf_sequence = SEQUENCE(mapping_dmabuf, 2);
/* This sequence is for a driver that cannot mmap a DMA-BUF. */
static const struct xb_pin_sequence dmabuf_export_sequence = SEQUENCE(exporting_dmabuf, 1);

#define UNAVAILABLE(...) XB_FAIL(error, XB_ERROR_UNAVAILABLE, __VA_ARGS__)

static size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

static bool supports(const struct pinning *pinning, enum xb_driver_feature feature)
{
    return xb_driver_supports(pinning->backend->driver, pinning->range.device, feature);
}

/* Has a kernel write a new word, and checks that the CPU's view, or else a copy, shows it. */
static xb_status probe(void *context, bool *reached, xb_error *error)
{
    struct pinning *pinning = context;
    const struct xb_pattern fresh = {.transfer = ++pinning->probes, .source_count = 1};
    uint32_t word = 0;

    XB_TRY(xb_gpu_write_pattern(
        pinning->backend, (struct xb_gpu_words){pinning->gpu, pinning->data, 1, 0}, &fresh, error));
    if (pinning->view)
        word = *(const volatile uint32_t *)pinning->view;
    else
        XB_TRY(xb_device_copy(pinning->backend, pinning->gpu, &word, pinning->data, sizeof word,
                              error));
    *reached = word == xb_pattern_word(&fresh, 0);
    return XB_OK;
}

static void *view(void *context)
{
    return ((struct pinning *)context)->view;
}

static xb_status enter(void *context, xb_error *error)
{
    const struct pinning *pinning = context;

    return xb_device_use(pinning->backend, pinning->gpu, error);
}

static struct xb_pin_sequence with_context(struct xb_pin_sequence sequence, struct pinning *pinning)
{
    sequence.context = pinning;
    sequence.enter = enter;
    return sequence;
}

static void close_pinning(void *context)
{
    struct pinning *pinning = context;
    const struct xb_pin_sequence virtual_steps = with_context(virtual_sequence, pinning);
    double step_ns[XB_MAX_STEPS];
    xb_error ignored;

    if (pinning->has_range && enter(pinning, &ignored) == XB_OK)
        xb_pin_teardown(&virtual_steps, step_ns, &ignored);
    xb_gpu_free(pinning->backend, XB_MEMORY_DEVICE, pinning->gpu, pinning->allocation);
    free(pinning);
}

/* Rounds the pinning's size up to the driver's granularity, as the size of its range. */
static xb_status size_range(struct pinning *pinning, size_t *granularity, xb_error *error)
{
    if (!supports(pinning, XB_DRIVER_VIRTUAL_MEMORY))
        return UNAVAILABLE("GPU %d's driver has no virtual-memory calls", pinning->gpu);
    XB_TRY(xb_driver_granularity(pinning->backend->driver, &pinning->range, granularity, error));
    pinning->range.bytes = round_up(pinning->bytes, *granularity);
    return XB_OK;
}

/* Prepares whole GPU pages for another driver, and allocates them if the caller gave none. */
static xb_status prepare_gpu_pages(struct pinning *pinning, enum xb_pin_allocator allocator,
                                   xb_error *error)
{
    const struct xb_pin_sequence virtual_steps = with_context(virtual_sequence, pinning);
    double step_ns[XB_MAX_STEPS];
    size_t granularity;

    pinning->bytes = round_up(pinning->bytes, XB_GPU_PAGE_BYTES);
    if (allocator == XB_ALLOCATOR_VMM) {
        pinning->range.for_rdma = true;
        XB_TRY(size_range(pinning, &granularity, error));
        XB_TRY(xb_pin_setup(&virtual_steps, step_ns, error));
        pinning->has_range = true;
        return XB_OK;
    }
    if (!pinning->data) {
        XB_TRY(xb_gpu_allocate(pinning->backend, XB_MEMORY_DEVICE, pinning->gpu,
                               pinning->bytes + XB_GPU_PAGE_BYTES, &pinning->allocation, error));
        pinning->data =
            (char *)pinning->allocation + (0 - (uintptr_t)pinning->allocation) % XB_GPU_PAGE_BYTES;
    }
    return xb_driver_prepare_for_rdma(pinning->backend->driver, pinning->data, error);
}

static xb_status choose_steps(struct pinning *pinning, const struct xb_pin_request *request,
                              const struct xb_pin_sequence **steps, xb_error *error)
{
    const char *why_unavailable = xb_gdrcopy_why_unavailable(pinning->backend->gdrcopy);
    size_t granularity = 0;

    switch (request->method) {
    case XB_PIN_REGISTER:
        *steps = &register_sequence;
        pinning->view = request->data;
        return XB_OK;
    case XB_PIN_VMM:
        *steps = &virtual_sequence;
        XB_TRY(size_range(pinning, &granularity, error));
        if (pinning->range.bytes != pinning->bytes)
            return UNAVAILABLE("the virtual-memory calls take multiples of %s",
                               xb_size_words(granularity).text);
        return XB_OK;
    case XB_PIN_DMABUF:
        *steps =
            supports(pinning, XB_DRIVER_DMABUF_MMAP) ? &dmabuf_sequence : &dmabuf_export_sequence;
        if (!supports(pinning, XB_DRIVER_DMABUF))
            return UNAVAILABLE("GPU %d's driver cannot export a DMA-BUF", pinning->gpu);
        return prepare_gpu_pages(pinning, request->allocator, error);
    default:
        *steps = &gdrcopy_sequence;
        if (why_unavailable)
            return UNAVAILABLE("%s", why_unavailable);
        if (!supports(pinning, XB_DRIVER_RDMA))
            return UNAVAILABLE("GPU %d does not support GPUDirect RDMA, which GDRCopy needs",
                               pinning->gpu);
        XB_TRY(prepare_gpu_pages(pinning, request->allocator, error));
        pinning->gdr = (struct xb_gdr_range){.data = pinning->data, .bytes = pinning->bytes};
        return XB_OK;
    }
}

static xb_status open_sequence(struct xb_backend *backend, const struct xb_pin_request *request,
                               struct xb_pin_sequence *sequence, xb_error *error)
{
    const struct xb_pin_sequence *steps = NULL;

    XB_TRY(xb_device_use(backend, request->gpu, error));

    struct pinning *pinning = malloc(sizeof *pinning);

    if (!pinning)
        return XB_OUT_OF_MEMORY(error);
    *pinning = (struct pinning){backend, request->gpu, request->data, request->bytes,
                                .range = {.device = backend->gpus.gpus[request->gpu].physical}};

    const xb_status status = choose_steps(pinning, request, &steps, error);

    if (status != XB_OK) {
        close_pinning(pinning);
        return status;
    }
    *sequence = with_context(*steps, pinning);
    sequence->probe = steps == &dmabuf_export_sequence ? NULL : probe;
    sequence->view = view;
    sequence->close = close_pinning;
    return XB_OK;
}

static xb_status export_to_nic(struct xb_backend *backend, int gpu, void *data, size_t bytes,
                               bool over_pcie, int *descriptor, xb_error *error)
{
    const int device = backend->gpus.gpus[gpu].physical;
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t lead = (uintptr_t)data % page;
    xb_error ignored;

    *descriptor = -1;
    XB_TRY(xb_device_use(backend, gpu, error));
    if (xb_driver_supports(backend->driver, device, XB_DRIVER_RDMA))
        XB_TRY(xb_driver_prepare_for_rdma(backend->driver, data, error));
    if (!xb_driver_supports(backend->driver, device, XB_DRIVER_DMABUF))
        return XB_OK;

    char *pages = (char *)data - lead;
    const size_t length = round_up(lead + bytes, page);
    xb_status status =
        xb_driver_export_dmabuf(backend->driver, pages, length, over_pcie, descriptor, &ignored);

    /* The driver may refuse the choice for a GPU that has only its PCIe link. */
    if (status != XB_OK && over_pcie && !backend->gpus.gpus[gpu].bypasses_pcie)
        status =
            xb_driver_export_dmabuf(backend->driver, pages, length, false, descriptor, &ignored);
    if (status != XB_OK)
        *descriptor = -1;
    return XB_OK;
}

const struct xb_pinning_ops xb_gpu_pinning_ops = {export_to_nic, open_sequence};
