#include "engine/ops/driver.h"

#include "engine/verdict.h"

const struct xb_op_driver *xb_op_driver(enum xb_op op)
{
    static const struct xb_op_driver *const drivers[XB_OPS] = {
        [XB_OP_ACCESS] = &xb_access_driver, [XB_OP_CHASE] = &xb_chase_driver,
        [XB_OP_GET] = &xb_get_driver,       [XB_OP_PINGPONG] = &xb_pingpong_driver,
        [XB_OP_PIN] = &xb_pin_driver,       [XB_OP_LAUNCH] = &xb_launch_driver,
        [XB_OP_CLOCKS] = &xb_clocks_driver,
    };

    return drivers[op];
}

xb_status xb_clear_counter(const struct xb_stage *stage, size_t job, bool checked, xb_error *error)
{
    (void)checked;
    return xb_contents_poke(xb_buffer_of(stage, job, 0), 0, 0, error);
}

xb_status xb_judge_counter(const struct xb_stage *stage, size_t job, uint32_t expected,
                           xb_error *error)
{
    const struct xb_buffer_ref counter = xb_buffer_of(stage, job, 0);
    uint32_t found = 0;

    XB_TRY(xb_damage(counter, error));
    XB_TRY(xb_contents_peek(counter, 0, &found, error));
    xb_judge_count(stage, job, expected, found);
    return XB_OK;
}
