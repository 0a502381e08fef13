#include "fake_smi.h"

#include <string.h>

enum { SUCCESS = 0, NOT_SUPPORTED = 2, NOT_INIT = 32, DRIVER_NOT_LOADED = 34 };

int amdsmi_init(uint64_t flags);
int amdsmi_get_lib_version(uint32_t *version);
int amdsmi_get_socket_handles(uint32_t *count, void **sockets);
int amdsmi_get_processor_handles(void *socket, uint32_t *count, void **processors);
int amdsmi_get_gpu_bdf_id(const struct fake_processor *processor, uint64_t *id);
int amdsmi_get_gpu_metrics_info(const struct fake_processor *processor, void *metrics);
int amdsmi_get_gpu_xgmi_link_status(const struct fake_processor *processor, uint32_t *status);
int amdsmi_get_gpu_fabric_info(const struct fake_processor *processor, unsigned char *info);

struct fake_smi fake_smi;

int amdsmi_init(uint64_t flags)
{
    if (fake_smi.has_no_driver)
        return DRIVER_NOT_LOADED;
    if (!(flags & 1 << 1))
        fake_smi.count = 0;
    fake_smi.started = true;
    return SUCCESS;
}

int amdsmi_get_lib_version(uint32_t *version)
{
    const uint32_t words[6] = {fake_smi.version, 4};

    if (!fake_smi.started)
        return NOT_INIT;
    memcpy(version, words, sizeof words);
    return SUCCESS;
}

static bool share_a_socket(const struct fake_processor *a, const struct fake_processor *b)
{
    return (a->bdf_id & 0xff00) == (b->bdf_id & 0xff00);
}

/* A socket's handle is its first processor. */
int amdsmi_get_socket_handles(uint32_t *count, void **sockets)
{
    struct fake_processor *all = fake_smi.processors;
    uint32_t found = 0;

    if (!fake_smi.started)
        return NOT_INIT;
    for (uint32_t p = 0; p < fake_smi.count && found < *count; p++)
        if (p == 0 || !share_a_socket(&all[p], &all[p - 1]))
            sockets[found++] = &all[p];
    *count = found;
    return SUCCESS;
}

int amdsmi_get_processor_handles(void *socket, uint32_t *count, void **processors)
{
    uint32_t found = 0;

    for (uint32_t p = 0; p < fake_smi.count && found < *count; p++)
        if (share_a_socket(&fake_smi.processors[p], socket))
            processors[found++] = &fake_smi.processors[p];
    *count = found;
    return SUCCESS;
}

int amdsmi_get_gpu_bdf_id(const struct fake_processor *processor, uint64_t *id)
{
    *id = processor->bdf_id;
    return SUCCESS;
}

/* The real call clears the table before it asks the driver. */
int amdsmi_get_gpu_metrics_info(const struct fake_processor *processor, void *metrics)
{
    memset(metrics, 0, fake_smi.metrics_bytes);
    if (processor->has_no_metrics)
        return NOT_SUPPORTED;
    memcpy(metrics, processor->metrics, fake_smi.metrics_bytes);
    return SUCCESS;
}

int amdsmi_get_gpu_fabric_info(const struct fake_processor *processor, unsigned char *info)
{
    enum { PPOD_ID = 28, VPOD_ID = 48, BYTES = 320 };

    if (processor->vpod_id == 0)
        return NOT_SUPPORTED;
    memset(info, 0xff, BYTES);
    memcpy(info + PPOD_ID, processor->ppod_id, sizeof processor->ppod_id);
    memcpy(info + VPOD_ID, &processor->vpod_id, sizeof processor->vpod_id);
    return SUCCESS;
}

/* The real call gives no more ports than it sees GPUs, and leaves the other states as they were. */
int amdsmi_get_gpu_xgmi_link_status(const struct fake_processor *processor, uint32_t *status)
{
    static const char states[] = "DUX";

    if (processor->has_no_metrics)
        return NOT_SUPPORTED;
    status[0] = fake_smi.count < 8 ? fake_smi.count : 8;
    for (uint32_t port = 0; port < status[0]; port++)
        status[1 + port] = (uint32_t)(strchr(states, processor->ports[port]) - states);
    return SUCCESS;
}
