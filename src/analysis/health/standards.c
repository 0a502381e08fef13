#include "analysis/health/standards.h"

#include "machine/gpu_models.h"
#include "machine/peaks.h"

enum threshold_row {
#define THRESHOLDS(name, peak_warn, peak_fail, sibling_warn, sibling_fail, source) name,
#include "analysis/health/thresholds.def"
#undef THRESHOLDS
};

static const struct xb_standard table[] = {
#define THRESHOLDS(name, peak_warn, peak_fail, sibling_warn, sibling_fail, source)                 \
    {.of_rate = {peak_warn, peak_fail}, .of_siblings = {sibling_warn, sibling_fail}},
#include "analysis/health/thresholds.def"
#undef THRESHOLDS
};

/* Fractions of the least that healthy GPUs of a model reach. Half that rate is a failure. */
static const struct xb_fractions OF_HEALTHY = {0.85, 0.62};
/* Of twice the one-way rate. By kernel, the two A100s of a100x2-vm-pcie3 keep 0.67 both ways. */
static const double BOTH_WAYS_YIELD = 0.7;
/* Low estimates of what one CPU thread and one block of a kernel copy, in GB/s. */
static const double THREAD_GB_PER_S = 5;
static const double BLOCK_GB_PER_S = 10;
/* Another tool's count of threads may not be known. It is then taken to be about a dozen. */
static const double UNKNOWN_THREADS_GB_PER_S = 64;
/* An MI250X has the slowest known coherent link for its memory: 36 GB/s, for 1638. */
static const double LEAST_COHERENT_SHARE = 36.0 / 1638;
/* A socket's memory is not built to feed more host links than this. */
enum { MOST_LINKS_FED = 4 };

struct subject {
    const struct xb_measured_paths *paths;
    const struct xb_measured_path *path;
    const struct xb_machine *machine;
    const struct xb_expectations *expect;
};

struct xb_pcie xb_expected_pcie(const struct xb_gpu *gpu, const struct xb_expectations *expect)
{
    struct xb_pcie link = {gpu->pcie_generation, gpu->pcie_lanes};

    /* A saved result may have no hops, and know only the narrowest of them. */
    if (gpu->hop_count > 0 && gpu->hops[0].capable.lanes > 0)
        link = gpu->hops[0].capable;
    else if (gpu->upstream.lanes > 0)
        link = (struct xb_pcie){XB_LESSER(link.generation, gpu->upstream.generation),
                                XB_LESSER(link.lanes, gpu->upstream.lanes)};
    if (expect->pcie_generation != XB_UNSET)
        link.generation = (int)expect->pcie_generation;
    if (expect->pcie_lanes != XB_UNSET)
        link.lanes = (int)expect->pcie_lanes;
    return link;
}

/* A hidden slot may be narrow by design, so the rate is then held to the link that it has. */
static double host_peak(const struct subject *subject, int index)
{
    const struct xb_gpu *gpu = &subject->machine->gpus.gpus[index];
    const double peak = xb_host_link_peak(gpu);

    if (gpu->bypasses_pcie || isnan(peak))
        return peak;

    const double expected = fmin(peak, xb_pcie_peak(xb_expected_pcie(gpu, subject->expect)));

    if (!xb_slot_is_hidden(subject->machine, index))
        return expected;
    return fmin(expected, xb_pcie_peak(subject->paths->trained[index]));
}

static bool is_dma(const struct subject *subject)
{
    return xb_executor_has(subject->path->transfer->executor.kind, XB_CAP_DMA);
}

static const struct xb_gpu_model *model_of(const struct subject *subject)
{
    return subject->paths->models[subject->path->gpu];
}

