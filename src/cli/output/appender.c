#include "cli/output/appender.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/clock.h"

/*
 * How long a test may wait to be written. A small file has been replaced by then. The thread waits
 * longer, so that it writes beside a timed iteration only if that lasts for seconds.
 */
#define CALLER_WAITS_S 1.5
#define THREAD_WAITS_S 2.5
#define THREAD_WAKES_EVERY_S 1

struct buffer {
    FILE *stream;
    char *bytes;
    size_t length; /* as of the last flush */
};

struct appender {
    pthread_t thread;
    pthread_cond_t closing;
    pthread_mutex_t lock; /* over all below */
    bool is_closed;
    xb_report *report; /* NULL once it has failed */
    size_t tests_rendered;
    struct buffer tests; /* those that the file lacks */
    struct buffer ending;
    double waiting_since_s;
    int descriptor; /* -1 until a file is attached */
    off_t ending_offset;
};

/* Blanks leave the JSON valid, however many of them a full disk takes. */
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

struct appender *appender_open(void)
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

void appender_close(struct appender *appender)
{
    if (!appender)
        return;
    pthread_mutex_lock(&appender->lock);
    appender->is_closed = true;
    pthread_cond_signal(&appender->closing);
    pthread_mutex_unlock(&appender->lock);
    pthread_join(appender->thread, NULL);
    release(appender);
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

void appender_update(struct appender *appender, const xb_result *result)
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

void appender_attach(struct appender *appender, int descriptor, off_t ending_offset)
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
