#include "engine/memory/files.h"

#include <stdlib.h>

/* The job's region of memory S, or NULL. */
static struct xb_region *storage_of(struct xb_job *job)
{
    for (uint32_t e = 0; e < xb_job_endpoint_count(job); e++)
        if (xb_memory_on_storage(xb_job_endpoint(job, e)->memory.kind))
            return xb_job_endpoint(job, e);
    return NULL;
}

static xb_status open_path(struct xb_files *files, const struct xb_machine *machine, int index,
                           uint64_t bytes, xb_error *error)
{
    const struct xb_storage *storage = &machine->storage[index];
    struct xb_open_file *file = &files->files[index];

    if (!files->is_open[index])
        XB_TRY(xb_storage_open(storage, file, files->limit, error));
    files->is_open[index] = true;
    if (xb_storage_can_grow(storage))
        return xb_storage_allocate(storage, file->descriptor, bytes, files->limit, error);
    /* An unwritten extent passes for data while its zeros are in the page cache. */
    XB_TRY(xb_storage_flush(storage, file->descriptor, files->limit, error));
    return xb_storage_check_length(storage, file->descriptor, bytes, files->limit, error);
}

static void note_side_effects(const struct xb_storage *storage, int index, struct xb_notes *notes)
{
    if (storage->kind == XB_STORAGE_NEW_FILE)
        xb_note(notes,
                "S%d (%s) is left behind, and later runs only read it; name a folder to leave "
                "nothing",
                index, storage->path);
    else if (storage->kind != XB_STORAGE_FOLDER && storage->is_writable)
        xb_note(notes, "S%d (%s) is overwritten, as was allowed", index, storage->path);
}

static xb_status blame(const struct xb_machine *machine, struct xb_job *job, xb_error *error)
{
    xb_blame_job(job);
    return xb_storage_error_context(machine, storage_of(job)->memory.index, error);
}

static xb_status bind_region(struct xb_files *files, const struct xb_machine *machine,
                             const struct xb_storage_demand *demand, struct xb_job *job,
                             struct xb_notes *notes, xb_error *error)
{
    struct xb_region *region = storage_of(job);
    struct xb_file_region *part = &files->regions[job->transfer];
    const int index = region->memory.index;
    const bool is_first = part->offset == 0;

    if (is_first && open_path(files, machine, index, demand->bytes[index], error) != XB_OK)
        return blame(machine, job, error);
    part->storage = &machine->storage[index];
    part->descriptor = files->files[index].descriptor;
    part->is_direct = files->files[index].is_direct;
    region->file = part;
    note_side_effects(part->storage, index, notes);
    return XB_OK;
}

/*
 * The space that was free when the plan was checked may have been taken since. That check has no
 * limit, so each path must first show that it still answers.
 */
static xb_status check_paths(const struct xb_files *files, const struct xb_machine *machine,
                             const struct xb_storage_demand *demand, const struct xb_jobs *jobs,
                             xb_error *error)
{
    for (size_t j = 0; j < jobs->count; j++) {
        const struct xb_region *region = storage_of(&jobs->items[j]);

        if (region &&
            xb_storage_probe(&machine->storage[region->memory.index], files->limit, error) != XB_OK)
            return blame(machine, &jobs->items[j], error);
    }
    return xb_storage_check_space(machine, demand, error);
}

xb_status xb_files_bind(struct xb_files *files, const struct xb_machine *machine,
                        const struct xb_jobs *jobs, struct xb_call_limit limit,
                        struct xb_notes *notes, xb_error *error)
{
    struct xb_storage_demand demand = {0};

    files->limit = limit;
    files->regions = calloc(jobs->count, sizeof *files->regions);
    if (!files->regions)
        return XB_OUT_OF_MEMORY(error);
    for (size_t j = 0; j < jobs->count; j++) {
        const struct xb_region *region = storage_of(&jobs->items[j]);

        if (region)
            files->regions[j].offset =
                xb_storage_add_region(&demand, region->memory.index, jobs->items[j].bytes);
    }

    xb_status status = check_paths(files, machine, &demand, jobs, error);

    for (size_t j = 0; j < jobs->count && status == XB_OK; j++)
        if (storage_of(&jobs->items[j]))
            status = bind_region(files, machine, &demand, &jobs->items[j], notes, error);
    /* The plan counted on the path, so the test must fail even where absent devices are skipped. */
    if (status == XB_ERROR_UNAVAILABLE)
        status = error->status = XB_ERROR_SYSTEM;
    return status;
}

static xb_status close_path(struct xb_files *files, const struct xb_machine *machine, int index,
                            xb_error *error)
{
    if (!files->is_open[index])
        return XB_OK;
    files->is_open[index] = false;
    if (xb_storage_close(&machine->storage[index], files->files[index].descriptor, files->limit,
                         error) != XB_OK)
        return xb_storage_error_context(machine, index, error);
    return XB_OK;
}

void xb_files_unbind(struct xb_files *files, const struct xb_machine *machine,
                     struct xb_notes *notes)
{
    xb_error error;

    for (int s = 0; s < machine->storage_count; s++)
        if (machine->storage[s].kind != XB_STORAGE_NEW_FILE &&
            close_path(files, machine, s, &error) != XB_OK)
            xb_note(notes, "%s", error.message);
    free(files->regions);
    files->regions = NULL;
}

void xb_files_close(struct xb_files *files, const struct xb_machine *machine)
{
    xb_error ignored;

    for (int s = 0; s < XB_MAX_STORAGE_PATHS; s++)
        (void)close_path(files, machine, s, &ignored);
}
