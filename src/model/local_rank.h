/* Sharing out whole things, such as cores or GPUs, among the ranks of a host. */
#ifndef XB_MODEL_LOCAL_RANK_H
#define XB_MODEL_LOCAL_RANK_H

/* A rank's place among those that see the same things. Zeroed if it is alone. */
struct xb_local_rank {
    int index;
    int count;
};

struct xb_index_range {
    int first;
    int count;
};

/* Contiguous, with the larger ranges first. With fewer things than local ranks, one each in turn.
 */
static inline struct xb_index_range xb_range_for_rank(int things, struct xb_local_rank local_rank)
{
    if (local_rank.count <= 1 || things == 0)
        return (struct xb_index_range){0, things};
    if (things < local_rank.count)
        return (struct xb_index_range){local_rank.index % things, 1};

    const int each = things / local_rank.count;
    const int spare = things % local_rank.count;

    if (local_rank.index < spare)
        return (struct xb_index_range){local_rank.index * (each + 1), each + 1};
    return (struct xb_index_range){local_rank.index * each + spare, each};
}

#endif
