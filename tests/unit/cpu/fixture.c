#include "fixture.h"

#include "base/clock.h"
#include "engine/executors/cpu/placement.h"
#include "unit.h"

void toy_start(struct toy *toy)
{
    *toy = (struct toy){
        .machine = {.nodes_are_real = true, .node_count = TOY_NODES, .nodes = toy->nodes},
        .tuning = {.block_bytes = 256,
                   .cpu_kernel = XB_AUTO,
                   .cpu_stores = XB_AUTO,
                   .cpu_walk = XB_AUTO},
        .params = {.jobs = toy->job_list,
                   .tuning = &toy->tuning,
                   .timeout_ns = 60 * XB_NS_PER_S,
                   .notes = &toy->notes},
    };
    for (int n = 0; n < TOY_NODES; n++)
        toy->nodes[n] = (struct xb_node){.id = n, .cpus = toy->cpus[n]};
}

void toy_add_cpu(struct toy *toy, int node, struct xb_cpu cpu)
{
    require(toy->nodes[node].cpu_count < TOY_CPUS);
    toy->cpus[node][toy->nodes[node].cpu_count++] = cpu;
}

int toy_add_real_cpus(struct toy *toy, int most)
{
    struct xb_affinity allowed = {0};
    int added = 0;

    require(xb_affinity_save(&allowed) == 0);
    for (size_t id = 0; id < sizeof allowed.cpus * 8 && added < most; id++)
        if (CPU_ISSET_S(id, sizeof allowed.cpus, allowed.cpus))
            toy_add_cpu(toy, 0, (struct xb_cpu){(int)id, added++, 0, TOY_CACHE_BYTES});
    xb_affinity_restore(&allowed);
    return added;
}

struct xb_job *toy_add_job(struct toy *toy, int node, uint32_t threads, uint32_t sources,
                           uint32_t destinations, uint64_t bytes)
{
    require(toy->params.job_count < TOY_JOBS);

    struct xb_job *job = &toy->jobs[toy->params.job_count];

    *job = (struct xb_job){
        .executor = {XB_EXECUTOR_CPU, node, XB_NO_SUB_INDEX},
        .sub_executors = threads,
        .source_count = sources,
        .destination_count = destinations,
        .bytes = bytes,
        .passes = 1,
    };
    toy->job_list[toy->params.job_count++] = job;
    return job;
}

bool toy_noted(const struct toy *toy, const char *words)
{
    for (size_t i = 0; i < toy->notes.count; i++)
        if (strstr(toy->notes.items[i], words))
            return true;
    return false;
}
