/*
 * A program of ours in a second process, and fixed-size messages to and from it. The child finds
 * its socket at XB_CHILD_SOCKET, and must end when that closes. What it prints is not shown, apart
 * from its last line if it dies.
 */
#ifndef XB_BASE_CHILD_H
#define XB_BASE_CHILD_H

#include <limits.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/types.h>

#include "base/deadline.h"

#define XB_CHILD_SOCKET 3

/* Starts zeroed. `pid` is 0 unless the child is running. */
struct xb_child {
    pid_t pid;
    int socket;
    int output;
    const char *name;
    struct xb_interrupt *interrupt;
};

/* The path of a file in the folder of the library or plug-in that calls. It need not exist. */
xb_status xb_path_beside_library(const char *name, char path[PATH_MAX], xb_error *error);

/*
 * Starts the executable `name` from beside the library; XB_ERROR_UNAVAILABLE if it is not there.
 * `defaults` is NULL, or "VARIABLE=value" strings and then NULL: the environment wins over them.
 * `interrupt`, if not NULL, shortens the wait for the child to exit. It and `name` must outlive the
 * child.
 */
xb_status xb_child_start(struct xb_child *child, const char *name, const char *const *defaults,
                         struct xb_interrupt *interrupt, xb_error *error);

/* If one of these two fails, the child has been stopped, and the error says how it ended. */
xb_status xb_child_send(struct xb_child *child, const void *message, size_t size,
                        struct xb_deadline *deadline, xb_error *error);
xb_status xb_child_receive(struct xb_child *child, void *message, size_t size,
                           struct xb_deadline *deadline, xb_error *error);

/* Whether a receive would not block. Waits up to XB_DEADLINE_POLL_MS for that. */
bool xb_child_has_spoken(const struct xb_child *child);

/* Closes the socket, kills the child unless it soon exits, and reaps it. May be called twice. */
void xb_child_stop(struct xb_child *child);

/* The child calls these two. False means that the parent has gone, and the child must exit. */
static inline bool xb_parent_receive(void *message, size_t size)
{
    return recv(XB_CHILD_SOCKET, message, size, MSG_TRUNC) == (ssize_t)size;
}

static inline bool xb_parent_send(const void *message, size_t size)
{
    return send(XB_CHILD_SOCKET, message, size, MSG_NOSIGNAL) == (ssize_t)size;
}

#endif
