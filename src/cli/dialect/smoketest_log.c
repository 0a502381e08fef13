/* The file in which TransferBench's smoketest leaves the details of its failures. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/dialect/dialect.h"

#define SUFFIX ".log"

/*
 * Another user can guess the name, so only a new file will do. O_EXCL also refuses a symbolic link.
 * If the name is taken, it gets a random part.
 */
static int create_log(char path[PATH_MAX])
{
    const char *given = getenv("TMPDIR");
    const int length = snprintf(path, PATH_MAX, "%s/transferbench_smoketest_%ld" SUFFIX,
                                given && given[0] ? given : "/tmp", (long)getpid());
    const char random_end[] = "_XXXXXX" SUFFIX;

    if (length < 0 || (size_t)length + sizeof random_end > PATH_MAX) {
        errno = ENAMETOOLONG;
        return -1;
    }

    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (file >= 0 || errno != EEXIST)
        return file;
    memcpy(path + length - strlen(SUFFIX), random_end, sizeof random_end);
    return mkostemps(path, (int)strlen(SUFFIX), O_CLOEXEC);
}

/* Returns 0, or the errno of the first write that failed. */
static int write_failures(int file, const xb_result *result)
{
    for (size_t t = 0; t < xb_result_test_count(result); t++) {
        char path[64];
        const char *reason = "";
        xb_error absent;

        if (xb_result_test_outcome(result, t) != XB_OUTCOME_FAILED)
            continue;
        snprintf(path, sizeof path, "tests[%zu].reason", t);
        xb_result_get_text(result, path, &reason, &absent);
        if (dprintf(file, "Test %s\n  %s\n", xb_result_test_name(result, t), reason) < 0)
            return errno;
    }
    return 0;
}

static bool has_failed_test(const xb_result *result)
{
    for (size_t t = 0; t < xb_result_test_count(result); t++)
        if (xb_result_test_outcome(result, t) == XB_OUTCOME_FAILED)
            return true;
    return false;
}

void write_smoketest_log(const char *preset, const xb_result *result)
{
    char path[PATH_MAX];

    if (!preset || strcmp(preset, "smoketest") != 0 || !has_failed_test(result))
        return;

    const int file = create_log(path);
    int fault = file < 0 ? errno : write_failures(file, result);

    if (file >= 0 && close(file) != 0 && fault == 0)
        fault = errno;
    if (fault == 0)
        say_warning("Failure details written to %s", path);
    else
        say_warning("cannot write the details of the failures to %s: %s", path, strerror(fault));
}
