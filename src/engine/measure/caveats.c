#include "engine/measure/caveats.h"

/* The interquartile range, as a share of the median, above which samples are called unstable. */
static const double UNSTABLE_SPREAD = 0.10;
/* The share of its own time that a transfer must spend beside the longest one. */
static const double CONCURRENT_FRACTION = 0.5;

enum { FEWEST_SAMPLES_FOR_SPREAD = 4, CONVOY_LAPS = 100 };

static void note_memory(const struct xb_test_context *context, enum xb_memory_kind kind)
{
    const struct xb_plugin *plugin = &context->session->plugin;
    const struct xb_memory_class *asked = xb_memory_class(kind);
    const enum xb_memory_kind given = plugin->backend ? plugin->ops->nearest_kind(kind) : kind;

    if (given != kind)
        xb_note(&context->result->notes, "%s has no distinct %s (%c), so %s (%c) was used",
                context->session->machine->gpus.backend, asked->description, asked->letter,
                xb_memory_class(given)->description, xb_memory_class(given)->letter);
    if (kind == XB_MEMORY_MANAGED)
        xb_note(&context->result->notes,
                "managed pages move to the device that uses them, so after the warm-ups the figure "
                "may not involve the GPU that M names");
}

static void note_idle_sub_executors(const struct xb_test_context *context, const struct xb_job *job)
{
    const struct xb_tuning *tuning = &context->settings->tuning;
    const uint32_t count = job->sub_executors;

    if (job->executor.kind != XB_EXECUTOR_BULK &&
        (job->executor.kind != XB_EXECUTOR_GPU || !tuning->single_team) &&
        xb_split(job->bytes, (uint64_t)tuning->block_bytes, count, count - 1).bytes == 0)
        xb_note(&context->result->notes,
                "some %ss had nothing to do, since data is shared out in units of %s",
                xb_executor_class(job->executor.kind)->sub_executor,
                xb_size_words((uint64_t)tuning->block_bytes).text);
}

/*
 * Random generators go round one cycle. One that nears another is served by the cache, speeds up,
 * and stays with it. On an H100 that showed once each had gone some 100 times the gap between them.
 */
static void note_convoys(const struct xb_test_context *context, const struct xb_job *job)
{
    const struct xb_access_options *access = &job->options.access;
    const uint64_t laps = job->seen.counts.operations / (job->bytes / job->work.operation_bytes);

    if (!xb_job_is_on_cpu(job) && access->pattern == XB_RANDOM &&
        access->operation == XB_ACCESS_READ && laps > CONVOY_LAPS)
        xb_note(&context->result->notes,
                "random readers had time to catch up with one another, so caches may have served "
                "part of the figure: a lower target_cycles avoids that");
}

static void note_instability(const struct xb_test_context *context)
{
    const struct xb_test_result *test = context->result;

    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_measure *measure = &test->transfers[t].measure;

        /* Work that runs for a set time varies in its rate. */
        if (measure->ns.count >= FEWEST_SAMPLES_FOR_SPREAD &&
            fmax(measure->ns.spread, measure->gb_per_s.spread) > UNSTABLE_SPREAD)
            xb_note(&context->result->notes,
                    "samples are unstable (spread above %.0f%%): use more iterations, a larger "
                    "size or a quieter machine",
                    UNSTABLE_SPREAD * 100);
    }
}

/* Low overlap alone is no fault: a short transfer may lie wholly inside a long one. */
static void note_serialisation(const struct xb_test_context *context)
{
    const struct xb_test_result *test = context->result;
    struct xb_span longest = {0};

    for (size_t t = 0; t < test->transfer_count; t++)
        if (xb_span_ns(test->transfers[t].span) > xb_span_ns(longest))
            longest = test->transfers[t].span;
    for (size_t t = 0; t < test->transfer_count; t++) {
        const struct xb_span own = test->transfers[t].span;
        const double beside =
            fmin(own.end_ns, longest.end_ns) - fmax(own.start_ns, longest.start_ns);

        if (beside < CONCURRENT_FRACTION * (own.end_ns - own.start_ns))
            xb_note(&context->result->notes,
                    "some transfers ran mostly one after another, and so did not contend: go by "
                    "the executors' rates and the total");
    }
}

void xb_add_caveats(const struct xb_test_context *context)
{
    for (size_t j = 0; j < context->job_count; j++) {
        if (context->jobs[j].remote_executor)
            continue;
        for (uint32_t endpoint = 0; endpoint < xb_job_endpoint_count(&context->jobs[j]); endpoint++)
            note_memory(context, xb_job_endpoint(&context->jobs[j], endpoint)->memory.kind);
        if (context->jobs[j].op == XB_OP_ACCESS)
            note_convoys(context, &context->jobs[j]);
        if (context->jobs[j].op == XB_OP_STREAM)
            note_idle_sub_executors(context, &context->jobs[j]);
        else if (context->settings->cold || context->settings->buffers > 1 ||
                 context->settings->byte_offset > 0)
            xb_note(&context->result->notes, "cold, buffers and byte_offset have no effect on %s",
                    xb_op_name(context->jobs[j].op));
    }
    note_instability(context);
    note_serialisation(context);
}
