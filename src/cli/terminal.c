#include "cli/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);

    return value && value[0];
}

/*
 * A launcher gives even a single process a pseudo-terminal, wherever its own output goes. The
 * exception is srun --pty, which connects the user's.
 */
static bool is_terminal(int descriptor)
{
    const bool is_launched = is_set("OMPI_COMM_WORLD_SIZE") || is_set("PMI_SIZE") ||
                             (is_set("SLURM_STEP_NUM_TASKS") && !is_set("SLURM_PTY_PORT"));

    return !is_launched && isatty(descriptor);
}

/* NO_COLOR leaves the bars, which are plain characters. */
unsigned terminal_report_flags(void)
{
    const char *term = getenv("TERM");
    const char *force = getenv("FORCE_COLOR");
    const bool forced = force && force[0] && strcmp(force, "0") != 0;

    if (!forced && !is_terminal(STDOUT_FILENO))
        return 0;
    if (is_set("NO_COLOR") || (!forced && (!term || strcmp(term, "dumb") == 0)))
        return XB_REPORT_BARS;
    return XB_REPORT_BARS | XB_REPORT_COLOUR;
}

bool terminal_shows_progress(void)
{
    const char *term = getenv("TERM");

    return is_terminal(STDERR_FILENO) && !(term && strcmp(term, "dumb") == 0);
}
