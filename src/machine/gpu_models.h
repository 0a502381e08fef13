/*
 * What each known model of GPU should have and reach, so that a fault cannot lower its own
 * standard. The rows are in gpu_models.def.
 */
#ifndef XB_MACHINE_GPU_MODELS_H
#define XB_MACHINE_GPU_MODELS_H

#include "model/gpus.h"

/* The `gpus` of a form whose links lead to switches, which join any number of GPUs. */
#define XB_SWITCHED 255

/*
 * One way in which a model is wired to its peers by NVLink or xGMI. A host may hold several such
 * groups, and a process may see only part of one.
 */
struct xb_link_form {
    uint8_t gpus;         /* in one linked group; 0 ends the list */
    uint8_t links;        /* the fewest that a GPU of a whole group has to the others */
    uint8_t pair_links;   /* the most that join two GPUs; all of them if it is switched */
    bool may_lack_one;    /* some servers are built with one link fewer */
    uint8_t links_in_all; /* of a whole group, if some of its GPUs have more than `links`; else 0 */
    const char *name;     /* "a board of 4 GPUs", to follow the word "on" */
};

/* The lowest fraction of a peak that healthy machines reach. 0 where no figure was found. */
struct xb_healthy_fractions {
    float kernel;
    float dma;
};

struct xb_gpu_model {
    /*
     * The row is for a GPU whose name has all these words, in any order and case. Words are runs of
     * letters and digits, so "H200" does not match "GH200". The first row that matches is used.
     */
    const char *words;
    /* The row matches only if the driver also reports about this memory peak. */
    bool needs_memory_peak;
    bool links_are_optional; /* it is also sold, or runs, with none, as a card without its bridge */
    float memory_gb_per_s;   /* reads plus writes; 0 if the models that match differ */
    float coherent_gb_per_s; /* one way, of its link to the host where that is not PCIe */
    float link_gb_per_s;     /* one way, of one link to a peer; 0 if it has none */
    struct xb_link_form forms[7];
    struct xb_healthy_fractions of_memory; /* a copy within it, whose peak is half the memory's */
    struct xb_healthy_fractions of_links;  /* a copy to a peer, one way */
    float dma_gb_per_s; /* the peak of one DMA copy to a peer, if its engine is the limit */
    const char *source;
};

/* NULL if the model is not known, or the GPU is only a partition of a card. */
const struct xb_gpu_model *xb_gpu_model_of(const struct xb_gpu *gpu);

/* Whether it is one of NVIDIA's virtual GPUs, which takes turns on its card with other guests. */
bool xb_is_vgpu(const struct xb_gpu *gpu);

/* The rows in their order; NULL past the last. */
const struct xb_gpu_model *xb_gpu_model_at(size_t index);

#endif
