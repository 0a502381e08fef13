#include "fuzz.h"

#include <limits.h>
#include <unistd.h>

#include "plan/yaml/writer.h"

enum { MOST_TESTS = 32 };

static char path[PATH_MAX];

void fuzz_require(bool holds, const char *promise)
{
    if (holds)
        return;
    fprintf(stderr, "broken promise: %s\n", promise);
    abort();
}

bool fuzz_accepted(xb_status status, const xb_error *error)
{
    fuzz_require(status == XB_OK || (error->status == status && error->message[0]),
                 "a refusal has its status and a message");
    return status == XB_OK;
}

struct planner *fuzz_open(void)
{
    static struct xb_cpu cpus[8];
    void *state = NULL;

    require(planner_start(&state) == 0);

    struct planner *planner = state;

    for (int c = 0; c < (int)XB_COUNT(cpus); c++)
        cpus[c] = (struct xb_cpu){.id = c, .core = c, .cache = c % 2, .cache_bytes = MIB};
    for (size_t n = 0; n < XB_COUNT(planner->nodes); n++) {
        require(planner->nodes[n].cpu_count <= (int)XB_COUNT(cpus));
        planner->nodes[n].core_count = planner->nodes[n].cpu_count;
        planner->nodes[n].cpus = cpus;
    }
    return planner;
}

void fuzz_close(struct planner *planner)
{
    void *state = planner;

    planner_finish(&state);
}

static void walk(const struct xb_plan *plan)
{
    struct xb_cursor *cursor = xb_cursor_open(plan);
    const struct xb_test *test;
    xb_error error = {0};

    fuzz_require(cursor, "a cursor opens");
    for (int taken = 0; taken < MOST_TESTS; taken++) {
        if (!fuzz_accepted(xb_cursor_next(cursor, &test, &error), &error) || !test)
            break;
        fuzz_require(test->name, "a test has a name");
        for (size_t t = 0; t < test->transfer_count && !test->skip_reason; t++)
            fuzz_require(test->transfers[t].bytes > 0, "a transfer has a size");
    }
    xb_cursor_close(cursor);
}

void fuzz_plan(struct planner *planner, const char *name, const void *bytes, size_t size)
{
    struct xb_plan *plan = NULL;
    xb_error error = {0};
    const xb_status status =
        xb_plan_parse_lines(&planner->machine, planner->settings, name, bytes, size, &plan, &error);

    if (!fuzz_accepted(status, &error))
        return;
    walk(plan);
    if (plan->test_count <= MOST_TESTS)
        fuzz_accepted(xb_plan_show(&planner->machine, plan, fuzz_drain(), &error), &error);
    xb_plan_destroy(plan);
}

static void remove_file(void)
{
    unlink(path);
}

const char *fuzz_file(const uint8_t *data, size_t size)
{
    static int file = -1;

    if (file < 0) {
        const char *folder = getenv("TMPDIR");

        xb_format(path, sizeof path, "%s/xferbench-fuzz-XXXXXX", folder ? folder : P_tmpdir);
        file = mkstemp(path);
        fuzz_require(file >= 0 && atexit(remove_file) == 0, "a temporary file can be made");
    }
    fuzz_require(pwrite(file, data, size, 0) == (ssize_t)size && ftruncate(file, (off_t)size) == 0,
                 "the temporary file can be written");
    return path;
}

static ssize_t discard(void *cookie, const char *bytes, size_t size)
{
    (void)cookie;
    (void)bytes;
    return (ssize_t)size;
}

FILE *fuzz_drain(void)
{
    static FILE *drain;

    if (!drain)
        drain = fopencookie(NULL, "w", (cookie_io_functions_t){.write = discard});
    fuzz_require(drain, "a stream can be made");
    return drain;
}
