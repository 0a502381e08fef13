/*
 * The time limit of a polling wait. It counts the time for which the waiting thread could run, so a
 * process that is stopped and continued, or frozen and thawed, does not time out for that. An
 * interrupt shortens the wait to a grace period.
 */
#ifndef XB_BASE_DEADLINE_H
#define XB_BASE_DEADLINE_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* A request to stop, as all the waits of a session see it. Zeroed, it is never made. */
struct xb_interrupt {
    const atomic_bool *requested;
    int64_t grace_ns;
    atomic_bool grace_is_spent; /* a wait has used it up, so later waits get none */
    /* Exchanges the request with other processes, or is NULL. Only `relay_thread` calls it. */
    void (*relay)(void *context);
    void *relay_context;
    pthread_t relay_thread;
};

/* Belongs to the thread that started it. The caller may change the first two fields at any time. */
struct xb_deadline {
    struct xb_interrupt *interrupt; /* NULL if none shortens the wait */
    int64_t expected_ns;            /* an interrupt's grace period starts no sooner than this */
    int64_t limit_ns;
    int64_t waited_ns;
    int64_t polled_ns;     /* the clock at the latest poll */
    int64_t next_ask_ns;   /* the value of `waited_ns` at which to look for an interrupt */
    int64_t give_up_ns;    /* and the one at which its grace period ends; 0 before it comes */
    int64_t cpu_origin_ns; /* the thread's CPU time, less `waited_ns` */
    bool has_cpu_origin;
    bool was_interrupted; /* it passed because of the interrupt, before its limit */
};

/* A wait that sleeps must poll at least this often, or the sleep looks like a stop. */
enum { XB_DEADLINE_POLL_MS = 5 };

/* Makes no system call, and nor does a poll that closely follows another. */
struct xb_deadline xb_deadline_start(int64_t limit_ns, struct xb_interrupt *interrupt);

/* For a thread that may work for long before its first poll: has that work count in full. */
void xb_deadline_count_work(struct xb_deadline *deadline);

/* Poll it before looking at what is awaited, so that work which ends in between is not late. */
bool xb_deadline_passed(struct xb_deadline *deadline);

/*
 * Returns XB_ERROR_TIMEOUT, saying how long the wait was, and whether an interrupt or the limit
 * ended it. The caller puts what was awaited before the message.
 */
xb_status xb_deadline_fail(const struct xb_deadline *deadline, xb_error *error);

#endif
