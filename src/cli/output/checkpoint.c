#include "cli/output/checkpoint.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "cli/clock.h"

#define LEAST_REST_S 1.0
/* So that replacing files takes at most a twentieth of a run. */
#define REST_PER_REPLACEMENT 19
/* A soak's result does not grow, so it can be replaced at a steady pace. */
#define MOST_SOAK_REST_S 3.0
/* Beyond this, a JSON file is only appended to, unless it is a soak's. */
#define LARGE_BYTES (16 << 20)

static bool is_json(const struct checkpoint *checkpoint)
{
    return strcmp(checkpoint->format, "json") == 0;
}

static bool write_report(const struct checkpoint *checkpoint, const xb_result *result,
                         off_t *ending_offset)
{
    FILE *stream = checkpoint->file->stream;
    xb_report *report = NULL;
    xb_error ignored;
    xb_status status =
        xb_report_open(checkpoint->format, XB_REPORT_UNFINISHED | XB_REPORT_MARK_INCOMPLETE, stream,
                       &report, &ignored);

    if (status == XB_OK)
        status = xb_report_update(report, result, &ignored);
    *ending_offset = ftello(stream);
    if (status == XB_OK)
        status = xb_report_finish(report, result, &ignored);
    xb_report_close(report);
    return status == XB_OK;
}

static void replace(struct checkpoint *checkpoint, const xb_result *result)
{
    struct output_file *file = checkpoint->file;
    off_t ending_offset = 0;
    xb_error ignored;

    if (output_file_reopen(file, &ignored) != XB_OK)
        return;

    const int descriptor = fcntl(fileno(file->stream), F_DUPFD_CLOEXEC, 0);
    const bool is_written = descriptor >= 0 && write_report(checkpoint, result, &ending_offset) &&
                            output_file_sync(file, &ignored) == XB_OK;

    previous_keep_another_runs(checkpoint->previous);
    if (is_written && output_file_commit(file, &ignored) == XB_OK) {
        appender_attach(checkpoint->appender, descriptor, ending_offset);
        checkpoint->is_stale = false;
        checkpoint->is_large = checkpoint->appender && ending_offset > LARGE_BYTES;
        return;
    }
    output_file_discard(file);
    if (descriptor >= 0)
        close(descriptor);
}

/* `rewrites_rows` if appending cannot keep the file up to date. */
static double rest_after(double took_s, size_t file_count, bool rewrites_rows)
{
    double rest_s = REST_PER_REPLACEMENT * (double)file_count * took_s;

    if (rewrites_rows && rest_s > MOST_SOAK_REST_S)
        rest_s = took_s > MOST_SOAK_REST_S ? took_s : MOST_SOAK_REST_S;
    return rest_s > LEAST_REST_S ? rest_s : LEAST_REST_S;
}

void checkpoint_save(struct checkpoint *checkpoint, const xb_event *event, size_t file_count)
{
    const bool is_soak = event->round > 0;
    const bool rewrites_rows = event->round > 1 && is_json(checkpoint);

    if (event->kind == XB_EVENT_RUN_STARTED) {
        checkpoint->appender = is_json(checkpoint) ? appender_open() : NULL;
        if (is_json(checkpoint) || !checkpoint->file->replaces) {
            appender_update(checkpoint->appender, event->result);
            replace(checkpoint, event->result);
        }
        return;
    }
    /* A soak tells that a test has ended by starting the next. */
    checkpoint->is_stale |=
        event->kind == (is_soak ? XB_EVENT_TEST_STARTED : XB_EVENT_TEST_FINISHED);
    appender_update(checkpoint->appender, event->result);

    const double began_s = now_s();

    if (!checkpoint->is_stale || began_s < checkpoint->next_replacement_s ||
        (checkpoint->is_large && !rewrites_rows))
        return;
    replace(checkpoint, event->result);
    checkpoint->next_replacement_s =
        now_s() + rest_after(now_s() - began_s, file_count, is_soak && is_json(checkpoint));
}

void checkpoint_close(struct checkpoint *checkpoint)
{
    appender_close(checkpoint->appender);
    checkpoint->appender = NULL;
}
