/* What HSA knows about a GPU, and copies that it submits straight to a DMA engine. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/deadline.h"
#include "base/text.h"
#include "base/wait.h"
#include "plugins/gpu/hip/internal.h"

/* The header may be too old to name these attributes. A library that is too old refuses them. */
enum {
    INFO_HOST_ENGINES = 0xA10A,
    INFO_XGMI_ENGINES = 0xA10B,
    INFO_XCC_COUNT = 0xA111,
    INFO_KFD_ID = 0xA112
};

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

/* Returns 0 if HSA does not know the attribute. */
static uint32_t number_of(hsa_agent_t agent, int attribute)
{
    uint32_t value = 0;
    const hsa_status_t code = hsa_agent_get_info(agent, (hsa_agent_info_t)attribute, &value);

    return code == HSA_STATUS_SUCCESS ? value : 0;
}

/* Empty for an agent that is not a GPU. */
static struct xb_path address_of(hsa_agent_t agent)
{
    if (number_of(agent, HSA_AGENT_INFO_DEVICE) != HSA_DEVICE_TYPE_GPU)
        return (struct xb_path){0};

    const uint32_t location = number_of(agent, HSA_AMD_AGENT_INFO_BDFID);

    return xb_path("%04x:%02x:%02x.%x", number_of(agent, HSA_AMD_AGENT_INFO_DOMAIN),
                   location >> 8 & 0xff, location >> 3 & 0x1f, location & 7);
}

/* The PCI function is ignored: it only distinguishes the partitions of a card, which are alike. */
static bool is_gpu_at(hsa_agent_t agent, const char *pci_address)
{
    return strncmp(address_of(agent).text, pci_address, strcspn(pci_address, ".") + 1) == 0;
}

struct description {
    struct xb_gpu *gpu;
    uint32_t cache_bytes[CACHE_LEVELS];
};

static hsa_status_t describe_if_it_matches(hsa_agent_t agent, void *context)
{
    struct description *description = context;
    struct xb_gpu *gpu = description->gpu;

    if (!is_gpu_at(agent, gpu->pci_address))
        return HSA_STATUS_SUCCESS;
    gpu->xcc_count = (int)number_of(agent, INFO_XCC_COUNT);
    gpu->dma_engines =
        (int)(number_of(agent, INFO_HOST_ENGINES) + number_of(agent, INFO_XGMI_ENGINES));
    (void)hsa_agent_get_info(agent, HSA_AGENT_INFO_CACHE_SIZE, description->cache_bytes);
    return HSA_STATUS_INFO_BREAK;
}

bool xb_hsa_describe(struct xb_gpu *gpu, uint64_t *l3_bytes)
{
    struct description description = {.gpu = gpu};
    const hsa_status_t code = hsa_iterate_agents(describe_if_it_matches, &description);

    gpu->cache_bytes = XB_GREATER(gpu->cache_bytes, description.cache_bytes[1]);
    *l3_bytes = description.cache_bytes[2];
    return code == HSA_STATUS_INFO_BREAK;
}

struct search {
    const char *pci_address;
    hsa_agent_t agent;
    int matches;
};

static hsa_status_t count_if_it_matches(hsa_agent_t agent, void *context)
{
    struct search *search = context;

    if (strcmp(address_of(agent).text, search->pci_address) == 0) {
        search->agent = agent;
        search->matches++;
    }
    return HSA_STATUS_SUCCESS;
}

uint32_t xb_hsa_identify(struct xb_gpu *gpu)
{
    struct search search = {.pci_address = gpu->pci_address};
    char uuid[32] = "";

    if (hsa_iterate_agents(count_if_it_matches, &search) != HSA_STATUS_SUCCESS ||
        search.matches != 1)
        return 0;
    if (hsa_agent_get_info(search.agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_UUID, uuid) ==
            HSA_STATUS_SUCCESS &&
        strcmp(uuid, "GPU-XX") != 0)
        xb_format(gpu->identity.uuid, sizeof gpu->identity.uuid, "%s", uuid);
    return number_of(search.agent, INFO_KFD_ID);
}

/* These calls came with ROCm 5.6. Being weak, they are NULL if the installed library lacks them. */
extern hsa_status_t
copy_on_engine(void *to, hsa_agent_t to_agent, const void *from, hsa_agent_t from_agent,
               size_t bytes, uint32_t dependency_count, const hsa_signal_t *dependencies,
               hsa_signal_t done, uint32_t engine_bit,
               bool never_by_kernel) __asm__("hsa_amd_memory_async_copy_on_engine")
    __attribute__((weak));
