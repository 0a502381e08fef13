/* One job of executor F: the way that its data will take, and the workers that move it. */
#ifndef XB_ENGINE_EXECUTORS_STORAGE_IO_JOB_H
#define XB_ENGINE_EXECUTORS_STORAGE_IO_JOB_H

#include "engine/executors/registry.h"
#include "engine/executors/storage/observation.h"
#include "engine/executors/storage/worker.h"

struct xb_io_job {
    struct xb_job *job;
    struct xb_io_transfer transfer;
    struct xb_io_part *parts;     /* one for each sub-executor */
    struct xb_io_worker *workers; /* part by part; an empty part has none */
    uint32_t worker_count;
    void *staging;
    size_t staging_bytes;
    bool staging_is_pinned;
    struct xb_io_observation seen;
};

/*
 * Takes a zeroed job whose `job` and `transfer.control` are set, and starts its threads. They are
 * ready once `transfer.has_ended` is set. Close the job whether or not this succeeds.
 */
xb_status xb_io_job_open(struct xb_io_job *io, const struct xb_executor_context *context,
                         struct xb_notes *notes, xb_error *error);

/* Call this only once the threads have ended. */
void xb_io_job_close(struct xb_io_job *io, const struct xb_plugin *plugin);

void xb_io_job_describe(const struct xb_io_job *io, char *text, size_t size);

#endif