/* The peak of one copy between the path's two GPUs. */
static double pair_peak(const struct subject *subject)
{
    const struct xb_measured_path *path = subject->path;
    const struct xb_gpu_set *gpus = &subject->machine->gpus;
    const struct xb_link *link = xb_link_of(subject->paths, path);
    const struct xb_gpu_model *model = model_of(subject);
    double peak = xb_peer_peak(gpus, path->gpu, path->peer);

    if (!link->peer_access)
        return NAN;
    if (link->kind == XB_LINK_PCIE)
        return isnan(peak) ? NAN
                           : fmin(host_peak(subject, path->gpu), host_peak(subject, path->peer));
    if (!model || model->link_gb_per_s == 0)
        return peak;
    /* A pair whose links could not be counted has at least one, unless its model may have none. */
    if (isnan(peak) && (xb_is_gpu_link(link) || (!model->links_are_optional && gpus->count > 4 &&
                                                 model->forms[0].gpus == XB_SWITCHED)))
        peak = model->link_gb_per_s * (xb_is_gpu_link(link) ? 1.0 : model->forms[0].links);
    return is_dma(subject) && model->dma_gb_per_s > 0 && peak > model->dma_gb_per_s
               ? model->dma_gb_per_s
               : peak;
}

static struct xb_standard standard(enum threshold_row row, enum xb_basis basis, double gb_per_s)
{
    return (struct xb_standard){gb_per_s, table[row].of_rate, table[row].of_siblings,
                                .basis = basis};
}

static void apply_model(const struct subject *subject, struct xb_healthy_fractions healthy,
                        struct xb_standard *standard)
{
    const double fraction = is_dma(subject) ? healthy.dma : healthy.kernel;

    standard->is_close = fraction > 0;
    if (fraction > 0)
        standard->of_rate =
            (struct xb_fractions){OF_HEALTHY.warn * fraction, OF_HEALTHY.fail * fraction};
}

/*
 * The memory's peak is divided among the `buffers` that the work reads or writes. Any work is held
 * to the fraction of it that a copy reaches, which is the lowest: at their best, an H100's copy
 * reaches 0.91, a sum of two 0.92, a read 0.94 and a write 0.97. Of TransferBench's limits for
 * gfx942, too, none asks for less traffic than the copy's.
 */
static struct xb_standard of_gpu_memory(const struct subject *subject, int buffers)
{
    const struct xb_gpu_set *gpus = &subject->machine->gpus;
    const enum threshold_row by_kernel = xb_are_amd(gpus) ? AMD_MEMORY : NVIDIA_MEMORY;
    struct xb_standard found =
        standard(is_dma(subject) ? MEMORY_BY_DMA : by_kernel, XB_BASIS_PEAK,
                 xb_gpu_memory_peak(&gpus->gpus[subject->path->gpu]) / buffers);

    if (model_of(subject))
        apply_model(subject, model_of(subject)->of_memory, &found);
    /* One DMA engine of an AMD GPU is far slower than the memory, whose peak is then no guide. */
    if (xb_are_amd(gpus) && is_dma(subject))
        found.gb_per_s = NAN;
    if (xb_is_vgpu(&gpus->gpus[subject->path->gpu])) {
        found.gb_per_s = NAN;
        found.has_no_siblings = true;
    }
    return found;
}

static struct xb_standard of_host_link(const struct subject *subject, bool both_ways)
{
    const int gpu = subject->path->gpu;
    const struct xb_gpu *card = &subject->machine->gpus.gpus[gpu];
    const enum threshold_row coherent = both_ways ? COHERENT_BOTH : COHERENT_LINK;
    const int ways = both_ways ? 2 : 1;
    const double peak = host_peak(subject, gpu) * ways;

    if (card->bypasses_pcie && isnan(peak))
        return standard(coherent, XB_BASIS_FLOOR,
                        ways * LEAST_COHERENT_SHARE * xb_gpu_memory_peak(card));
    if (card->bypasses_pcie)
        return standard(coherent, XB_BASIS_PEAK, peak);
    if (xb_slot_is_hidden(subject->machine, gpu))
        return standard(both_ways ? GUEST_BOTH_WAYS : GUEST_LINK, XB_BASIS_PEAK, peak);

    struct xb_standard found =
        standard(both_ways ? HOST_BOTH_WAYS : HOST_LINK, XB_BASIS_PEAK, peak);

    /* Kernels differ widely in how well they fill a host link, and DMA engines do not. */
    found.is_close = !is_dma(subject);
    return found;
}

