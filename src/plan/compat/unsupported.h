/* What TransferBench has and xferbench refuses by name. */
#ifndef XB_PLAN_COMPAT_UNSUPPORTED_H
#define XB_PLAN_COMPAT_UNSUPPORTED_H

#include "input/scanner.h"

/* What such an executor is, or NULL for any other letter. */
const char *xb_unsupported_executor(char letter);

/* What such a preset needs, or NULL for any other name. */
const char *xb_unsupported_preset(const char *name);

#endif
