/* Proving that the bytes arrived. */
#ifndef XB_ENGINE_OPS_VERIFY_H
#define XB_ENGINE_OPS_VERIFY_H

#include "engine/measure/test_context.h"

/* Starts zeroed. */
struct xb_verifier {
    const struct xb_test_context *context;
    struct xb_pattern pattern; /* what all the test's patterns have in common */
    uint8_t *pattern_bytes;
};

/*
 * Fills the sources, and checks them if the settings ask. Close it either way.
 *
 * Here and in xb_verifier_check, wrong data is XB_ERROR_MISMATCH. Every transfer's verdict is then
 * in the result, and the error describes the first that is wrong.
 */
xb_status xb_verifier_open(struct xb_verifier *verifier, const struct xb_test_context *context,
                           xb_error *error);

/* Call before every iteration. Poisons, so that what a `checked` one leaves unwritten shows. */
xb_status xb_verifier_prepare(const struct xb_verifier *verifier, bool checked, xb_error *error);
xb_status xb_verifier_check(const struct xb_verifier *verifier, xb_error *error);

void xb_verifier_close(struct xb_verifier *verifier);

#endif
