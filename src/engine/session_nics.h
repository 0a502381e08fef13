/* Settling, with the other ranks, which of a session's NICs carry data. All calls are collective.
 */
#ifndef XB_ENGINE_SESSION_NICS_H
#define XB_ENGINE_SESSION_NICS_H

#include "engine/session.h"

/* Gives every rank the main fabric of the job. Call it once the ranks have been introduced. */
xb_status xb_session_agree_on_fabric(const struct xb_session *session, xb_error *error);

/*
 * Opens each NIC, if any rank `needs` that and the session has not yet done so. A run that uses no
 * NIC thus neither waits for one nor loads libibverbs. Sets *has_tried if this call did, since a
 * plan that was made before may then have other NICs than it should.
 */
xb_status xb_session_try_nics(const struct xb_session *session, bool needs, bool *has_tried,
                              xb_error *error);

#endif
