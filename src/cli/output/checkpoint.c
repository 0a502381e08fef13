/*
 * A small file is replaced whole. A JSON file also gains finished tests in place, by the appender,
 * so that the cost of keeping it up to date does not grow with its size. The file is valid JSON
 * whenever the process dies.
 */
#include "cli/output/checkpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

/*
 * How long a test may wait to be written. A small file is replaced sooner. The thread waits
 * longer, so that it writes beside a timed iteration only if that lasts for seconds.
 */
#define CALLER_WAITS_S 1.5
#define THREAD_WAITS_S 2.5
#define THREAD_WAKES_EVERY_S 1

#define LEAST_REST_S 1.0
/* Resting 19 times as long as a replacement took keeps saving to a twentieth of a run. */
#define REST_PER_REPLACEMENT 19
/* A soak's result does not grow, so it can be replaced at a steady pace. */
#define MOST_SOAK_REST_S 3.0
/* Beyond this, a JSON file is only appended to, unless it is a soak's. */
#define LARGE_BYTES (16 << 20)

struct buffer {
    FILE *stream;
    char *bytes;
    size_t length; /* as of the last flush */
};

struct appender {
    pthread_t thread;
    pthread_cond_t closing;
    pthread_mutex_t lock; /* guards all the fields below */
    bool is_closed;
    xb_report *report; /* NULL once rendering has failed */
    size_t tests_rendered;
    struct buffer tests; /* rendered, and not yet in the file */
    struct buffer ending;
    double waiting_since_s;
    int descriptor; /* -1 until a file is attached */
    off_t ending_offset;
};

/* Grows the file with blanks first, so that a disk that fills up leaves the JSON valid. */
static bool pad_to(int descriptor, off_t size)
{
    char blanks[1 << 16];
    struct stat facts;

    if (fstat(descriptor, &facts) != 0)
        return false;
    memset(blanks, ' ', sizeof blanks);
    for (off_t at = facts.st_size; at < size;) {
        const size_t wanted =
            size - at < (off_t)sizeof blanks ? (size_t)(size - at) : sizeof blanks;
        const ssize_t written = pwrite(descriptor, blanks, wanted, at);

        if (written <= 0)
            return false;
        at += written;
    }
    return true;
}

/*
 * SIGKILL stops a write between two pages. So a child in a session of its own makes it, and
 * finishes it even if this process or its group is killed. With fork, every page of the tests'
 * buffers would fault again.
 */
static bool write_whole(int descriptor, const struct iovec parts[2], off_t offset)
{
    const size_t length = parts[0].iov_len + parts[1].iov_len;
    int status = 0;
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    const pid_t child = vfork();

    if (child == 0) {
        setsid();
        _exit(pwritev(descriptor, parts, 2, offset) == (ssize_t)length ? 0 : 1);
    }
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return child > 0 && status == 0;
}

static void empty(struct buffer *buffer)
{
    fseek(buffer->stream, 0, SEEK_SET);
    fflush(buffer->stream);
}

/* After a failure, the tests wait for the next attempt. */
static void write_if_due(struct appender *appender, double wait_s)
{
    const struct iovec parts[] = {{appender->tests.bytes, appender->tests.length},
                                  {appender->ending.bytes, appender->ending.length}};
    const off_t next_offset = appender->ending_offset + (off_t)appender->tests.length;

    if (!appender->report || appender->descriptor < 0 || appender->tests.length == 0 ||
        now_s() - appender->waiting_since_s < wait_s)
        return;
    if (pad_to(appender->descriptor, next_offset + (off_t)appender->ending.length) &&
        write_whole(appender->descriptor, parts, appender->ending_offset)) {
        fdatasync(appender->descriptor);
        appender->ending_offset = next_offset;
        empty(&appender->tests);
    }
    appender->waiting_since_s = now_s();
}

static void *write_overdue_tests(void *context)
{
    struct appender *appender = context;

    pthread_mutex_lock(&appender->lock);
    while (!appender->is_closed) {
        struct timespec wake;

        write_if_due(appender, THREAD_WAITS_S);
        clock_gettime(CLOCK_MONOTONIC, &wake);
        wake.tv_sec += THREAD_WAKES_EVERY_S;
        pthread_cond_timedwait(&appender->closing, &appender->lock, &wake);
    }
    pthread_mutex_unlock(&appender->lock);
    return NULL;
}