extern hsa_status_t
engine_status(hsa_agent_t to_agent, hsa_agent_t from_agent,
              uint32_t *engine_bits) __asm__("hsa_amd_memory_copy_engine_status")
    __attribute__((weak));

/* The agents that a copy names. The engines are `from`'s if that is a GPU, and otherwise `to`'s. */
struct agent_pair {
    hsa_agent_t from;
    hsa_agent_t to;
};

struct channel {
    hsa_signal_t done;
    struct agent_pair agents[XB_MAX_ENDPOINTS];
    uint32_t engine_bits[XB_MAX_ENDPOINTS]; /* 0 leaves the choice to HSA */
};

bool xb_hsa_chooses_engines(void)
{
    return copy_on_engine && engine_status;
}

static bool is_off(const char *variable)
{
    const char *value = getenv(variable);

    return value && strcmp(value, "0") == 0;
}

const char *xb_hsa_engines_disabled_by(bool between_gpus)
{
    if (is_off("HSA_ENABLE_SDMA"))
        return "HSA_ENABLE_SDMA";
    return between_gpus && is_off("HSA_ENABLE_PEER_SDMA") ? "HSA_ENABLE_PEER_SDMA" : NULL;
}

/* A plug-in does not know the letters of the dialect in force, so it names the place instead. */
static struct xb_name place_of(struct xb_memory memory)
{
    struct xb_name name = {"the host"};

    if (xb_memory_on_gpu(memory.kind))
        xb_format(name.text, sizeof name.text, "GPU %d", memory.index);
    return name;
}

/* HSA is asked who owns the allocation. A PCI address would not tell a card's partitions apart. */
static xb_status find_owner(const struct xb_region *region, hsa_agent_t *owner, xb_error *error)
{
    const enum xb_memory_kind kind = region->memory.kind;
    hsa_amd_pointer_info_t info = {.size = sizeof info};

    if (xb_memory_has(kind, XB_MEMORY_IS_PAGEABLE) || xb_memory_has(kind, XB_MEMORY_MIGRATES)) {
        xb_error_set(error, XB_ERROR_UNAVAILABLE, "HSA cannot copy %s, which is %s",
                     xb_memory_name(region->memory).text, xb_memory_class(kind)->description);
        xb_error_hint(error,
                      "use pinned or device memory, or name no engine and unset USE_HSA_DMA");
        return XB_ERROR_UNAVAILABLE;
    }
    XB_TRY(XB_HSA_CALL(hsa_amd_pointer_info, region->data, &info, NULL, NULL, NULL));
    if (info.type != HSA_EXT_POINTER_TYPE_HSA)
        return XB_FAIL(error, XB_ERROR_DEVICE, "HSA does not know the buffer on %s",
                       place_of(region->memory).text);
    *owner = info.agentOwner;
    return XB_OK;
}

static xb_status find_agents(const struct xb_gpu_set *gpus, const struct xb_job *job,
                             const struct xb_region *destination, struct agent_pair *agent_pair,
                             xb_error *error)
{
    const struct xb_memory from = job->sources[0].memory;
    const struct xb_memory to = destination->memory;

    XB_TRY(find_owner(&job->sources[0], &agent_pair->from, error));
    XB_TRY(find_owner(destination, &agent_pair->to, error));
    if (!xb_memory_on_gpu(from.kind) || !xb_memory_on_gpu(to.kind))
        return XB_OK;
    /* The agents only choose the engines. Swapping them makes the destination GPU pull the data. */
    if (xb_region_is_on(gpus, destination, job->executor.index))
        *agent_pair = (struct agent_pair){.from = agent_pair->to, .to = agent_pair->from};
    else if (!gpus->links[from.index][to.index].peer_access)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "HSA cannot copy from %s to %s, as there is no peer access between them",
                       place_of(from).text, place_of(to).text);
    return XB_OK;
}

/* Why the named engine cannot make the copy, or NULL if it can. */
static const char *why_engine_cannot_copy(const struct xb_gpu_set *gpus, const struct xb_job *job,
                                          const struct xb_region *to, struct agent_pair agent_pair,
                                          uint32_t engine_bit)
{
    const struct xb_region *from = &job->sources[0];
    const bool within_gpu = agent_pair.from.handle == agent_pair.to.handle;
    uint32_t engine_bits = 0;

    if (!xb_hsa_chooses_engines())
        return "choosing an engine needs ROCm 5.6 or later";
    if (!xb_region_is_on(gpus, from, job->executor.index) &&
        !xb_region_is_on(gpus, to, job->executor.index))
        return "one of the two must be its own GPU's memory";
    if (xb_hsa_engines_disabled_by(xb_memory_on_gpu(from->memory.kind) &&
                                   xb_memory_on_gpu(to->memory.kind) && !within_gpu))
        return "HSA_ENABLE_SDMA or HSA_ENABLE_PEER_SDMA is 0, so a kernel would do it";
    /* Within one GPU any engine will do, and HSA cannot be asked about such a pair. */
    if (within_gpu)
        return NULL;
    if (engine_status(agent_pair.to, agent_pair.from, &engine_bits) != HSA_STATUS_SUCCESS)
        return "HSA offers no engine for that pair";
    return engine_bits & engine_bit ? NULL : "HSA offers only other engines for that pair";
}

