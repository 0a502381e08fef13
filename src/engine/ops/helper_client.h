/* The other process of IPC, xferbench-helper, which loads the same plug-in as the session has. */
#ifndef XB_ENGINE_OPS_HELPER_CLIENT_H
#define XB_ENGINE_OPS_HELPER_CLIENT_H

#include "engine/session.h"

enum xb_helper_action { XB_HELPER_EXPORT, XB_HELPER_RELEASE, XB_HELPER_VISIT };

struct xb_helper_request {
    enum xb_helper_action action;
    int gpu;          /* the runtime's own number for it */
    char backend[16]; /* filled by xb_helper_ask, as is `timeout_ns` */
    int64_t timeout_ns;
    /* To export: GPU memory of `bytes`, holding the hashed pattern of that transfer's source 0. */
    uint64_t bytes;
    uint32_t transfer;
    /* To release: an export, which nobody may still have open. */
    void *buffer;
    /* To visit: memory that the parent exported. It is opened, its first word read, and closed. */
    struct xb_ipc_handle handle;
};

struct xb_helper_reply {
    xb_status status;
    char message[256];
    /* Of an export. The address is the helper's. */
    void *buffer;
    struct xb_ipc_handle handle;
    /* Of a visit. */
    double open_ns;
    double close_ns;
    uint32_t first_word;
};

/*
 * Has the helper carry out the request on the session's GPU `gpu`. The first request starts it,
 * which is slow, and it lasts as long as the session. One thread at a time may ask.
 * XB_ERROR_UNAVAILABLE, with the reason, if there is no IPC here.
 */
xb_status xb_helper_ask(struct xb_session *session, int gpu, struct xb_helper_request request,
                        int64_t timeout_ns, struct xb_helper_reply *reply, xb_error *error);

#endif
