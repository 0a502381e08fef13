/* Which physical GPU each index stands for. */
#ifndef XB_PLUGINS_GPU_NUMBERING_H
#define XB_PLUGINS_GPU_NUMBERING_H

#include "base/notes.h"
#include "model/gpus.h"

/* Takes the GPUs in the runtime's order, and reorders or repeats them. Links are not yet filled. */
xb_status xb_number_gpus(struct xb_gpu_set *set, const struct xb_gpu_options *options,
                         struct xb_notes *notes, xb_error *error);

#endif
