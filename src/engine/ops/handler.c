#include "engine/ops/handler.h"

#include "engine/ops/verdict.h"

const struct xb_op_handler *xb_op_handler(enum xb_op op)
{
    static const struct xb_op_handler *const drivers[XB_OPS] = {
        [XB_OP_ACCESS] = &xb_access_handler, [XB_OP_CHASE] = &xb_chase_handler,
        [XB_OP_GET] = &xb_get_handler,       [XB_OP_PINGPONG] = &xb_pingpong_handler,
        [XB_OP_PIN] = &xb_pin_handler,       [XB_OP_LAUNCH] = &xb_launch_handler,
        [XB_OP_CLOCKS] = &xb_clocks_handler,
    };

    return drivers[op];
}

xb_status xb_clear_counter(const struct xb_test_context *context, size_t job, bool checked,
                           xb_error *error)
{
    (void)checked;
    return xb_contents_poke(xb_buffer_of(context, job, 0), 0, 0, error);
}

xb_status xb_judge_counter(const struct xb_test_context *context, size_t job, uint32_t expected,
                           xb_error *error)
{
    const struct xb_buffer_ref counter = xb_buffer_of(context, job, 0);
    uint32_t found = 0;

    XB_TRY(xb_damage(counter, error));
    XB_TRY(xb_contents_peek(counter, 0, &found, error));
    xb_judge_count(context, job, expected, found);
    return XB_OK;
}
