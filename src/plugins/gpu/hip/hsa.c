#include "plugins/gpu/hip/hsa.h"

#include <string.h>

#include "base/text.h"

/* By number, because the installed library may be newer than its header. An older one refuses. */
enum { INFO_HOST_ENGINES = 0xA10A, INFO_XGMI_ENGINES = 0xA10B, INFO_XCC_COUNT = 0xA111 };

enum { CACHE_LEVELS = 4 };

xb_status xb_hsa_status(hsa_status_t code, const char *call, xb_error *error)
{
    const char *text = NULL;

    if (code == HSA_STATUS_SUCCESS)
        return XB_OK;
    if (hsa_status_string(code, &text) != HSA_STATUS_SUCCESS)
        text = "unknown status";
    return XB_FAIL(error, XB_ERROR_DEVICE, "%s: %s (0x%x)", call, text, (unsigned)code);
}

/* 0 if it is not known. */
static uint32_t number_of(hsa_agent_t agent, int attribute)
{
    uint32_t value = 0;
    const hsa_status_t code = hsa_agent_get_info(agent, (hsa_agent_info_t)attribute, &value);

    return code == HSA_STATUS_SUCCESS ? value : 0;
}

/* The function number is left out: it only tells apart the partitions of a card, which are alike.
 */
static bool is_gpu_at(hsa_agent_t agent, const char *pci_address)
{
    char card[32];

    if (number_of(agent, HSA_AGENT_INFO_DEVICE) != HSA_DEVICE_TYPE_GPU)
        return false;

    const uint32_t location = number_of(agent, HSA_AMD_AGENT_INFO_BDFID);

    xb_format(card, sizeof card, "%04x:%02x:%02x.", number_of(agent, HSA_AMD_AGENT_INFO_DOMAIN),
              location >> 8 & 0xff, location >> 3 & 0x1f);
    return strncmp(pci_address, card, strlen(card)) == 0;
}

static hsa_status_t describe_if_it_matches(hsa_agent_t agent, void *context)
{
    struct xb_gpu *gpu = context;
    uint32_t cache_bytes[CACHE_LEVELS] = {0};

    if (!is_gpu_at(agent, gpu->pci_address))
        return HSA_STATUS_SUCCESS;
    gpu->xcc_count = (int)number_of(agent, INFO_XCC_COUNT);
    gpu->dma_engines =
        (int)(number_of(agent, INFO_HOST_ENGINES) + number_of(agent, INFO_XGMI_ENGINES));
    /* HIP stops at the L2. The Infinity Cache is the L3, if the driver lists it. */
    if (hsa_agent_get_info(agent, HSA_AGENT_INFO_CACHE_SIZE, cache_bytes) == HSA_STATUS_SUCCESS)
        for (int level = 0; level < CACHE_LEVELS; level++)
            gpu->cache_bytes = XB_GREATER(gpu->cache_bytes, cache_bytes[level]);
    return HSA_STATUS_INFO_BREAK;
}

bool xb_hsa_describe(struct xb_gpu *gpu)
{
    return hsa_iterate_agents(describe_if_it_matches, gpu) == HSA_STATUS_INFO_BREAK;
}
