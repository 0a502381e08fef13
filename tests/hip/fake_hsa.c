#include "fake.h"

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

static hsa_signal_value_t signal_value;

hsa_status_t hsa_init(void)
{
    fake.hsa_references += fake.hsa_starts_with == HSA_STATUS_SUCCESS;
    return fake.hsa_starts_with;
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void *value)
{
    assert_int_equal(attribute, HSA_SYSTEM_INFO_VERSION_MAJOR);
    if (!fake.started && fake.hsa_references == 0)
        return HSA_STATUS_ERROR_NOT_INITIALIZED;
    *(uint16_t *)value = 1;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_shut_down(void)
{
    assert_true(fake.hsa_references-- > 0);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_status_string(hsa_status_t code, const char **text)
{
    (void)code;
    *text = "a fake status";
    return HSA_STATUS_SUCCESS;
}

static const struct fake_gpu *gpu_of(hsa_agent_t agent)
{
    require(agent.handle - FAKE_CPU_AGENT <= FAKE_GPUS);
    return agent.handle == FAKE_CPU_AGENT ? NULL : &fake.gpus[FAKE_AGENT(0) - agent.handle];
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*visit)(hsa_agent_t, void *), void *context)
{
    hsa_status_t code = HSA_STATUS_SUCCESS;

    assert_true(fake.hsa_references > 0);
    for (hsa_agent_t agent = {FAKE_CPU_AGENT};
         agent.handle <= FAKE_AGENT(0) && code == HSA_STATUS_SUCCESS; agent.handle++)
        if (!gpu_of(agent) || !gpu_of(agent)->hidden_from_hsa)
            code = visit(agent, context);
    return code;
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void *value)
{
    /* The CPU claims a GPU's address, to catch a match that ignores the kind of agent. */
    const struct fake_gpu cpu = {.location = fake.gpus[0].location};
    const struct fake_gpu *gpu = gpu_of(agent) ? gpu_of(agent) : &cpu;
    const struct {
        unsigned attribute;
        bool is_new;
        size_t count;
        uint32_t words[4];
    } answers[] = {
        {HSA_AGENT_INFO_DEVICE,
         false,
         1,
         {gpu == &cpu ? HSA_DEVICE_TYPE_CPU : HSA_DEVICE_TYPE_GPU}},
        {HSA_AGENT_INFO_CACHE_SIZE, false, 4, {32 << 10, 4 << 20, gpu->l3_bytes}},
        {HSA_AMD_AGENT_INFO_BDFID, false, 1, {gpu->location}},
        {HSA_AMD_AGENT_INFO_DOMAIN, false, 1, {0xfa5e}},
        {0xA10A, true, 1, {gpu->host_engines}},
        {0xA10B, true, 1, {gpu->xgmi_engines}},
        {0xA111, true, 1, {gpu->dies}},
        {0xA112, true, 1, {gpu->kfd_id}},
    };

    if ((int)attribute == HSA_AMD_AGENT_INFO_UUID) {
        xb_format(value, 21, "%s", gpu->uuid ? gpu->uuid : "GPU-XX");
        return HSA_STATUS_SUCCESS;
    }
    for (size_t a = 0; a < XB_COUNT(answers); a++) {
        if (answers[a].attribute == attribute && (!answers[a].is_new || gpu->dies > 0)) {
            memcpy(value, answers[a].words, answers[a].count * sizeof(uint32_t));
            return HSA_STATUS_SUCCESS;
        }
    }
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

hsa_status_t hsa_amd_pointer_info(const void *address, hsa_amd_pointer_info_t *info,
                                  void *(*allocate)(size_t), uint32_t *agent_count,
                                  hsa_agent_t **agents)
{
    const struct fake_block *block = fake_block_at(address);

    assert_true(!allocate && !agent_count && !agents);
    assert_int_equal(info->size, sizeof *info);
    info->type = block ? HSA_EXT_POINTER_TYPE_HSA : HSA_EXT_POINTER_TYPE_UNKNOWN;
    info->agentOwner.handle = block ? block->owner : 0;
    return HSA_STATUS_SUCCESS;
}

hsa_signal_value_t *fake_signal(hsa_signal_t signal)
{
    require(fake.signals == 1 && signal.handle == 1);
    return &signal_value;
}

hsa_status_t hsa_signal_create(hsa_signal_value_t value, uint32_t consumer_count,
                               const hsa_agent_t *consumers, hsa_signal_t *signal)
{
    assert_true(consumer_count == 0 || consumers);
    signal->handle = (uint64_t)++fake.signals;
    *fake_signal(*signal) = value;
    return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_signal_destroy(hsa_signal_t signal)
{
    (void)fake_signal(signal);
    fake.signals--;
    return HSA_STATUS_SUCCESS;
}

void hsa_signal_store_screlease(hsa_signal_t signal, hsa_signal_value_t value)
{
    *fake_signal(signal) = value;
}

hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t signal)
{
    return *fake_signal(signal);
}

hsa_status_t hsa_amd_memory_async_copy(void *to, hsa_agent_t to_agent, const void *from,
                                       hsa_agent_t from_agent, size_t bytes,
                                       uint32_t dependency_count, const hsa_signal_t *dependencies,
                                       hsa_signal_t done)
{
    require(fake_block_at(to) && fake_block_at(to) == fake_block_at((char *)to + bytes - 1));
    require(fake_block_at(from) && (gpu_of(from_agent) || gpu_of(to_agent)));
    assert_int_equal(dependency_count == 0, dependencies == NULL);
    assert_int_equal(*fake_signal(done), 1);
    memcpy(to, from, bytes);
    fake.copier = gpu_of(from_agent) ? from_agent.handle : to_agent.handle;
    fake.engine_bit = 0;
    *fake_signal(done) = fake.copies_end_with;
    return HSA_STATUS_SUCCESS;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
