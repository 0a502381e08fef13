/* What the command says about itself in the transferbench dialect, on standard output. */
#ifndef XB_CLI_DIALECT_TRANSFERBENCH_HELP_H
#define XB_CLI_DIALECT_TRANSFERBENCH_HELP_H

/* What comes before the topology when there is no argument: usage, presets and variables. */
void print_dialect_usage(void);

/* The guide to config lines. It is itself a config file, whose examples can be run. */
void print_dialect_help(void);

#endif
