/* Telling the caller's observer how a run is going. */
#ifndef XB_ENGINE_NOTIFIER_H
#define XB_ENGINE_NOTIFIER_H

#include "base/clock.h"
#include "result/result.h"

struct xb_watch {
    xb_observer observer; /* may be NULL */
    void *context;
    xb_event event;   /* kept up to date by whoever knows a field */
    int64_t began_ns; /* the start of the run, set before the first event */
};

/* It brings the result's elapsed time up to date, since the observer may save that result. */
static inline void xb_watch_tell(struct xb_watch *watch, xb_event_kind kind, const char *text)
{
    struct xb_result *result = (struct xb_result *)watch->event.result;
    xb_event event = watch->event;

    if (result)
        result->elapsed_s = (double)(xb_now_ns() - watch->began_ns) / (double)XB_NS_PER_S;
    event.kind = kind;
    event.text = text;
    if (watch->observer)
        watch->observer(&event, watch->context);
}

#endif
