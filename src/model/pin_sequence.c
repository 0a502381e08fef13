#include "model/pin_sequence.h"

#include "base/clock.h"

static xb_status run_step(const struct xb_pin_sequence *sequence, size_t step, double *step_ns,
                          xb_error *error)
{
    double ns = -1;
    const int64_t start_ns = xb_now_ns();
    const xb_status status = sequence->steps[step].take(sequence->context, &ns, error);
    const int64_t end_ns = xb_now_ns();

    step_ns[step] = ns >= 0 ? ns : (double)(end_ns - start_ns);
    return status;
}

/* Undoes the first `done` setup steps, and carries on after a failure. */
static xb_status undo(const struct xb_pin_sequence *sequence, size_t done, double *step_ns,
                      xb_error *error)
{
    xb_status status = XB_OK;
    xb_error ignored;

    for (size_t s = sequence->setup_count; s < sequence->count; s++) {
        if (sequence->steps[s].undoes >= done)
            continue;
        if (status == XB_OK)
            status = run_step(sequence, s, step_ns, error);
        else
            run_step(sequence, s, step_ns, &ignored);
    }
    return status;
}

xb_status xb_pin_setup(const struct xb_pin_sequence *sequence, double *step_ns, xb_error *error)
{
    if (sequence->enter)
        XB_TRY(sequence->enter(sequence->context, error));
    for (size_t s = 0; s < sequence->setup_count; s++) {
        const xb_status status = run_step(sequence, s, step_ns, error);
        xb_error ignored;

        if (status != XB_OK) {
            undo(sequence, s, step_ns, &ignored);
            return status;
        }
    }
    return XB_OK;
}

xb_status xb_pin_teardown(const struct xb_pin_sequence *sequence, double *step_ns, xb_error *error)
{
    return undo(sequence, sequence->setup_count, step_ns, error);
}
