/* Sharing out whole things, such as cores or GPUs, among the ranks of a host. */
#ifndef XB_MODEL_LOCAL_RANK_H
#define XB_MODEL_LOCAL_RANK_H

/* A rank's place among those that see the same things. Zeroed if it is alone. */
struct xb_seat {
    int index;
    int count;
};

struct xb_portion {
    int first;
    int count;
};

/* Contiguous, with the larger portions first. With fewer things than seats, one each in turn. */
static inline struct xb_portion xb_portion_of(int things, struct xb_seat seat)
{
    if (seat.count <= 1 || things == 0)
        return (struct xb_portion){0, things};
    if (things < seat.count)
        return (struct xb_portion){seat.index % things, 1};

    const int each = things / seat.count;
    const int spare = things % seat.count;

    if (seat.index < spare)
        return (struct xb_portion){seat.index * (each + 1), each + 1};
    return (struct xb_portion){seat.index * each + spare, each};
}

#endif
