/* The sequences of the methods of `pin` that are not a back end's own. */
#ifndef XB_ENGINE_OPS_PIN_SEQUENCES_H
#define XB_ENGINE_OPS_PIN_SEQUENCES_H

#include "engine/measure/test_context.h"

/* A sequence that has its `close` needs it, even if these fail. */
xb_status xb_open_mlock_sequence(const struct xb_pin_request *request,
                                 struct xb_pin_sequence *sequence, xb_error *error);
xb_status xb_open_ipc_sequence(const struct xb_test_context *context,
                               const struct xb_pin_request *request,
                               struct xb_pin_sequence *sequence, xb_error *error);

#endif
