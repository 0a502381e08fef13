#include "fake.h"

struct fake_machine fake;
struct opened opened;

int fixture_set_up(void **state)
{
    static const char *const variables[] = {
        "HSA_ENABLE_SDMA",     "HSA_ENABLE_PEER_SDMA",     "ROCR_VISIBLE_DEVICES",
        "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES",     "GPU_DEVICE_ORDINAL",
        "GPU_MAX_HW_QUEUES",   "GPU_FORCE_BLIT_COPY_SIZE", "ROC_P2P_SDMA_SIZE"};
    const struct fake_gpu instinct = {
        .name = "Instinct",
        .architecture = "gfx942:sramecc+:xnack-",
        .location = 0x1b00,
        .units = 304,
        .lanes = 64,
        .clock_khz = 100000,
        .dies = 8,
        .host_engines = 2,
        .xgmi_engines = 14,
        .l3_bytes = 256 << 20,
        .large_bar = true,
    };
    const struct fake_gpu radeon = {
        .name = "",
        .architecture = "gfx1100",
        .location = 0xc3 << 8 | 0x1f << 3,
        .units = 48,
        .lanes = 32,
        .dies = 1,
        .host_engines = 2,
    };

    (void)state;
    for (size_t v = 0; v < XB_COUNT(variables); v++)
        unsetenv(variables[v]);
    fake = (struct fake_machine){.gpus = {instinct, instinct, radeon}, .version = 60241134};
    fake.gpus[1].location = 0x3d00;
    opened = (struct opened){0};
    return 0;
}

void fixture_open(void)
{
    const struct xb_gpu_options options = {0};
    struct xb_gpu_set *set = &opened.set;

    require(xb_vendor_open(&options, &opened.vendor, set, &set->count, &opened.notes,
                           &opened.error) == XB_OK);
    assert_int_equal(set->count, FAKE_GPUS);
    for (int g = 0; g < FAKE_GPUS; g++) {
        assert_int_equal(xb_vendor_describe(opened.vendor, g, &set->gpus[g], &opened.error), XB_OK);
        for (int to = 0; to < FAKE_GPUS; to++)
            set->links[g][to] = (struct xb_link){.kind = g == to ? XB_LINK_SELF : XB_LINK_XGMI,
                                                 .peer_access = true};
    }
}

int fixture_tear_down(void **state)
{
    (void)state;
    if (opened.vendor)
        assert_int_equal(xb_vendor_close(opened.vendor, false, &opened.error), XB_OK);
    xb_notes_free(&opened.notes);
    assert_int_equal(fake.hsa_references, 0);
    assert_int_equal(fake.signals, 0);
    assert_int_equal(fake.last_error, hipSuccess);
    return 0;
}

bool fixture_noted(const char *words)
{
    for (size_t n = 0; n < opened.notes.count; n++)
        if (strstr(opened.notes.items[n], words))
            return true;
    return false;
}
