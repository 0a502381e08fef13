#include "engine/executors/cpu/flush.h"

#include "engine/executors/cpu/kernels.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

enum { LINE_BYTES = 64 };

/* Every x86 CPU has clflush, but many run only one at a time. clflushopt has no such limit. */
static bool has_unordered_flush(void)
{
#if defined(__x86_64__)
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;

    return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && (ebx & bit_CLFLUSHOPT);
#else
    return false;
#endif
}

static void flush_lines(const char *data, size_t bytes, bool unordered)
{
    const uintptr_t end = (uintptr_t)data + bytes;

    for (uintptr_t line = (uintptr_t)data / LINE_BYTES * LINE_BYTES; line < end;
         line += LINE_BYTES) {
#if defined(__x86_64__)
        if (unordered)
            __asm__ volatile("clflushopt (%0)" : : "r"(line) : "memory");
        else
            __asm__ volatile("clflush (%0)" : : "r"(line) : "memory");
#else
        (void)unordered;
        __asm__ volatile("dc civac, %0" : : "r"(line) : "memory");
#endif
    }
}

static void flush_region(const struct xb_job *job, const struct xb_region *region,
                         struct xb_part part, bool unordered)
{
    if (!xb_memory_on_host(region->memory.kind) || !region->data || part.bytes == 0)
        return;
    for (uint32_t slot = 0; slot < xb_job_slots(job); slot++)
        flush_lines((const char *)region->data + slot * job->slot_stride + part.offset, part.bytes,
                    unordered);
}

void xb_cpu_flush(const struct xb_job *job, struct xb_part part, bool with_destinations)
{
    const bool unordered = has_unordered_flush();

    for (uint32_t s = 0; s < job->source_count; s++)
        flush_region(job, &job->sources[s], part, unordered);
    for (uint32_t d = 0; d < job->destination_count && with_destinations; d++)
        flush_region(job, &job->destinations[d], part, unordered);
    xb_cpu_fence();
}
