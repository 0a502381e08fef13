#include "plugins/gpu/cuda/streams.h"

#include "plugins/gpu/cuda/own_use.h"
#include "plugins/gpu/runtime.h"
#include "plugins/gpu/variables.h"

enum { USUAL_QUEUES = 8, USUAL_MPS_QUEUES = 2 };

/* An MPS server has a fixed number of queues for all its clients, so no more are asked for. */
static struct xb_rt_variable queues = {.name = RT_HARDWARE_QUEUES_VARIABLE, .wanted = USUAL_QUEUES};

void xb_cuda_ask_for_queues(void)
{
    /* This finds the driver only if something has loaded it already. */
    struct xb_driver *driver = xb_driver_open();

    xb_rt_variable_offer(&queues, driver != NULL);
    xb_driver_close(driver);
}

int64_t xb_cuda_hardware_queues(const struct xb_driver *driver, int device)
{
    return xb_rt_variable_value(
        &queues, xb_driver_own_use(driver, device).through_mps ? USUAL_MPS_QUEUES : USUAL_QUEUES);
}
