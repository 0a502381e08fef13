/* What the CUDA plug-in asks of drivers of several ages, against an imitation. It needs no GPU. */
#include "unit.h"

#include "fake_driver.h"
#include "plugins/gpu/driver.h"

/* The features are listed from the oldest to the newest. */
static void assert_offers(int version, int last_attribute, int count)
{
    static const enum xb_driver_feature features[] = {XB_DRIVER_VIRTUAL_MEMORY, XB_DRIVER_RDMA,
                                                      XB_DRIVER_DMABUF, XB_DRIVER_FABRIC,
                                                      XB_DRIVER_DMABUF_MMAP};

    fake_driver = (struct fake_driver){version, last_attribute, 0};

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_driver_is_asked_only_for_the_attributes_that_it_knows),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
