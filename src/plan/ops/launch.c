/* The rules of `launch`. */
#include "plan/ops/table.h"

const struct xb_op_rules xb_launch_rules = {.check_form = xb_check_counter};
