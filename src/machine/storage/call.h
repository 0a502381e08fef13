/*
 * Untimed calls to a drive, which may hang in a way that no signal ends. Each runs on a thread of
 * its own, which is left behind if it is late.
 */
#ifndef XB_MACHINE_STORAGE_CALL_H
#define XB_MACHINE_STORAGE_CALL_H

#include "base/deadline.h"
#include "model/storage.h"

/* How long each call is waited for. */
struct xb_call_limit {
    int64_t timeout_ns;
    struct xb_interrupt *interrupt;
};

struct xb_open_file {
    int descriptor;
    bool is_direct;
};

/* `run` gets a copy of this, and must use nothing else, since it may outlive the session. */
struct xb_storage_call {
    const char *activity; /* for the message of a time-out: "flushing it" */
    xb_status (*run)(struct xb_storage_call *call, xb_error *error);
    struct xb_storage storage; /* of its text, only the path may be used */
    int descriptor;            /* or -1; `run` gets a duplicate */
    bool closes;               /* the descriptor itself is handed over, and is closed */
    uint64_t offset;
    uint64_t bytes;
    char *buffer;  /* NULL, or to free(); a late call takes it, and leaves NULL here */
    int64_t count; /* what `run` found: the bytes that it moved, or a file's length */
    bool has_opened;
    struct xb_open_file opened; /* closed again if the call is late */
};

/*
 * Returns what `run` returns, with its changes to `call`; or XB_ERROR_TIMEOUT if it is late. Long
 * work must be cut into several calls, so that a slow drive does not fail and a late call ends
 * soon.
 */
xb_status xb_storage_call(struct xb_storage_call *call, struct xb_call_limit limit,
                          xb_error *error);

#endif
