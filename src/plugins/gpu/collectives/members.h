/*
 * Each GPU's communicator. Most calls of the library block until every member has made them, so
 * each member's are made on a thread of its own. If one never returns, the back end is stuck.
 */
#ifndef XB_PLUGINS_GPU_COLLECTIVES_MEMBERS_H
#define XB_PLUGINS_GPU_COLLECTIVES_MEMBERS_H

#include "plugins/gpu/collectives/nccl.h"
#include "plugins/gpu/devices.h"

extern const struct xb_collective_ops xb_gpu_collective_ops;

/* It outlives the back end if that is stuck. */
struct xb_member;

/* The GPU must have joined a group. */
struct xb_member *xb_member_of(const struct xb_backend *backend, int gpu);

/* The call whose result is checked. If `is_last` is false, one that goes before it. */
struct xb_collective_call xb_call_of(const struct xb_job *job, bool is_last);

/* Any thread may call this, with the member's GPU current. It fails once the member has left. */
xb_status xb_member_enqueue(struct xb_member *member, const struct xb_collective_call *call,
                            rt_stream stream, xb_error *error);

/* Fails if the library has found that the member's work in progress will never end. */
xb_status xb_member_check(const struct xb_member *member, xb_error *error);

/* Names the library and its version: "NCCL 2.28.9". */
const char *xb_collective_library(const struct xb_backend *backend);

/* Takes every GPU out of its group, which ends any call that still waits for another member. */
void xb_members_leave(struct xb_backend *backend);

/* Leaves, and frees the members unless the back end is stuck. */
void xb_members_close(struct xb_backend *backend);

#endif
