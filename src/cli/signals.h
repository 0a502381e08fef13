/* Stopping on request. The first signal ends the run in good order; a later one ends it at once. */
#ifndef XB_CLI_SIGNALS_H
#define XB_CLI_SIGNALS_H

#include "xferbench.h"

#define SIGNAL_EXIT_BASE 128

/* From here a signal is recorded, and breaks a blocked call such as a read of standard input. */
void signals_catch(void);

/* From here calls resume after a signal, so that it cannot cut a report short. */
void signals_spare_writes(void);

/*
 * For when all is saved. From here a signal, one that has already come included, soon ends the
 * process, since shutting down a driver and its exit handlers may block behind a hung GPU.
 */
void signals_limit_shutdown(void);

/* Passes signals on to the session, one that has already come included. NULL stops that. */
void signals_interrupt(xb_session *session);

/* The first signal that came, or 0. */
int signals_caught(void);

/* A file to remove when a second signal ends the process, or NULL. The text is not copied. */
void signals_remove_on_exit(const char *path);

#endif
