/* Reading an RDMA port's state and counters from a stored tree. */
#include "fixture.h"

#include "machine/port_counters.h"

#define PORT "sys/class/infiniband/mlx5_0/ports/2/"

static void only_what_both_readings_have_can_rise(void **state)
{
    const struct fixture *fixture = *state;

    setenv("HWLOC_FSROOT", fixture->root.text, 1);
    put_file(fixture, PORT "state", "4: ACTIVE\n");
    put_file(fixture, PORT "counters/port_xmit_packets", "5000000000\n");
    put_file(fixture, PORT "counters/symbol_error", "700\n");
    put_file(fixture, PORT "counters/link_downed", "3\n");
    put_file(fixture, PORT "counters/port_rcv_errors", "9\n");
    put_file(fixture, PORT "counters/port_xmit_discards", "N/A (no PMA)\n");
    put_file(fixture, PORT "hw_counters/local_ack_timeout_err", "10\n");

    const struct xb_port_reading before = xb_read_port("mlx5_0", 2);

    put_file(fixture, PORT "state", "1: DOWN\n");
    put_file(fixture, PORT "counters/port_xmit_packets", "5000000123\n");
    put_file(fixture, PORT "counters/link_downed", "4\n");
    put_file(fixture, PORT "counters/port_rcv_errors", "0\n");
    put_file(fixture, PORT "hw_counters/local_ack_timeout_err", "52\n");

    const struct xb_port_reading after = xb_read_port("mlx5_0", 2);
    const struct xb_port_reading rise = xb_port_rise(&before, &after);
    const struct xb_port_reading gone = xb_read_port("mlx5_1", 2);

    unsetenv("HWLOC_FSROOT");
    assert_true(xb_is_set(before.is_active));
    assert_true(rise.is_active.is_known && !rise.is_active.value);
    assert_int_equal(rise.sent_packets.value, 123);
    assert_int_equal(rise.errors[XB_PORT_LINK_DOWNED].value, 1);
    assert_int_equal(rise.errors[XB_PORT_ACK_TIMEOUTS].value, 42);
    assert_true(rise.errors[XB_PORT_SYMBOL_ERRORS].is_known);
    assert_int_equal(rise.errors[XB_PORT_SYMBOL_ERRORS].value, 0);
    assert_false(rise.errors[XB_PORT_RECEIVE_ERRORS].is_known);
    assert_false(rise.errors[XB_PORT_DISCARDS].is_known);
    assert_false(rise.errors[XB_PORT_RECOVERIES].is_known);
    assert_true(xb_port_rise(&before, &gone).is_active.is_known);
    assert_false(xb_port_rise(&gone, &gone).is_active.is_known);
}

int main(void)
{
    const struct CMUnitTest tests[] = {FIXTURE_TEST(only_what_both_readings_have_can_rise)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
