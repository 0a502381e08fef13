#include "engine/ops/user_data.h"

#include "machine/storage/storage.h"

static struct timespec change_time(const struct xb_file_region *file)
{
    struct stat status = {0};

    fstat(file->descriptor, &status);
    return status.st_ctim;
}

/* Nothing shows whether a device's data has changed, as it does all the time if it is mounted. */
static bool can_compare(const struct xb_file_region *file)
{
    return file->storage->kind != XB_STORAGE_BLOCK_DEVICE;
}

struct xb_user_data xb_user_data_open(const struct xb_op_context *op)
{
    const struct xb_region *source = &op->job->sources[0];

    if (op->settings->verify != XB_VERIFY_OFF)
        xb_note(op->notes, "%s (%s) is only read, so its data is not known and is not verified%s",
                xb_memory_name(source->memory).text, source->file->storage->path,
                can_compare(source->file) ? ", apart from a comparison with a second read" : "");
    return (struct xb_user_data){change_time(source->file)};
}

xb_status xb_user_data_check(const struct xb_op_context *op, const struct xb_user_data *before,
                             xb_error *error)
{
    const struct xb_region *source = &op->job->sources[0];
    const struct xb_file_region *file = source->file;

    *op->verdict = XB_NOT_CHECKED;
    if (!can_compare(file))
        return XB_OK;
    XB_TRY(xb_op_damage(op, 1, error));
    XB_TRY(xb_op_verify_copy(op, error));

    const struct timespec changed = change_time(file);

    if (changed.tv_sec != before->changed.tv_sec || changed.tv_nsec != before->changed.tv_nsec) {
        *op->verdict = XB_NOT_CHECKED;
        xb_note(op->notes, "another process changed %s during the test",
                xb_memory_name(source->memory).text);
    }
    return xb_storage_flush(file->storage, file->descriptor, error);
}
