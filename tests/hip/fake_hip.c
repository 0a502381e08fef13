#include "fake.h"

#include <errno.h>
#include <sys/syscall.h>

#include "base/text.h"

/* Parameters are named differently from one release's header to the next. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

static hipError_t refuse(hipError_t code)
{
    fake.last_error = code;
    return code;
}

static struct fake_gpu *gpu_at(int device)
{
    require(device >= 0 && device < FAKE_GPUS);
    return &fake.gpus[device];
}

hipError_t hipGetLastError(void)
{
    const hipError_t code = fake.last_error;

    fake.last_error = hipSuccess;
    return code;
}

const char *hipGetErrorName(hipError_t code)
{
    return code == hipErrorOutOfMemory ? "hipErrorOutOfMemory" : "hipErrorUnknown";
}

const char *hipGetErrorString(hipError_t code)
{
    return hipGetErrorName(code);
}

hipError_t hipRuntimeGetVersion(int *version)
{
    *version = fake.version;
    return hipSuccess;
}

hipError_t hipDriverGetVersion(int *version)
{
    *version = 60342134;
    return hipSuccess;
}

static size_t variable(const char *name, size_t usual)
{
    const char *text = getenv(name);

    return text ? strtoul(text, NULL, 10) : usual;
}

hipError_t hipGetDeviceCount(int *count)
{
    if (!fake.started) {
        fake.queue_limit = variable("GPU_MAX_HW_QUEUES", 4);
        fake.small_copy_kib = variable("GPU_FORCE_BLIT_COPY_SIZE", 16);
        fake.small_peer_copy_kib = variable("ROC_P2P_SDMA_SIZE", 1024);
    }
    fake.started = true;
    *count = fake.has_no_device ? 0 : FAKE_GPUS;
    return hipSuccess;
}

/* A copy between GPUs ignores its kind. HIP 6.1 brought the kind 1024, which asks for an engine. */
bool fake_copies_by_kernel(enum xb_copy_route route, size_t bytes, hipMemcpyKind kind)
{
    assert_true(kind == hipMemcpyDefault || ((int)kind == 1024 && fake.version >= 60100000));
    if (bytes <= fake.small_copy_kib << 10)
        return true;
    if (route == XB_BETWEEN_GPUS)
        return bytes <= fake.small_peer_copy_kib << 10;
    return route == XB_WITHIN_GPU && kind == hipMemcpyDefault;
}

hipError_t hipGetDevice(int *device)
{
    *device = fake.current;
    return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device)
{
    struct fake_gpu *gpu = gpu_at(device);

    *properties = (hipDeviceProp_t){
        .multiProcessorCount = gpu->units,
        .warpSize = gpu->lanes,
        .sharedMemPerBlock = 65536,
        .totalGlobalMem = (size_t)192 << 30,
        .l2CacheSize = 4 << 20,
        .memoryClockRate = 1300000,
        .memoryBusWidth = 8192,
        .isLargeBar = gpu->large_bar,
        .hdpMemFlushCntl = &gpu->flush_register,
    };
    xb_format(properties->name, sizeof properties->name, "%s", gpu->name);
    xb_format(properties->gcnArchName, sizeof properties->gcnArchName, "%s", gpu->architecture);
    return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device)
{
    const struct fake_gpu *gpu = gpu_at(device);

    *value = attribute == hipDeviceAttributeFineGrainSupport ? !fake.no_fine_grain : gpu->clock_khz;
#if HIP_VERSION >= 50300000
    if (attribute == hipDeviceAttributeWallClockRate)
        return hipSuccess;
#endif
    assert_int_equal(attribute, hipDeviceAttributeFineGrainSupport);
    return hipSuccess;
}

/* In a PCI domain that the real machine does not have. */
hipError_t hipDeviceGetPCIBusId(char *text, int size, int device)
{
    const uint32_t location = gpu_at(device)->location;

    assert_true(size > 12);
    xb_format(text, (size_t)size, "fa5e:%02x:%02x.%x", location / 256, location % 256 / 8,
              location % 8);
    return hipSuccess;
}

