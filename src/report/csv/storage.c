/* The columns of a storage path, and of a transfer of executor F. */
#include "report/csv/csv.h"

bool xb_has_storage(const struct xb_machine *machine)
{
    for (int r = 0; machine && r < machine->rank_count; r++)
        if (machine->ranks[r].storage_count > 0)
            return true;
    return machine && machine->storage_count > 0;
}

void xb_csv_storage_path(struct xb_csv *csv, const struct xb_storage *storage)
{
    xb_csv_text(csv, "storage_path", storage ? storage->path : NULL);
    xb_csv_text(csv, "storage_kind", storage ? xb_storage_kind_names[storage->kind] : NULL);
    xb_csv_text(csv, "medium", storage ? xb_medium_names[storage->medium] : NULL);
    xb_csv_text(csv, "file_system", storage ? storage->file_system : NULL);
    xb_csv_text(csv, "device", storage ? storage->device : NULL);
    xb_csv_truth(csv, "writable", storage != NULL, storage && storage->is_writable);
}

void xb_csv_storage(struct xb_csv *csv, const struct xb_transfer_result *row)
{
    const struct xb_storage_result *found = row ? row->storage : NULL;

    xb_csv_storage_path(csv, found ? &found->storage : NULL);
    xb_csv_number(csv, "request_bytes", found ? (double)found->io.request_bytes : NAN);
    xb_csv_number(csv, "queue_depth", found ? (double)found->io.queue_depth : NAN);
    xb_csv_text(csv, "io_order", found ? xb_io_order_names[found->io.order] : NULL);
    xb_csv_text(csv, "engine", found ? xb_io_engine_names[found->engine] : NULL);
    xb_csv_text(csv, "library", found ? found->library : NULL);
    xb_csv_text(csv, "data_path", found ? xb_data_path_names[found->path] : NULL);
    xb_csv_truth(csv, "direct_io", found != NULL, found && found->is_direct);
    xb_csv_truth(csv, "flush_timed", found != NULL, found && found->flush_is_timed);
    xb_csv_truth(csv, "blank", found != NULL, found && found->is_blank);
    xb_csv_number(csv, "operations_per_s", found ? xb_requests_per_s(row) : NAN);
    xb_csv_number(csv, "p90_latency_ns", found ? found->p90_ns : NAN);
    xb_csv_number(csv, "p999_latency_ns", found ? found->p999_ns : NAN);
    xb_csv_number(csv, "block_layer_fraction", found ? found->block_layer_fraction : NAN);
}
