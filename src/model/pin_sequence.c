#include "model/pin_sequence.h"

#include "base/clock.h"

static xb_status take(const struct xb_ladder *ladder, size_t step, double *step_ns, xb_error *error)
{
    double ns = -1;
    const int64_t start_ns = xb_now_ns();
    const xb_status status = ladder->steps[step].take(ladder->context, &ns, error);
    const int64_t end_ns = xb_now_ns();

    step_ns[step] = ns >= 0 ? ns : (double)(end_ns - start_ns);
    return status;
}

/* Takes back the first `climbed` steps, all of them even if one fails. */
static xb_status come_down(const struct xb_ladder *ladder, size_t climbed, double *step_ns,
                           xb_error *error)
{
    xb_status status = XB_OK;
    xb_error later;

    for (size_t s = ladder->top; s < ladder->count; s++) {
        if (ladder->steps[s].undoes >= climbed)
            continue;
        if (status == XB_OK)
            status = take(ladder, s, step_ns, error);
        else
            take(ladder, s, step_ns, &later);
    }
    return status;
}

xb_status xb_ladder_climb(const struct xb_ladder *ladder, double *step_ns, xb_error *error)
{
    if (ladder->enter)
        XB_TRY(ladder->enter(ladder->context, error));
    for (size_t s = 0; s < ladder->top; s++) {
        const xb_status status = take(ladder, s, step_ns, error);
        xb_error ignored;

        if (status != XB_OK) {
            come_down(ladder, s, step_ns, &ignored);
            return status;
        }
    }
    return XB_OK;
}

xb_status xb_ladder_descend(const struct xb_ladder *ladder, double *step_ns, xb_error *error)
{
    return come_down(ladder, ladder->top, step_ns, error);
}
