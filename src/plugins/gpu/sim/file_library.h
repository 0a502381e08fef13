/*
 * What a storage library needs of the simulated runtime. The real cuFile and hipFile cannot reach
 * simulated memory, so the simulator loads only the fakes that the tests build.
 */
#ifndef XB_PLUGINS_GPU_SIM_FILE_LIBRARY_H
#define XB_PLUGINS_GPU_SIM_FILE_LIBRARY_H

#include <stddef.h>

/* The library's variable that is pointed at a struct sim_library_services. */
#define SIM_SERVICES_SYMBOL "sim_services"

/* Each of the 16 bytes of the UUID of a device. */
#define SIM_UUID_BYTE(device) (char)(0x80 + (device))

struct sim_library_services {
    /* The calling thread's current device, if its memory holds the whole range; or else -1. */
    int (*owner)(const void *data, size_t bytes);
    /* Takes no simulated time. */
    void (*copy)(void *to, const void *from, size_t bytes);
};

#endif
