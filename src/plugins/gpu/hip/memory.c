/* The kinds of memory, and the HIP flags that make them. */
#include <sys/syscall.h>
#include <unistd.h>

#include "plugins/gpu/vendor.h"

#define HOST_FLAGS (hipHostMallocPortable | hipHostMallocMapped)

static const unsigned flags_of[XB_MEMORY_KINDS] = {
    [XB_MEMORY_PINNED] = HOST_FLAGS,
    [XB_MEMORY_PINNED_NEAR_GPU] = HOST_FLAGS,
    [XB_MEMORY_PINNED_COHERENT] = HOST_FLAGS | hipHostMallocCoherent,
    [XB_MEMORY_PINNED_NONCOHERENT] = HOST_FLAGS | hipHostMallocNonCoherent,
#ifdef hipHostMallocUncached
    [XB_MEMORY_PINNED_UNCACHED] = HOST_FLAGS | hipHostMallocUncached,
#endif
    [XB_MEMORY_DEVICE_FINE] = hipDeviceMallocFinegrained,
#ifdef hipDeviceMallocUncached
    [XB_MEMORY_DEVICE_UNCACHED] = hipDeviceMallocUncached,
#endif
};

enum xb_memory_kind xb_vendor_nearest_kind(enum xb_memory_kind kind)
{
    if (kind == XB_MEMORY_PINNED_UNCACHED && flags_of[kind] == 0)
        return XB_MEMORY_PINNED_COHERENT;
    if (kind == XB_MEMORY_DEVICE_UNCACHED && flags_of[kind] == 0)
        return XB_MEMORY_DEVICE_FINE;
    return kind;
}

static bool lacks_fine_grain(void)
{
    int device = 0;
    int supported = 1;

    return hipGetDevice(&device) == hipSuccess &&
           hipDeviceGetAttribute(&supported, hipDeviceAttributeFineGrainSupport, device) ==
               hipSuccess &&
           !supported;
}

/*
 * Without NumaUser, ROCm binds the pages to the node nearest the GPU, whatever the thread's policy.
 * With it, HIP allocates nothing where it may not read that policy, as in a default container. But
 * there ROCm cannot bind pages either, so they lie on the node that the calling thread runs on.
 */
static unsigned numa_flag(void)
{
    return syscall(SYS_get_mempolicy, NULL, NULL, 0UL, NULL, 0UL) == 0 ? hipHostMallocNumaUser : 0;
}

xb_status xb_vendor_allocate(enum xb_memory_kind kind, size_t bytes, void **data, xb_error *error)
{
    const unsigned flags = flags_of[xb_vendor_nearest_kind(kind)];

    if (xb_memory_on_host(kind))
        return RT_CALL(HostMalloc, data, bytes, flags | numa_flag());
    if (xb_memory_has(kind, XB_MEMORY_MIGRATES))
        return RT_CALL(MallocManaged, data, bytes, hipMemAttachGlobal);
    if (!xb_memory_has(kind, XB_MEMORY_HAS_FLAGS))
        return RT_CALL(Malloc, data, bytes);

    const xb_status status = RT_CALL(ExtMallocWithFlags, data, bytes, flags);

    /* HIP reports missing support for fine-grained memory as "out of memory". */
    if (status != XB_OK && lacks_fine_grain())
        xb_error_hint(error, "this GPU offers no fine-grained memory; on PCIe, "
                             "HSA_FORCE_FINE_GRAIN_PCIE=1 may turn it on");
    return status;
}

void xb_vendor_free(enum xb_memory_kind kind, void *data)
{
    (void)(xb_memory_on_host(kind) ? hipHostFree(data) : hipFree(data));
}
