#include "settings/other_names.h"

#include <string.h>

#include "base/macros.h"

/* Each word stands for its synonyms in base/vocabulary.c too, so "h2d" covers "upload". */
#define RATE "limit|min|threshold|expect|bandwidth "
#define HOST_LINK "h2d|d2h|pcie|c2c"
#define WANTED "expect|min "

static const struct {
    const char *key;
    const char *names;
} table[] = {
    {"size", "size buffer|message|transfer|data|copy|test|max?, b"},
    {"iterations", "iteration test|timed|max?, run, round, pass, count, n, i"},
    {"sub_iterations", "inner iteration"},
    {"warmups", "warmup iteration|run?, w"},
    {"warmup_ms", "warmup time|duration|second"},
    {"precision", "accuracy|confidence"},
    {"soak", "duration test|run|second?, soak time|duration|second, stress|endurance|burn"},
    {"time_limit",
     "duration test|run|second?, deadline|budget time|second?, time run|wall|second?, "
     "max|total|overall|global|limit time|duration|timeout|second run|wall?, t"},
    {"timeout", "timeout second|ms|iteration|test|hang|wait?, watchdog"},
    {"cold", "flush|cold|invalidate|bypass cache|l2?, cache, uncached"},
    {"byte_offset", "offset|align|alignment|misalign buffer?"},
    {"pages", "hugepage|thp|hugetlb, page size|huge"},
    {"mlock", "lock memory|page"},
    {"sweep_min_pow2", "min|start|begin size"},
    {"sweep_max_pow2", "max|end size"},
    {"sampling_factor", "step factor|size?"},
    {"seed", "seed random|rand|rng?"},
    {"interactive", "pause"},
    {"profile", "config|conf|configuration|ini|settings file?"},
    {"backend", "vendor|platform|cuda|hip|sim"},
    {"cpu_devices", "numa|node max?"},
    {"gpu_devices", "gpu|device max|limit?, g"},
    {"gpu_map", "gpu|device list|id|index|indices|visible|select"},
    {"skip_unavailable", "skip|ignore missing|absent|unsupported"},
    {"sim_fault", "inject|fault sim?"},
    {"verify", "verify|check|correctness skip? data|result?"},
    {"continue_on_error", "keep going, ignore error, continue"},
    {"fill_pattern", "pattern data?"},
    {"cpu_list", "affinity|bind|pin|pinning|taskset cpu|core|thread?, core|cpu list|id?"},
    {"gpu_block_size", "thread block, block size"},
    {"nic_filter", "nic name|device|list|include?"},
    {"storage_paths",
     "storage|disk|drive|nvme|ssd path|file|dir|folder?, filename, directory|dir|folder"},
    {"request_bytes", "bs|blocksize, io|request size"},
    {"queue_depth", "iodepth|qd, depth io|queue?"},
    {"io_order", "rw|readwrite|randread|randwrite, io random|sequential|pattern"},
    {"io_engine", "ioengine|uring"},
    {"gpu_io", "gds|gpudirect|cufile|hipfile, xfer type"},
    {"storage_timed_sync", "fsync|fdatasync end?"},
    {"baseline", "baseline file|result?, against|previous|compare"},
    {"limit_udir", RATE HOST_LINK "|udir link|copy?, " RATE "host link|gpu|device"},
    {"limit_bdir", RATE "bdir " HOST_LINK "|host|link?"},
    {"limit_a2a", RATE "a2a p2p|nvlink?"},
    {"limit_peer", RATE "p2p|d2d|nvlink|pair udir|link|copy?"},
    {"limit_gpu_memory",
     RATE "hbm|d2d|local gpu|memory|copy?, " RATE "gpu|device memory, " RATE "memory"},
    {"limit_host_memory",
     RATE "dram|h2h host|cpu|memory|copy?, " RATE "host|cpu|numa|system memory, " RATE "memory"},
    {"min_gpus", WANTED "gpu|device"},
    {"expect_links", WANTED "nvlink|link, nvlink"},
    {"expect_pcie_generation", "generation expect|min|pcie|link?, expect pcie"},
    {"expect_pcie_lanes", "lane expect|min|pcie|link?, expect pcie"},
    {"fail_on", "strict|werror|pedantic, warn fail|error|fatal as|on?"},
    {"threshold", "regression threshold|max|percent?, threshold percent"},
    {"noise", "jitter|variance"},
    {"quiet", "quiet mode?, hide|suppress note|warn|message"},
    {"show_details", "verbose show|mode?, long|full"},
    {"percentiles", "quantile|p50|p90|p95|p99"},

    {"output", "output|save|export|log file|path|result|json|html?, outfile, file"},
    {"format", "format output|report?"},

    {"sub_executors", "block|sm|cu|cta|workgroup|thread|stream"},
    {"gpu_sub_executors", "block|sm|cu|cta|workgroup"},
    {"cpu_sub_executors", "thread|core cpu?"},
    {"threads", "core|cpu|numjobs"},
    {"blocks", "sm|cu|cta|workgroup, sub executor"},
    {"gpu", "device|gpu id|index?"},
    {"node", "numa node?"},
    {"remote_read", "pull|read"},
    {"smallest", "min|start|begin|first size"},
    {"queue_pairs", "qp|qps"},
    {"laps", "round trip?"},
};

const char *xb_other_names(const char *key)
{
    for (size_t r = 0; r < XB_COUNT(table); r++)
        if (strcmp(key, table[r].key) == 0)
            return table[r].names;
    return "";
}
