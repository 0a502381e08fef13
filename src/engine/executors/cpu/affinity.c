#include "engine/executors/cpu/affinity.h"

#include <errno.h>

enum { MOST_CPUS = 1 << 20 };

int xb_thread_pin(pthread_t thread, int cpu)
{
    const size_t bytes = CPU_ALLOC_SIZE((size_t)cpu + 1);
    cpu_set_t *cpus = CPU_ALLOC((size_t)cpu + 1);

    if (!cpus)
        return ENOMEM;
    CPU_ZERO_S(bytes, cpus);
    CPU_SET_S((size_t)cpu, bytes, cpus);

    const int failure = pthread_setaffinity_np(thread, bytes, cpus);

    CPU_FREE(cpus);
    return failure;
}

int xb_affinity_save(struct xb_affinity *affinity)
{
    int failure = EINVAL;

    /* The kernel refuses a set that is smaller than its own, and does not say how large that is. */
    for (size_t count = CPU_SETSIZE; failure == EINVAL && count <= MOST_CPUS; count *= 2) {
        const struct xb_affinity saved = {CPU_ALLOC(count), CPU_ALLOC_SIZE(count)};

        if (!saved.cpus)
            return ENOMEM;
        failure = pthread_getaffinity_np(pthread_self(), saved.bytes, saved.cpus);
        if (failure)
            CPU_FREE(saved.cpus);
        else
            *affinity = saved;
    }
    return failure;
}

void xb_affinity_restore(struct xb_affinity *affinity)
{
    if (!affinity->cpus)
        return;
    pthread_setaffinity_np(pthread_self(), affinity->bytes, affinity->cpus);
    CPU_FREE(affinity->cpus);
    *affinity = (struct xb_affinity){0};
}