/* Left to choose, HSA would copy within one GPU with a kernel. */
static uint32_t default_engine_bit(struct agent_pair agent_pair)
{
    return agent_pair.from.handle == agent_pair.to.handle &&
           number_of(agent_pair.from, HSA_AGENT_INFO_DEVICE) == HSA_DEVICE_TYPE_GPU &&
           xb_hsa_chooses_engines();
}

static xb_status plan_copies(const struct xb_gpu_set *gpus, const struct xb_job *job,
                             struct channel *channel, xb_error *error)
{
    const int engine = job->executor.sub_index;

    if (engine >= 32)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "HSA can name only DMA engines 0 to 31");
    for (uint32_t d = 0; d < job->destination_count; d++) {
        const struct xb_memory to = job->destinations[d].memory;

        XB_TRY(find_agents(gpus, job, &job->destinations[d], &channel->agents[d], error));
        if (engine == XB_NO_SUB_INDEX) {
            channel->engine_bits[d] = default_engine_bit(channel->agents[d]);
            continue;
        }
        channel->engine_bits[d] = UINT32_C(1) << engine;

        const char *why = why_engine_cannot_copy(gpus, job, &job->destinations[d],
                                                 channel->agents[d], channel->engine_bits[d]);

        if (why)
            return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "executor %s cannot copy from %s to %s: %s",
                           xb_executor_name(job->executor).text,
                           place_of(job->sources[0].memory).text, place_of(to).text, why);
    }
    return XB_OK;
}

static xb_status open_channel(const struct xb_gpu_set *gpus, const struct xb_job *job,
                              void **opened, xb_error *error)
{
    struct channel *channel = calloc(1, sizeof *channel);

    if (!channel)
        return XB_OUT_OF_MEMORY(error);

    xb_status status = plan_copies(gpus, job, channel, error);

    if (status == XB_OK)
        status = XB_HSA_CALL(hsa_signal_create, 0, 0, NULL, &channel->done);
    if (status == XB_OK)
        *opened = channel;
    else
        free(channel);
    return status;
}

/* A copy takes the signal from 1 to 0, or below that if it fails. */
static xb_status await_copy(hsa_signal_t done, int64_t timeout_ns, xb_error *error)
{
    struct xb_deadline deadline = xb_deadline_start(timeout_ns, NULL);

    for (unsigned spins = 0;; xb_relax(&spins)) {
        const bool late = xb_deadline_passed(&deadline);
        const hsa_signal_value_t value = hsa_signal_load_scacquire(done);

        if (value == 0)
            return XB_OK;
        if (value < 0)
            return XB_FAIL(error, XB_ERROR_DEVICE, "HSA reports that a copy failed");
        if (late)
            return XB_FAIL(error, XB_ERROR_TIMEOUT, "an HSA copy timed out after %g s",
                           (double)timeout_ns / (double)XB_NS_PER_S);
    }
}

static xb_status copy(void *state, uint32_t destination, void *to, const void *from, size_t bytes,
                      int64_t timeout_ns, xb_error *error)
{
    const struct channel *channel = state;
    const struct agent_pair agent_pair = channel->agents[destination];
    const uint32_t engine_bit = channel->engine_bits[destination];

    hsa_signal_store_screlease(channel->done, 1);
    if (engine_bit)
        XB_TRY(xb_hsa_status(copy_on_engine(to, agent_pair.to, from, agent_pair.from, bytes, 0,
                                            NULL, channel->done, engine_bit, true),
                             "hsa_amd_memory_async_copy_on_engine", error));
    else
        XB_TRY(XB_HSA_CALL(hsa_amd_memory_async_copy, to, agent_pair.to, from, agent_pair.from,
                           bytes, 0, NULL, channel->done));
    return await_copy(channel->done, timeout_ns, error);
}

static void close_channel(void *state)
{
    struct channel *channel = state;

    (void)hsa_signal_destroy(channel->done);
    free(channel);
}

const struct xb_direct_dma xb_hsa_dma = {
    .name = "hsa_amd_memory_async_copy",
    .open = open_channel,
    .copy = copy,
    .close = close_channel,
};
