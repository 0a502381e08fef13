/* Notes on a test's figures. */
#include "engine/measure/samples.h"

/* The interquartile range, as a fraction of the median, above which samples are called unstable. */
static const double UNSTABLE_SPREAD = 0.10;
/* A concurrent transfer spends at least this fraction of its time beside the longest one. */
static const double CONCURRENT_FRACTION = 0.5;

enum { FEWEST_SAMPLES_FOR_SPREAD = 4, CONVOY_LAPS = 100 };

static void note_memory(const struct xb_gpu_set *gpus, const struct xb_plugin *plugin,
                        enum xb_memory_kind kind, enum xb_letters letters, struct xb_notes *notes)
{
    const enum xb_memory_kind given = plugin->backend ? plugin->ops->nearest_kind(kind) : kind;

    if (given != kind)
        xb_note(notes, "%s has no distinct %s (%c), so %s (%c) was used", gpus->backend,
                xb_memory_class(kind)->description, xb_memory_letter(kind, letters),
                xb_memory_class(given)->description, xb_memory_letter(given, letters));
    if (xb_memory_has(kind, XB_MEMORY_MIGRATES))
        xb_note(notes,
                "managed pages move to the device that uses them, so after the warm-ups the figure "
                "may not involve the GPU that M names");
}

static void note_idle_sub_executors(const struct xb_job *job, const struct xb_tuning *tuning,
                                    struct xb_notes *notes)
{
    const uint64_t unit = xb_executor_has(job->executor.kind, XB_CAP_FILE_IO)
                              ? XB_IO_ALIGNMENT
                              : (uint64_t)tuning->block_bytes;
    const uint32_t count = job->sub_executors;
    /* Such sub-executors stride over the whole transfer together, so each has some of the work. */
    const bool is_interleaved =
        xb_executor_has(job->executor.kind, XB_CAP_BULK) ||
        (xb_runs_compute_kernels(job->executor.kind) && tuning->single_team);

    if (!is_interleaved && xb_split(job->bytes, unit, count, count - 1).bytes == 0)
        xb_note(notes, "some %ss had nothing to do, since data is shared out in units of %s",
                xb_executor_class(job->executor.kind)->sub_executor, xb_size_words(unit).text);
}

/*
 * All the random generators follow one cycle. A reader that nears another is served by the cache,
 * speeds up, and stays with it. On an H100 that showed once each had covered about 100 times their
 * gap.
 */
static void note_convoys(const struct xb_job *job, struct xb_notes *notes)
{
    const struct xb_access_options *access = &job->options.access;
    const uint64_t laps = job->seen.counts.operations / (job->bytes / job->work.operation_bytes);

    if (xb_executor_has(job->executor.kind, XB_CAP_BLOCKS) && access->pattern == XB_RANDOM &&
        access->operation == XB_ACCESS_READ && laps > CONVOY_LAPS)
        xb_note(notes,
                "random readers had time to catch up with one another, so caches may have served "
                "part of the figure: a lower target_cycles avoids that");
}

static void note_instability(struct xb_test_result *test)
{
    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_measure *measure = &test->transfers[t].measure;

        /* Work that runs for a set time varies in its rate. */
        if (measure->ns.count >= FEWEST_SAMPLES_FOR_SPREAD &&
            fmax(measure->ns.spread, measure->gb_per_s.spread) > UNSTABLE_SPREAD)
            xb_note(&test->notes,
                    "samples are unstable (spread above %.0f%%): use more iterations, a larger "
                    "size or a quieter machine",
                    UNSTABLE_SPREAD * 100);
    }
}

/* Low overlap alone is no fault: a short transfer may lie wholly inside a long one. */
static void note_serialisation(struct xb_test_result *test)
{
    struct xb_span longest = {0};

    for (size_t t = 0; t < test->transfer_count; t++)
        if (xb_span_ns(test->transfers[t].span) > xb_span_ns(longest))
            longest = test->transfers[t].span;
    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_span own = test->transfers[t].span;
        const double beside =
            fmin(own.end_ns, longest.end_ns) - fmax(own.start_ns, longest.start_ns);

        if (beside < CONCURRENT_FRACTION * (own.end_ns - own.start_ns))
            xb_note(&test->notes,
                    "some transfers ran mostly one after another, and so did not contend: go by "
                    "the executors' rates and the total");
    }
}

void xb_add_caveats(const struct xb_jobs *jobs, const struct xb_gpu_set *gpus,
                    const struct xb_plugin *plugin, struct xb_test_result *test)
{
    const struct xb_settings *settings = jobs->test->settings;

    for (size_t j = 0; j < jobs->count; j++) {
        struct xb_job *job = &jobs->items[j];

        if (job->remote_executor)
            continue;
        for (uint32_t e = 0; e < xb_job_endpoint_count(job); e++)
            note_memory(gpus, plugin, xb_job_endpoint(job, e)->memory.kind, xb_letters_of(settings),
                        &test->notes);
        if (job->op == XB_OP_ACCESS)
            note_convoys(job, &test->notes);
        if (job->op == XB_OP_STREAM)
            note_idle_sub_executors(job, &settings->tuning, &test->notes);
        if (test->transfers[j].storage && settings->buffers > 1)
            xb_note(&test->notes, "buffers has no effect on a storage transfer");
        if (!xb_moves_buffers(job->op) &&
            (settings->cold || settings->buffers > 1 || settings->byte_offset > 0))
            xb_note(&test->notes, "cold, buffers and byte_offset have no effect on %s",
                    xb_op_name(job->op));
    }
    note_instability(test);
    note_serialisation(test);
}
