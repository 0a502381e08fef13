/* Checking a read of a file or a device that may not be written, and so holds no known pattern. */
#ifndef XB_ENGINE_OPS_USER_DATA_H
#define XB_ENGINE_OPS_USER_DATA_H

#include <time.h>

#include "engine/ops/handler.h"

struct xb_user_data {
    struct timespec changed; /* the file's ctime before the test */
};

static inline bool xb_reads_user_data(const struct xb_job *job)
{
    return job->sources[0].file && !job->sources[0].file->storage->is_writable;
}

/* Also notes that the read is not verified. */
struct xb_user_data xb_user_data_open(const struct xb_op_context *op);

/*
 * The verdict is XB_WRONG if the destination differs from a second read of a file that nobody has
 * changed. Otherwise it is XB_NOT_CHECKED, since the drive may give the same wrong data twice.
 */
xb_status xb_user_data_check(const struct xb_op_context *op, const struct xb_user_data *before,
                             xb_error *error);

/*
 * Marks each row of a measured test that read a block device which may not be written, if over 1%
 * of what arrived was blocks of zeros. A drive answers for blank or trimmed blocks without reading.
 */
xb_status xb_mark_blank_reads(const struct xb_op_context *ops, struct xb_test_result *test,
                              struct xb_arena *arena, xb_error *error);

#endif