hipError_t hipExtGetLinkTypeAndHopCount(int from, int to, uint32_t *type, uint32_t *hops)
{
    assert_ptr_not_equal(gpu_at(from), gpu_at(to));
    *type = fake.link_type;
    *hops = fake.link_hops;
    return fake.link_hops > 0 ? hipSuccess : refuse(hipErrorInvalidHandle);
}

struct fake_block *fake_block_at(const void *address)
{
    for (struct fake_block *block = fake.blocks; block < fake.blocks + FAKE_BLOCKS; block++)
        if (block->call && (uintptr_t)address - (uintptr_t)block->bytes < FAKE_BLOCK_BYTES)
            return block;
    return NULL;
}

static hipError_t allocate(const char *call, void **data, size_t bytes, unsigned flags,
                           uint64_t owner)
{
    for (struct fake_block *block = fake.blocks; block < fake.blocks + FAKE_BLOCKS; block++) {
        if (!block->call && bytes <= FAKE_BLOCK_BYTES) {
            *block = (struct fake_block){.call = call, .flags = flags, .owner = owner};
            *data = block->bytes;
            return hipSuccess;
        }
    }
    return refuse(hipErrorOutOfMemory);
}

/* The linker sends the plug-in's raw system calls here. */
long fake_syscall(long number, ...) __asm__("__wrap_syscall");

long fake_syscall(long number, ...)
{
    assert_int_equal(number, SYS_get_mempolicy);
    errno = EPERM;
    return fake.forbids_numa_calls ? -1 : 0;
}

hipError_t hipHostMalloc(void **data, size_t bytes, unsigned flags)
{
    assert_false(flags & hipHostMallocCoherent && flags & hipHostMallocNonCoherent);
    if (flags & hipHostMallocNumaUser && fake.forbids_numa_calls)
        return refuse(hipErrorOutOfMemory);
    return allocate(__func__, data, bytes, flags, FAKE_CPU_AGENT);
}

hipError_t hipMalloc(void **data, size_t bytes)
{
    return allocate(__func__, data, bytes, 0, FAKE_AGENT(fake.current));
}

hipError_t hipMallocManaged(void **data, size_t bytes, unsigned flags)
{
    return allocate(__func__, data, bytes, flags, FAKE_AGENT(fake.current));
}

hipError_t hipExtMallocWithFlags(void **data, size_t bytes, unsigned flags)
{
    if (fake.no_fine_grain)
        return refuse(hipErrorOutOfMemory);
    return allocate(__func__, data, bytes, flags, FAKE_AGENT(fake.current));
}

static hipError_t release(void *data, bool on_host)
{
    struct fake_block *block = fake_block_at(data);

    require(block && data == block->bytes);
    assert_int_equal(block->owner == FAKE_CPU_AGENT, on_host);
    block->call = NULL;
    return hipSuccess;
}

hipError_t hipHostFree(void *data)
{
    return release(data, true);
}

hipError_t hipFree(void *data)
{
    return release(data, false);
}

/* A stream joins the hardware queue that has the fewest. Its handle is that queue's count. */
hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags)
{
    int *queue = fake.streams_on_queue;

    require(fake.queue_limit <= FAKE_QUEUES);
    for (size_t q = 1; q < fake.queue_limit; q++)
        if (fake.streams_on_queue[q] < *queue)
            queue = &fake.streams_on_queue[q];
    ++*queue;
    fake.stream_flags = flags;
    *stream = (hipStream_t)queue;
    return hipSuccess;
}

hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    *least = 1;
    *greatest = -1;
    return hipSuccess;
}

/* Each priority has hardware queues of its own. */
hipError_t hipStreamCreateWithPriority(hipStream_t *stream, unsigned flags, int priority)
{
    static int queue_of_another_priority;

    if (priority == 0)
        return hipStreamCreateWithFlags(stream, flags);
    fake.stream_flags = flags;
    *stream = (hipStream_t)&queue_of_another_priority;
    return hipSuccess;
}

hipError_t hipExtStreamCreateWithCUMask(hipStream_t *stream, uint32_t words, const uint32_t *mask)
{
    require(words > 0 && words <= XB_COUNT(fake.mask));
    fake.mask_words = words;
    memcpy(fake.mask, mask, words * sizeof *mask);
    return hipStreamCreateWithFlags(stream, hipStreamDefault);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
