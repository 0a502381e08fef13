#include "base/child.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

#define GRACE_NS (2 * XB_NS_PER_S)

enum { LAST_LINE_BYTES = 240, UNKNOWN_END = -1 };

xb_status xb_path_beside_library(const char *name, char path[PATH_MAX], xb_error *error)
{
    static const char anchor = 0;
    char folder[PATH_MAX];
    Dl_info library;

    if (!dladdr(&anchor, &library) || !realpath(library.dli_fname, folder))
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "cannot tell where libxferbench is installed");
    *strrchr(folder, '/') = '\0';
    xb_format(path, PATH_MAX, "%s/%s", folder, name);
    return XB_OK;
}

static size_t count_strings(const char *const *strings)
{
    size_t count = 0;

    while (strings && strings[count])
        count++;
    return count;
}

/* The caller frees the array, but not its strings. */
static const char **environment_with(const char *const *defaults)
{
    const size_t inherited = count_strings((const char *const *)environ);
    const size_t offered = count_strings(defaults);
    const char **all = calloc(inherited + offered + 1, sizeof *all);
    size_t count = 0;

    if (!all)
        return NULL;
    for (; count < inherited; count++)
        all[count] = environ[count];
    for (size_t d = 0; d < offered; d++) {
        char variable[128];

        xb_format(variable, sizeof variable, "%.*s", (int)strcspn(defaults[d], "="), defaults[d]);
        if (!getenv(variable))
            all[count++] = defaults[d];
    }
    return all;
}

/* These three return 0 or an errno value. */
static int close_the_rest(posix_spawn_file_actions_t *actions)
{
    DIR *open_files = opendir("/proc/self/fd");
    int failure = 0;

    if (!open_files)
        return errno;
    for (const struct dirent *entry; !failure && (entry = readdir(open_files));) {
        const long descriptor = strtol(entry->d_name, NULL, 10);

        if (descriptor > XB_CHILD_SOCKET)
            failure = posix_spawn_file_actions_addclose(actions, (int)descriptor);
    }
    closedir(open_files);
    return failure;
}

static int arrange_files(posix_spawn_file_actions_t *actions, int socket, int output)
{
    int failure = posix_spawn_file_actions_adddup2(actions, output, STDOUT_FILENO);

    if (!failure)
        failure = posix_spawn_file_actions_adddup2(actions, output, STDERR_FILENO);
    if (!failure)
        failure = posix_spawn_file_actions_adddup2(actions, socket, XB_CHILD_SOCKET);
    if (!failure)
        failure = posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    return failure ? failure : close_the_rest(actions);
}

