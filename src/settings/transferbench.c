/* What the transferbench dialect changes in the library. */
#include <stddef.h>

#include "settings/dialects.h"

/* `via` and `single_pod` keep MPI from standing in for the NICs or the fabric under test. */
static const struct xb_preset_default defaults[] = {
    {"a2a", "sub_executors", "8"},
    {"a2a", "gpu_memory", "X"},
    {"a2a", "local", "off"},
    {"a2a", "gpu_unroll", "2"},
    {"a2a_latency", "across_ranks", "on"},
    {"a2asweep", "local", "off"},
    {"a2asweep", "gpu_memory", "X"},
    {"a2asweep", "block_sizes", "256,512,768,1024"},
    {"a2a_n", "memory", "2"},
    {"a2a_n", "local", "on"},
    {"a2a_n", "via", "rdma"},
    {"gfxsweep", "transfer", "R0G0->R0G0->R0G0"},
    {"hbm", "size", "1G"},
    {"hbm", "buffer_count", "2"},
    {"healthcheck", "memory_checks", "all"},
    {"nica2a", "via", "rdma"},
    {"nicp2p", "via", "rdma"},
    {"nicp2p", "local", "on"},
    {"nicp2p", "source_memory", "2"},
    {"nicp2p", "destination_memory", "2"},
    {"nicrings", "via", "rdma"},
    {"nicrings", "ring_for", "gpu"},
    {"nvme", "host", "off"},
    {"nvme", "size", "256M"},
    {"nvme", "iterations", "10"},
    {"nvme", "warmups", "3"},
    {"one2all_latency", "across_ranks", "on"},
    {"p2p_latency", "local", "on"},
    {"p2p_latency", "across_ranks", "on"},
    {"poda2a", "single_pod", "on"},
    {"poda2a", "gpu_unroll", "2"},
    {"podp2p", "single_pod", "on"},
    {"podp2p", "local", "on"},
    {"podp2p", "ranks_at_once", "off"},
    {"ring_latency", "across_ranks", "on"},
    {"rings", "single_pod", "on"},
    {"rings", "ring_of_one", "on"},
    {"smoketest", "single_pod", "on"},
    {"smoketest", "own_peer", "on"},
    {"wallclock", "readings", "1"},
    {"wallclock", "iterations", "10"},
    {"wallclock", "warmups", "3"},
    {0},
};

/* tdmsweep is left out, because it shows N/A for a transfer that cannot run. */
static const char *const peer_presets[] = {
    "a2a",    "a2a_latency", "a2asweep", "bmasweep", "gfxsweep",  "one2all",      "one2all_latency",
    "p2p",    "p2p_latency", "pcopy",    "poda2a",   "podp2p",    "ring_latency", "rings",
    "rsweep", "rwrite",      "scaling",  "schmoo",   "smoketest", "sweep",        "healthcheck",
    NULL,
};

/* Releases 1.67 to 1.71. Where 1.52 differs from them, xferbench's own dialect has 1.52's meaning.
 */
const struct xb_dialect_class xb_transferbench_dialect = {
    .letters = XB_TRANSFERBENCH_LETTERS,
    .one_dma_stream = true,
    .skips_stray_text = true,
    .lenient_integers = true,
    .limits_are_site_wide = true,
    .notes_preset_variables = true,
    .size = "256M",
    .reuses_buffers = true,
    .never_saturates = true,
    .never_substitutes = true,
    .keeps_absent_devices = true,
    .shows_extreme_ranks = true,
    .needs_even_batches = true,
    .preset_defaults = defaults,
    .peer_access_presets = peer_presets,
    .fine_grain_presets = (const char *const[]){"a2a", "a2asweep", NULL},
};