static struct xb_standard of_pair(const struct subject *subject, bool both_ways)
{
    static const enum threshold_row by_route[XB_PCIE_ROUTES][2] = {
        [XB_WITHIN_SWITCH] = {SWITCH_PEER, SWITCH_BOTH_WAYS},
        [XB_WITHIN_NODE] = {NODE_PEER, NODE_BOTH_WAYS},
        [XB_BETWEEN_NODES] = {FAR_PEER, FAR_BOTH_WAYS}};
    const struct xb_measured_path *path = subject->path;
    const double peak = pair_peak(subject) * (both_ways ? 2 : 1);

    if (!xb_link_of(subject->paths, path)->peer_access)
        return standard(STAGED, XB_BASIS_FLOOR,
                        fmin(host_peak(subject, path->gpu), host_peak(subject, path->peer)));
    if (path->route != XB_NOT_PCIE) {
        const bool is_hidden = xb_slot_is_hidden(subject->machine, path->gpu);

        return standard(by_route[is_hidden ? XB_BETWEEN_NODES : path->route][both_ways],
                        XB_BASIS_PEAK, peak);
    }

    const enum threshold_row xgmi = is_dma(subject) ? XGMI_BY_DMA : XGMI;
    const enum threshold_row nvlink = is_dma(subject) ? NVLINK_BY_DMA : NVLINK;
    struct xb_standard found =
        standard(xb_are_amd(&subject->machine->gpus) ? xgmi : nvlink, XB_BASIS_PEAK, peak);

    if (model_of(subject))
        apply_model(subject, model_of(subject)->of_links, &found);
    if (both_ways) {
        found.of_rate.warn *= BOTH_WAYS_YIELD;
        found.of_rate.fail *= BOTH_WAYS_YIELD;
        found.of_siblings = table[HOST_BOTH_WAYS].of_siblings;
    }
    return found;
}

/*
 * A node's memory must keep up with the host links that it feeds. A copy reads and writes, so it
 * needs half their rate, or that of one PCIe link which runs both ways.
 */
static struct xb_standard of_host_memory(const struct subject *subject)
{
    const struct xb_machine *machine = subject->machine;
    const struct xb_wiring *wiring = &subject->paths->wiring;
    const uint32_t threads = subject->path->transfer->sub_executors;
    double fed = 0;
    double fastest = 0;

    for (int g = 0, links = 0; g < machine->gpus.count && links < MOST_LINKS_FED; g++) {
        const double peak = host_peak(subject, g);

        if (machine->gpu_node[g] == subject->path->node && xb_lowest_gpu(wiring->uplink[g]) == g &&
            !isnan(peak)) {
            fed += peak;
            fastest = fmax(fastest, machine->gpus.gpus[g].bypasses_pcie ? 0 : peak);
            links++;
        }
    }

    const double most = threads > 0 ? threads * THREAD_GB_PER_S : UNKNOWN_THREADS_GB_PER_S;

    /* Simulated links say nothing of what the real memory was built for. */
    return standard(HOST_MEMORY, XB_BASIS_FLOOR,
                    fed > 0 && !machine->gpus.simulated ? fmin(fmax(fed / 2, fastest), most) : NAN);
}

/* Transfers may share links by design, so each is held to an equal part of what it might share. */
static struct xb_standard of_concurrent(const struct subject *subject)
{
    const struct xb_measured_path *path = subject->path;
    const struct xb_transfer *transfer = path->transfer;
    const struct xb_competition others = path->competition;
    struct xb_standard found;

