/* What lasts from test to test and from run to run. */
#ifndef XB_ENGINE_SESSION_H
#define XB_ENGINE_SESSION_H

#include <stdatomic.h>

#include "base/stop_detector.h"
#include "engine/memory/files.h"
#include "engine/memory/pool.h"
#include "engine/ops/clients.h"
#include "engine/ranks/comm.h"
#include "engine/takeover.h"
#include "engine/time_limit.h"
#include "machine/resources.h"

struct xb_session {
    struct xb_machine *machine;
    struct xb_comm *comm; /* NULL unless a launcher started several ranks */
    struct xb_plugin plugin;
    xb_error driver_error;       /* why the named back end did not open, on this rank or another */
    struct xb_rdma_options rdma; /* that it was opened with; a plan has its own */
    int64_t timeout_ns;          /* likewise */
    struct xb_pool pool;
    struct xb_files files;
    struct xb_clients clients;
    atomic_bool interrupted;
    struct xb_interrupt interrupt; /* how waits see `interrupted` */
    struct xb_time_limit time_limit;
    struct xb_takeover takeover;
    struct xb_stop_detector stops;
    struct xb_quota quota;
    uint64_t serial; /* counts from 1, and unlike an address is never reused */
    bool is_finished;
};

/* Collective. The same as xb_session_agree, for a caller that holds the session as const. */
xb_status xb_session_share_status(const xb_session *session, xb_status status, xb_error *error);

/*
 * Fails if the `backend` setting names a back end whose driver is broken or does not suit this
 * build. Only a healthcheck goes on without it, to give that as its verdict.
 */
xb_status xb_session_check_driver(const xb_session *session, xb_error *error);

/* Whether the run is to stop. It takes the request of an interrupt, but a time limit lasts. */
bool xb_session_take_interrupt(struct xb_session *session);

/* Refuses a session that is finished, and a plan that was made for another. `plan` may be NULL. */
xb_status xb_session_admit(const xb_session *session, const xb_plan *plan, xb_error *error);

#endif
