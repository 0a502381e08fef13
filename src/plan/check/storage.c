/* Checking that a transfer may use its storage path as it means to. */
#include "machine/storage/storage.h"
#include "plan/check/check.h"

static xb_status refuse_write(const struct xb_storage *storage, const struct xb_settings *settings,
                              xb_error *error)
{
    const bool is_device = storage->kind == XB_STORAGE_BLOCK_DEVICE;
    const char *permission =
        is_device ? "TB_STORAGE_ALLOW_BLOCK_WRITE" : "TB_STORAGE_ALLOW_OVERWRITE";

    if (xb_permissions_apply(settings) &&
        (is_device ? settings->storage.allow_block_write : settings->storage.allow_overwrite))
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "it is read-only, or this user may not write to it");
    xb_error_set(error, XB_ERROR_UNAVAILABLE, "writing would destroy the data of this %s",
                 is_device ? "block device" : "file");
    xb_error_hint(error, "name a folder instead, or %sallow it with %s=1",
                  xb_permissions_apply(settings)
                      ? ""
                      : "give the path as a flag or a variable, not in a profile, and ",
                  permission);
    return XB_ERROR_UNAVAILABLE;
}

xb_status xb_check_storage(const struct xb_machine *machine, const struct xb_settings *settings,
                           const struct xb_transfer *transfer, xb_error *error)
{
    const bool writes = xb_writes_storage(transfer);
    const int index = xb_io_storage(transfer).index;
    const struct xb_storage *storage = &machine->storage[index];

    if (storage->problem)
        xb_error_set(error, XB_ERROR_UNAVAILABLE, "%s", storage->problem);
    else if (writes && !storage->is_writable)
        refuse_write(storage, settings, error);
    else
        return XB_OK;
    return xb_storage_error_context(machine, index, error);
}