    if (path->kind == XB_UPLOAD_TOGETHER) {
        found = standard(UPLOADS_TOGETHER, XB_BASIS_FLOOR,
                         host_peak(subject, path->gpu) / others.on_node);
        /* Which GPUs share a hidden switch is not known, so they are no siblings. */
        if (xb_slot_is_hidden(subject->machine, path->gpu))
            found.of_siblings.warn /= 2;
    } else {
        /* An xGMI link belongs to one pair, unless it relays the traffic of others. */
        const bool is_private =
            xb_link_of(subject->paths, path)->kind == XB_LINK_XGMI && !others.has_relayed;
        const int sharing =
            XB_GREATER(XB_GREATER(others.senders, others.receivers), others.on_pcie);

        found = standard(path->route == XB_NOT_PCIE ? LINKS_TOGETHER : PCIE_TOGETHER,
                         XB_BASIS_FLOOR, pair_peak(subject) / (is_private ? 1 : sharing));
        if (others.has_relayed)
            found.of_siblings = table[PCIE_TOGETHER].of_siblings;
    }
    if (xb_executor_has(transfer->executor.kind, XB_CAP_BLOCKS) && transfer->sub_executors > 0 &&
        found.gb_per_s > transfer->sub_executors * BLOCK_GB_PER_S)
        found.gb_per_s = transfer->sub_executors * BLOCK_GB_PER_S;
    return found;
}

static struct xb_standard of_kind(const struct subject *subject)
{
    switch (subject->path->kind) {
    case XB_HOST_MEMORY:
        return of_host_memory(subject);
    case XB_GPU_MEMORY:
        return of_gpu_memory(subject, 2);
    case XB_GPU_READ:
    case XB_GPU_WRITE:
        return of_gpu_memory(subject, 1);
    case XB_GPU_ADD:
        return of_gpu_memory(subject, 3);
    case XB_UPLOAD:
    case XB_DOWNLOAD:
    case XB_BOTH_WAYS:
        return of_host_link(subject, subject->path->kind == XB_BOTH_WAYS);
    case XB_PEER:
    case XB_PEER_BOTH_WAYS:
        return of_pair(subject, subject->path->kind == XB_PEER_BOTH_WAYS);
    case XB_UPLOAD_TOGETHER:
    case XB_PEER_TOGETHER:
        return of_concurrent(subject);
    case XB_REMOTE_NODE_UPLOAD:
    case XB_OTHER_PATH:
    case XB_PATH_KINDS:
        break;
    }
    return standard(OTHER, XB_BASIS_PEAK, NAN);
}

/*
 * Whether a healthy machine is far below its hardware's rate with this work. An H100's copy is near
 * its best with a block on one SM in four. A GPU's DMA engines reach pageable memory only through
 * a staging buffer.
 */
static bool is_slow_by_design(const struct xb_machine *machine, const struct xb_measured_path *path)
{
    const struct xb_transfer *transfer = path->transfer;
    const struct xb_executor executor = transfer->executor;

    if (path->gpu == XB_NOWHERE)
        return false;
    for (uint32_t e = 0; e < xb_transfer_endpoint_count(transfer); e++) {
        const enum xb_memory_kind kind = xb_transfer_endpoint(transfer, e).kind;

        if (xb_memory_has(kind, XB_MEMORY_IS_PAGEABLE) || xb_memory_has(kind, XB_MEMORY_MIGRATES))
            return true;
    }
    if (!xb_executor_has(executor.kind, XB_CAP_BLOCKS))
        return false;
    /* A kernel on a third GPU takes the data over other links than the path's own. */
    if (executor.index != path->gpu && executor.index != path->peer)
        return true;
    return !xb_is_concurrent(path) &&
           3 * (uint64_t)transfer->sub_executors <
               (uint64_t)machine->gpus.gpus[executor.index].compute_units;
}

struct xb_standard xb_standard_of(const struct xb_measured_paths *paths,
                                  const struct xb_measured_path *path,
                                  const struct xb_expectations *expect)
{
    const struct subject subject = {paths, path, paths->result->machine, expect};
    struct xb_standard found = of_kind(&subject);

    if (is_slow_by_design(subject.machine, path))
        found.gb_per_s = NAN;
    /*
     * Some hosts take a kernel's stores at a tenth of the link's rate, and unevenly. Where DMA has
     * measured the link, a kernel over it is held only to the user's own references.
     */
    if (path->node != XB_NOWHERE && paths->by_dma & xb_gpu_bit(path->gpu) && !is_dma(&subject)) {
        found.gb_per_s = NAN;
        found.has_no_siblings = true;
    }
    return found;
}
