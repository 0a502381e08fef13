/* Telling the user what a result holds besides figures: its notes, and why tests failed. */
#ifndef XB_CLI_OUTPUT_NOTES_H
#define XB_CLI_OUTPUT_NOTES_H

#include "xferbench.h"

/* Starts zeroed. */
struct remarks {
    bool passes; /* the exit code will be 0, whatever the outcome */
    size_t tests_told;
    void *notes_told; /* a tsearch tree of copies */
};

/* Says what is new since the last call. A note that several tests share is said once. */
void remarks_tell(struct remarks *remarks, const xb_result *result);

/* The same, then why the run ended as it did if that was not well. */
void remarks_conclude(struct remarks *remarks, const xb_result *result);

void remarks_free(struct remarks *remarks);

#endif
