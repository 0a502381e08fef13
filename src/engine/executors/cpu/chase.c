/* The loop of `chase`. Its checksum is the sum of the addresses that it was led to. */
#include "engine/executors/cpu/routines.h"

enum { LOADS_PER_CHECK = 1 << 16 };

xb_status xb_cpu_chase(struct xb_thread_task *task, xb_error *error)
{
    const uint64_t *parameters = task->job->work.parameters;
    const uint64_t loads = parameters[XB_CHASE_LOADS] * task->job->passes;
    const void *at = xb_task_memory(task) + parameters[XB_CHASE_START];
    const uint64_t began = xb_cpu_cycles();
    uint32_t checksum = 0;

    (void)error;
    for (uint64_t done = 0; done < loads; done += LOADS_PER_CHECK) {
        if (done > 0 && xb_task_must_stop(task))
            return XB_ERROR_INTERRUPTED;
        for (uint64_t left = XB_LESSER(loads - done, LOADS_PER_CHECK); left > 0; left--) {
            at = *(const void *const *)at;
            checksum += (uint32_t)(uintptr_t)at;
        }
    }
    task->checksum = checksum;
    task->counts.operations = loads;
    task->counts.cycles = xb_cpu_cycles() - began;
    return XB_OK;
}
