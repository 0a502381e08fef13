/* The queues of executor F, on real files whose requests go wrong. */
#include "unit.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "engine/executors/storage/io_queue.h"

enum { BLOCK = XB_IO_ALIGNMENT };

/* Makes one request of two blocks, and returns how it ended. */
static xb_status request_through(const struct xb_io_queue_type *type, struct xb_io_target target,
                                 xb_error *error)
{
    static _Alignas(BLOCK) char data[2 * BLOCK];
    struct xb_io_queue queue = {.target = &target,
                                .depth = 1,
                                .memory = data,
                                .memory_bytes = sizeof data,
                                .request_bytes = sizeof data};
    struct xb_io_request request = {.bytes = sizeof data, .data = data};
    struct xb_io_request *ended = NULL;
    xb_status status = XB_OK;

    require(!type->open || type->open(&queue, error) == XB_OK);
    type->add(&queue, &request);
    while (!ended) {
        require(!type->submit || type->submit(&queue, XB_WAIT_FOREVER, error) == XB_OK);
        status = type->take(&queue, &ended, error);
    }
    assert_ptr_equal(ended, &request);
    if (type->close)
        type->close(&queue);
    return status;
}

static void assert_both_fail(struct xb_io_target target, const char *message)
{
    xb_error error;

    assert_int_equal(request_through(&xb_pread_queue, target, &error), XB_ERROR_SYSTEM);
    assert_string_equal(error.message, message);
    if (xb_uring_refusal() == 0) {
        assert_int_equal(request_through(&xb_uring_queue, target, &error), XB_ERROR_SYSTEM);
        assert_string_equal(error.message, message);
    }
    close(target.descriptor);
}

static int file_of(off_t bytes)
{
    const int descriptor = memfd_create("short", MFD_CLOEXEC);

    require(descriptor >= 0 && ftruncate(descriptor, bytes) == 0);
    return descriptor;
}

static void a_file_that_ends_early_is_a_short_read(void **state)
{
    (void)state;
    assert_both_fail((struct xb_io_target){.descriptor = file_of(BLOCK + 100)},
                     "short read: 3996 bytes are missing from byte 4196 on");
    assert_both_fail((struct xb_io_target){.descriptor = file_of(BLOCK + 100), .is_direct = true},
                     "short read: 3996 bytes are missing from byte 4196 on");
    assert_both_fail((struct xb_io_target){.descriptor = file_of(BLOCK), .offset = BLOCK},
                     "short read: 8192 bytes are missing from byte 4096 on");
}

static void a_full_device_is_named_as_the_cause(void **state)
{
    (void)state;
    assert_both_fail((struct xb_io_target){.descriptor = open("/dev/full", O_WRONLY | O_CLOEXEC),
                                           .writes = true},
                     "cannot write at byte 0: No space left on device");
}

static void a_request_goes_on_after_a_partial_answer(void **state)
{
    (void)state;
    const struct xb_io_target target = {.is_direct = true, .offset = BLOCK};
    struct xb_io_request request = {.bytes = 2 * BLOCK + 4};
    xb_error error;

    assert_int_equal(xb_io_remainder(&target, &request), 3 * BLOCK);
    assert_int_equal(xb_io_advance(&target, &request, -EINTR, &error), XB_OK);
    assert_int_equal(xb_io_advance(&target, &request, BLOCK, &error), XB_OK);
    assert_int_equal(xb_io_remainder(&target, &request), 2 * BLOCK);
    assert_int_equal(xb_io_advance(&target, &request, -EIO, &error), XB_ERROR_SYSTEM);
    assert_string_equal(error.message, "cannot read at byte 8192: Input/output error");
    /* A file may end within the rounding. */
    assert_int_equal(xb_io_advance(&target, &request, BLOCK + 4, &error), XB_OK);
    assert_int_equal(request.moved, request.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_that_ends_early_is_a_short_read),
        cmocka_unit_test(a_full_device_is_named_as_the_cause),
        cmocka_unit_test(a_request_goes_on_after_a_partial_answer),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