static int spawn(struct xb_child *child, char *path, const char **environment, int socket)
{
    char *const arguments[] = {path, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t signals;

    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    /* In its own process group the child outlives a Ctrl-C, so the parent can finish its test. */
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);

    int failure = arrange_files(&actions, socket, child->output);

    if (!failure)
        failure = posix_spawn(&child->pid, path, &actions, &attributes, arguments,
                              (char *const *)environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static int connect_and_spawn(struct xb_child *child, char *path, const char **environment)
{
    int sockets[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0)
        return errno;
    child->socket = sockets[0];
    child->output = memfd_create(child->name, MFD_CLOEXEC);

    const int failure = child->output < 0 ? errno : spawn(child, path, environment, sockets[1]);

    close(sockets[1]);
    if (failure) {
        close(child->socket);
        if (child->output >= 0)
            close(child->output);
        child->pid = 0;
    }
    return failure;
}

xb_status xb_child_start(struct xb_child *child, const char *name, const char *const *defaults,
                         struct xb_interrupt *interrupt, xb_error *error)
{
    char path[PATH_MAX];

    *child = (struct xb_child){.name = name, .interrupt = interrupt};
    XB_TRY(xb_path_beside_library(name, path, error));
    if (access(path, F_OK) != 0)
        return XB_FAIL(error, XB_ERROR_UNAVAILABLE, "%s is not beside libxferbench", name);

    const char **environment = environment_with(defaults);

    if (!environment)
        return XB_OUT_OF_MEMORY(error);

    const int failure = connect_and_spawn(child, path, environment);

    free(environment);
    if (failure)
        return XB_FAIL(error, XB_ERROR_SYSTEM, "cannot start %s: %s", path, strerror(failure));
    return XB_OK;
}

static bool await_end(const struct xb_child *child, int *status)
{
    struct xb_deadline deadline = xb_deadline_start(GRACE_NS, child->interrupt);

    while (waitpid(child->pid, status, WNOHANG) == 0) {
        if (xb_deadline_passed(&deadline))
            return false;
        poll(NULL, 0, 1);
    }
    return true;
}

/* Returns the child's wait status, or UNKNOWN_END if the library's caller has reaped it. */
static int reap(const struct xb_child *child)
{
    int status = UNKNOWN_END;

    if (!await_end(child, &status)) {
        kill(child->pid, SIGKILL);
        /* A child that is stuck in a driver survives SIGKILL, so this wait has a limit too. */
        await_end(child, &status);
    }
    return status;
}

static const char *last_line(int output, char text[LAST_LINE_BYTES])
{
    const off_t start = lseek(output, 0, SEEK_END) - (LAST_LINE_BYTES - 1);
    ssize_t length = pread(output, text, LAST_LINE_BYTES - 1, XB_GREATER(start, 0));

    while (length > 0 && (unsigned char)text[length - 1] <= ' ')
        length--;
    text[XB_GREATER(length, 0)] = '\0';

    const char *newline = strrchr(text, '\n');

    return newline ? newline + 1 : text;
}

static xb_status report_death(struct xb_child *child, xb_error *error)
{
    char how[64] = "ended";
    char text[LAST_LINE_BYTES];

    close(child->socket);

    const int status = reap(child);
    const char *line = last_line(child->output, text);

    close(child->output);
    child->pid = 0;
    if (status != UNKNOWN_END && WIFEXITED(status))
        xb_format(how, sizeof how, "exited with status %d", WEXITSTATUS(status));
    else if (status != UNKNOWN_END)
        xb_format(how, sizeof how, "was killed by signal %d", WTERMSIG(status));
    return XB_FAIL(error, XB_ERROR_SYSTEM, "%s %s%s%s", child->name, how, line[0] ? ": " : "",
                   line);
}

void xb_child_stop(struct xb_child *child)
{
    xb_error ignored;

    if (child->pid != 0)
        report_death(child, &ignored);
}

static bool is_ready(const struct xb_child *child, short event)
{
    return poll(&(struct pollfd){.fd = child->socket, .events = event}, 1, XB_DEADLINE_POLL_MS) > 0;
}

bool xb_child_has_spoken(const struct xb_child *child)
{
    return child->pid == 0 || is_ready(child, POLLIN);
}

static xb_status await_or_stop(struct xb_child *child, short event, struct xb_deadline *deadline,
                               xb_error *error)
{
    if (child->pid == 0)
        return XB_FAIL(error, XB_ERROR_SYSTEM, "%s is not running", child->name);
    for (bool late = false; !late;) {
        late = xb_deadline_passed(deadline);
        if (is_ready(child, event))
            return XB_OK;
    }
    kill(child->pid, SIGKILL);
    xb_child_stop(child);
    xb_deadline_fail(deadline, error);
    xb_error_prefix(error, "%s", child->name);
    return XB_ERROR_TIMEOUT;
}

xb_status xb_child_send(struct xb_child *child, const void *message, size_t size,
                        struct xb_deadline *deadline, xb_error *error)
{
    XB_TRY(await_or_stop(child, POLLOUT, deadline, error));
    if (send(child->socket, message, size, MSG_NOSIGNAL | MSG_DONTWAIT) != (ssize_t)size)
        return report_death(child, error);
    return XB_OK;
}

xb_status xb_child_receive(struct xb_child *child, void *message, size_t size,
                           struct xb_deadline *deadline, xb_error *error)
{
    XB_TRY(await_or_stop(child, POLLIN, deadline, error));

    const ssize_t received = recv(child->socket, message, size, MSG_TRUNC | MSG_DONTWAIT);

    if (received <= 0)
        return report_death(child, error);
    if (received == (ssize_t)size)
        return XB_OK;
    xb_child_stop(child);
    return XB_FAIL(error, XB_ERROR_SYSTEM, "%s belongs to another release of xferbench",
                   child->name);
}
