/*
 * The dialects as the library sees them: how each one reads input, and the defaults that it starts
 * from. Code asks for a property, and never for the dialect by name. Command lines, exit codes and
 * default formats are the business of cli/dialect, and a format chooses its own statistics.
 */
#ifndef XB_SETTINGS_DIALECTS_H
#define XB_SETTINGS_DIALECTS_H

#include <stdbool.h>

#include "model/memories.h"

enum xb_dialect {
    XB_DIALECT_XFERBENCH,
    XB_DIALECT_TRANSFERBENCH,
    XB_DIALECT_NVBANDWIDTH,
    XB_DIALECTS
};

/* The words of the `dialect` setting, and its legal values as the help gives them. */
/* clang-format off */
#define XB_DIALECT_WORDS {"xferbench", XB_DIALECT_XFERBENCH}, {"transferbench", XB_DIALECT_TRANSFERBENCH}, \
    {"nvbandwidth", XB_DIALECT_NVBANDWIDTH}
/* clang-format on */
#define XB_DIALECT_VALUES "xferbench, transferbench or nvbandwidth"

/* The key names a parameter if the preset has one of that name, and otherwise a setting. */
struct xb_preset_default {
    const char *preset;
    const char *key;
    const char *value; /* canonical */
};

/* A field that a row leaves out gives xferbench's own behaviour. */
struct xb_dialect_class {
    /* Config lines, and the routes of presets. */
    enum xb_letters letters; /* of memories, here and in messages; in our own, U means H */
    bool one_dma_stream;     /* a DMA transfer has one stream, whatever count it was given */
    bool skips_stray_text;   /* prose and surplus transfers draw a note, and not an error */

    /* Variables. The first three apply only to names that do not start with XB_. */
    bool ignores_variables;      /* they draw a note, and have no effect */
    bool lenient_integers;       /* an integer is its leading digits, or 0 */
    bool limits_are_site_wide;   /* a limit in a variable does not by itself ask for a verdict */
    bool notes_preset_variables; /* a variable of a preset that is not being run draws a note */

    /* Defaults. */
    const char *size;    /* canonical */
    bool reuses_buffers; /* caches may serve the data, unless `cold` or `judge` is on */

    /* Presets. Each list ends with a zeroed item. */
    bool never_saturates;      /* presets do not turn `saturate` on by themselves */
    bool never_substitutes;    /* DMA does not stand in for an executor that lacks access */
    bool keeps_absent_devices; /* tests of devices that the machine lacks stay listed, as skips */
    bool shows_extreme_ranks;  /* a2a shows its fastest and slowest ranks, and not every rank */
    bool needs_even_batches;   /* NICs that do not divide into batches run one at a time */
    bool fails_alone; /* a testcase that is unknown or cannot run fails, and the others still run */
    const struct xb_preset_default *preset_defaults;
    const char *const *peer_access_presets; /* these fail where peer access is missing */
    const char *const *fine_grain_presets;  /* in these, fine_grain is an old name of gpu_memory */
};

extern const struct xb_dialect_class xb_transferbench_dialect;

const struct xb_dialect_class *xb_dialect_class(enum xb_dialect dialect);

#endif
