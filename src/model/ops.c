#include "model/ops.h"

#include <stddef.h>

#include "base/text.h"

const struct xb_op_class *xb_op_class(enum xb_op op)
{
    static const struct xb_op_class classes[XB_OPS] = {
        [XB_OP_STREAM] = {"stream", NULL, .has_rate = true},
        [XB_OP_ACCESS] = {"access", "access", .has_rate = true},
        [XB_OP_CHASE] = {"chase", "load", .has_latency = true},
        [XB_OP_GET] = {"get", "get", .has_rate = true, .has_latency = true},
        [XB_OP_PINGPONG] = {"pingpong", "lap", .has_latency = true},
        [XB_OP_PIN] = {"pin", "cycle", .has_latency = true},
        [XB_OP_LAUNCH] = {"launch", "launch", .has_latency = true},
        [XB_OP_CLOCKS] = {"clocks", "round", .has_latency = true},
        [XB_OP_GATHER] = {"gather", "block", .has_rate = true},
        [XB_OP_SCATTER] = {"scatter", "block", .has_rate = true},
        [XB_OP_LOAD] = {"load", "operation", .has_rate = true, .implies_memory = true},
        [XB_OP_COLLECTIVE] = {"collective", "call", .has_rate = true, .has_latency = true,
                              .implies_memory = true},
    };

    return &classes[op];
}

struct xb_name xb_partner_name(struct xb_partner partner)
{
    struct xb_name name = xb_executor_name(partner.executor);

    if (partner.rank != XB_SAME_RANK)
        xb_format(name.text, sizeof name.text, "R%d%s", partner.rank,
                  xb_executor_name(partner.executor).text);
    return name;
}

enum xb_shape xb_shape_of(uint32_t source_count, uint32_t destination_count)
{
    if (source_count == 0)
        return XB_SHAPE_FILL;
    if (destination_count == 0)
        return XB_SHAPE_READ;
    if (source_count > 1)
        return XB_SHAPE_SUM;
    return destination_count > 1 ? XB_SHAPE_BROADCAST : XB_SHAPE_COPY;
}

const char *xb_shape_name(enum xb_shape shape)
{
    static const char *const names[] = {
        [XB_SHAPE_FILL] = "fill",           [XB_SHAPE_READ] = "read", [XB_SHAPE_COPY] = "copy",
        [XB_SHAPE_BROADCAST] = "broadcast", [XB_SHAPE_SUM] = "sum",
    };

    return names[shape];
}
