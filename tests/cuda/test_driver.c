/* What the CUDA plug-in asks of drivers of several ages, against an imitation. It needs no GPU. */
#include "unit.h"

#include "fake_driver.h"
#include "plugins/gpu/cuda/own_use.h"
#include "plugins/gpu/cuda/streams.h"

/* The features are listed from the oldest to the newest. */
static void assert_offers(int version, int last_attribute, int count)
{
    static const enum xb_driver_feature features[] = {XB_DRIVER_VIRTUAL_MEMORY, XB_DRIVER_RDMA,
                                                      XB_DRIVER_DMABUF, XB_DRIVER_FABRIC,
                                                      XB_DRIVER_DMABUF_MMAP};

    fake_driver = (struct fake_driver){.version = version, .last_attribute = last_attribute};

    struct xb_driver *driver = xb_driver_open();

    require(driver);
    for (int o = 0; o < (int)XB_COUNT(features); o++)
        assert_int_equal(xb_driver_supports(driver, 0, features[o]), o < count);
    assert_int_equal(fake_driver.refusals, 0);
    xb_driver_close(driver);
}

static void a_driver_is_asked_only_for_the_attributes_that_it_knows(void **state)
{
    (void)state;
    assert_offers(11020, 115, 1);
    assert_offers(11060, 123, 2);
    assert_offers(12020, 127, 3);
    assert_offers(13000, 147, 4);
    assert_offers(13030, 152, 5);
}

static void a_context_that_the_plug_in_did_not_make_is_found(void **state)
{
    int current = 2;

    (void)state;
    fake_driver =
        (struct fake_driver){.version = 12020, .last_attribute = 127, .active_primaries = 2};

    struct xb_driver *driver = xb_driver_open();

    require(driver);
    for (int device = 0; device < 3; device++)
        assert_int_equal(xb_driver_own_use(driver, device).has_context, device == 1);
    fake_driver.current = &current;
    for (int device = 0; device < 3; device++)
        assert_int_equal(xb_driver_own_use(driver, device).has_context, device > 0);
    assert_int_equal(fake_driver.refusals, 0);
    fake_driver.current = NULL;
    xb_driver_close(driver);
}

static int64_t queues_with(struct fake_driver answers)
{
    fake_driver = answers;

    struct xb_driver *driver = xb_driver_open();
    const int64_t queues = xb_cuda_hardware_queues(driver, 0);

    xb_driver_close(driver);
    return queues;
}

static void a_client_of_mps_asks_for_8_queues_but_has_2_if_that_is_too_late(void **state)
{
    const struct fake_driver mps = {.version = 12030, .last_attribute = 133};
    const struct fake_driver plain = {.version = 12030, .last_attribute = 132};

    (void)state;
    unsetenv("CUDA_DEVICE_MAX_CONNECTIONS");
    fake_driver = (struct fake_driver){.is_absent = true};
    xb_cuda_ask_for_queues();
    assert_string_equal(getenv("CUDA_DEVICE_MAX_CONNECTIONS"), "8");
    assert_int_equal(queues_with(mps), 8);

    unsetenv("CUDA_DEVICE_MAX_CONNECTIONS");
    xb_cuda_ask_for_queues();
    assert_int_equal(queues_with(mps), 2);
    assert_int_equal(queues_with(plain), 8);

    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "3", 1);
    xb_cuda_ask_for_queues();
    assert_int_equal(queues_with(mps), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_driver_is_asked_only_for_the_attributes_that_it_knows),
        cmocka_unit_test(a_context_that_the_plug_in_did_not_make_is_found),
        cmocka_unit_test(a_client_of_mps_asks_for_8_queues_but_has_2_if_that_is_too_late),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
