/* Checking that a transfer may use its storage path as it means to. */
#include "machine/storage/storage.h"
#include "plan/check/check.h"

static xb_status refuse_write(const struct xb_storage *storage,
                              const struct xb_storage_settings *settings, xb_error *error)
{
    const bool is_device = storage->kind == XB_STORAGE_BLOCK_DEVICE;

    if (is_device ? settings->allow_block_write : settings->allow_overwrite)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE,
                       "it is read-only, or this user may not write to it");
    xb_error_set(error, XB_ERROR_UNAVAILABLE, "writing would destroy the data of this %s",
                 is_device ? "block device" : "file");
    xb_error_hint(error, "name a folder instead, or allow it with %s=1",
                  is_device ? "TB_STORAGE_ALLOW_BLOCK_WRITE" : "TB_STORAGE_ALLOW_OVERWRITE");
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
        refuse_write(storage, &settings->storage, error);
    else
        return XB_OK;
    return xb_storage_error_context(machine, index, error);
}
