/* Dividing cores or GPUs among the ranks of a host. */
#ifndef XB_MODEL_LOCAL_RANK_H
#define XB_MODEL_LOCAL_RANK_H

/* A rank's index among the ranks that see the same devices. It is zeroed for a lone rank. */
struct xb_local_rank {
    int index;
    int count;
};

struct xb_index_range {
    int first;
    int count;
};

/* Lower ranks get the larger ranges. With fewer devices than ranks, they get one each in turn. */
static inline struct xb_index_range xb_range_for_rank(int devices, struct xb_local_rank local_rank)
{
    if (local_rank.count <= 1 || devices == 0)
        return (struct xb_index_range){0, devices};
    if (devices < local_rank.count)
        return (struct xb_index_range){local_rank.index % devices, 1};

    const int each = devices / local_rank.count;
    const int spare = devices % local_rank.count;

    if (local_rank.index < spare)
        return (struct xb_index_range){local_rank.index * (each + 1), each + 1};
    return (struct xb_index_range){local_rank.index * each + spare, each};
}

#endif
