/* Every generator that a plan can name. */
#include "plan/generators/sweep/sweep.h"

extern const struct xb_generator xb_a2a_generator, xb_broadcast_generator, xb_cluster_a2a_generator,
    xb_cluster_pairs_generator, xb_concurrent_generator, xb_nic_rings_generator, xb_p2p_generator,
    xb_pingpong_generator, xb_rings_generator, xb_smoketest_generator, xb_subsets_generator;

static const struct xb_generator *const generators[] = {
    &xb_a2a_generator,           &xb_broadcast_generator,  &xb_cluster_a2a_generator,
    &xb_cluster_pairs_generator, &xb_concurrent_generator, &xb_nic_rings_generator,
    &xb_p2p_generator,           &xb_pingpong_generator,   &xb_rings_generator,
    &xb_rsweep_generator,        &xb_smoketest_generator,  &xb_subsets_generator,
    &xb_sweep_generator,
};

const struct xb_generator *xb_generator_at(size_t index)
{
    return index < XB_COUNT(generators) ? generators[index] : NULL;
}
