#include "model/ops.h"

#include <stddef.h>

const struct xb_op_class *xb_op_class(enum xb_op op)
{
    static const struct xb_op_class traits[XB_OPS] = {
        [XB_OP_STREAM] = {"stream", NULL, .has_rate = true},
        [XB_OP_ACCESS] = {"access", "access", .has_rate = true},
        [XB_OP_CHASE] = {"chase", "load", .has_latency = true},
        [XB_OP_GET] = {"get", "get", .has_rate = true, .has_latency = true},
        [XB_OP_PINGPONG] = {"pingpong", "lap", .has_latency = true},
        [XB_OP_PIN] = {"pin", "cycle", .has_latency = true},
        [XB_OP_LAUNCH] = {"launch", "launch", .has_latency = true},
        [XB_OP_CLOCKS] = {"clocks", "round", .has_latency = true},
    };

    return &traits[op];
}