/* The thread takes no signal, since one must break the main thread's blocked call. */
static bool start_thread(struct appender *appender)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);

    const int failure = pthread_create(&appender->thread, NULL, write_overdue_tests, appender);

    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure == 0;
}

static bool open_buffer(struct buffer *buffer)
{
    buffer->stream = open_memstream(&buffer->bytes, &buffer->length);
    return buffer->stream != NULL;
}

static void close_buffer(struct buffer *buffer)
{
    if (buffer->stream)
        fclose(buffer->stream);
    free(buffer->bytes);
}

static void release(struct appender *appender)
{
    xb_report_close(appender->report);
    close_buffer(&appender->tests);
    close_buffer(&appender->ending);
    if (appender->descriptor >= 0)
        close(appender->descriptor);
    pthread_cond_destroy(&appender->closing);
    pthread_mutex_destroy(&appender->lock);
    free(appender);
}

/* NULL if memory or threads ran out. The other calls then do nothing. */
static struct appender *appender_open(void)
{
    struct appender *appender = calloc(1, sizeof *appender);
    pthread_condattr_t monotonic;
    xb_error ignored;

    if (!appender)
        return NULL;
    appender->descriptor = -1;
    pthread_mutex_init(&appender->lock, NULL);
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&appender->closing, &monotonic);
    pthread_condattr_destroy(&monotonic);
    if (open_buffer(&appender->tests) && open_buffer(&appender->ending) &&
        xb_report_open("json", XB_REPORT_UNFINISHED, appender->tests.stream, &appender->report,
                       &ignored) == XB_OK &&
        start_thread(appender))
        return appender;
    release(appender);
    return NULL;
}

static void render(struct appender *appender, const xb_result *result)
{
    xb_error ignored;

    if (appender->tests.length == 0)
        appender->waiting_since_s = now_s();
    appender->tests_rendered = xb_result_test_count(result);
    empty(&appender->ending);
    if (xb_report_update(appender->report, result, &ignored) == XB_OK &&
        xb_report_write_ending(appender->report, result, appender->ending.stream, &ignored) ==
            XB_OK)
        return;
    xb_report_close(appender->report);
    appender->report = NULL;
}

/*
 * Renders the tests that are new in an event's result. They reach the file in a later call, or
 * through a thread if none comes within four seconds.
 */
static void appender_update(struct appender *appender, const xb_result *result)
{
    if (!appender)
        return;
    pthread_mutex_lock(&appender->lock);
    /* The report's head is rendered before any file is attached, and so is never appended. */
    if (appender->report &&
        (appender->descriptor < 0 || xb_result_test_count(result) > appender->tests_rendered))
        render(appender, result);
    write_if_due(appender, CALLER_WAITS_S);
    pthread_mutex_unlock(&appender->lock);
}

/*
 * Switches to another file, which holds every test so far and has its ending at `ending_offset`.
 * The appender takes over the descriptor.
 */
static void appender_attach(struct appender *appender, int descriptor, off_t ending_offset)
{
    if (!appender) {
        close(descriptor);
        return;
    }
    pthread_mutex_lock(&appender->lock);
    if (appender->descriptor >= 0)
        close(appender->descriptor);
    appender->descriptor = descriptor;
    appender->ending_offset = ending_offset;
    empty(&appender->tests);
    pthread_mutex_unlock(&appender->lock);
}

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

/* `rewrites_rows` is true if earlier tests change, so that appending cannot update the file. */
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
    /* In a soak, the only sign that a test has ended is that the next one starts. */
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
    struct appender *appender = checkpoint->appender;

    if (!appender)
        return;
    pthread_mutex_lock(&appender->lock);
    appender->is_closed = true;
    pthread_cond_signal(&appender->closing);
    pthread_mutex_unlock(&appender->lock);
    pthread_join(appender->thread, NULL);
    release(appender);
    checkpoint->appender = NULL;
}
