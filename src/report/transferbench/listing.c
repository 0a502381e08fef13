/* The listing of variables: the common ones, and then those that relate to the preset. */
#include <stdlib.h>
#include <string.h>

#include "report/transferbench/layouts.h"
#include "settings/table.h"

/* clang-format off */
#define NAMES(...) (const char *const[]){__VA_ARGS__, NULL}
/* clang-format on */

#define HARDWARE_QUEUES "GPU_MAX_HW_QUEUES"

/* What TransferBench lists in every run, in its order. */
static const char *const *const common = NAMES(
    "ALWAYS_VALIDATE", "BLOCK_BYTES", "BYTE_OFFSET", "CU_MASK", "FILL_COMPRESS", "FILL_PATTERN",
    "GFX_BLOCK_ORDER", "GFX_BLOCK_SIZE", "GFX_KERNEL", "GFX_SE_TYPE", "GFX_SINGLE_TEAM",
    "GFX_TEMPORAL", "GFX_UNROLL", "GFX_WAVE_ORDER", "GFX_WORD_SIZE", HARDWARE_QUEUES,
    "IP_ADDRESS_FAMILY", "IB_GID_INDEX", "IB_PORT_NUMBER", "NIC_CHUNK_BYTES", "NIC_CQ_POLL_BATCH",
    "NIC_RELAX_ORDER", "NIC_SERVICE_LEVEL", "NIC_TRAFFIC_CLASS", "ROCE_VERSION", "MIN_VAR_SUBEXEC",
    "MAX_VAR_SUBEXEC", "NUM_ITERATIONS", "NUM_SUBITERATIONS", "NUM_WARMUPS", "SHOW_BORDERS",
    "SHOW_ITERATIONS", "SHOW_PERCENTILES", "TDM_BLOCK_ORDER", "TDM_BLOCK_SIZE", "TDM_LDS_BYTES",
    "USE_HIP_EVENTS", "USE_HSA_DMA", "USE_INTERACTIVE", "USE_SINGLE_STREAM", "VALIDATE_DIRECT",
    "VALIDATE_ON_DEVICE", "VALIDATE_SOURCE");

/* Their value is 1 if they are set, and what they are set to is their description. */
static const char *const *const flagged =
    NAMES("CU_MASK", "FILL_COMPRESS", "FILL_PATTERN", "SHOW_PERCENTILES");

static const char *const *const with_letters =
    NAMES("SWEEP_SRC", "SWEEP_DST", "GFX_TRANSFER", "TDM_TRANSFER");

static const char *const *const for_ranks = NAMES("NUM_RESULTS", "USE_RDMA_READ");

enum habit {
    COUNTS_LISTS = 1 << 0, /* a list's value is its length, and its items are its description */
    OMITS_COMMON = 1 << 1,
    OMITS_RANK_VARIABLES = 1 << 2 /* a lone rank does not list those of `for_ranks` */
};

struct block {
    const char *preset;
    const char *heading; /* NULL if it has no block */
    const char *const *variables;
    unsigned habits;
};

#define SWEEP                                                                                      \
    NAMES("CONTINUE_ON_ERROR", "NUM_CPU_DEVICES", "NUM_CPU_SE", "NUM_GPU_DEVICES", "NUM_GPU_SE",   \
          "SWEEP_DST", "SWEEP_EXE", "SWEEP_FILE", "SWEEP_MAX", "SWEEP_MIN", "SWEEP_RAND_BYTES",    \
          "SWEEP_SEED", "SWEEP_SRC", "SWEEP_TEST_LIMIT", "SWEEP_TIME_LIMIT", "SWEEP_XGMI_MAX",     \
          "SWEEP_XGMI_MIN")
#define LAPS "GPU_MEM_TYPE", "NUM_GPU_DEVICES", "NUM_LAPS"
#define COPIER "USE_DMA_EXEC", "USE_TDM_EXEC", "USE_REMOTE_READ"

static const struct block blocks[] = {
    {"a2a", "AllToAll",
     NAMES("A2A_DIRECT", "A2A_LOCAL", "A2A_MODE", "MEM_TYPE", "NUM_GPU_DEVICES", "NUM_QUEUE_PAIRS",
           "NUM_RESULTS", "NUM_SUB_EXEC", "SHOW_DETAILS", COPIER),
     OMITS_RANK_VARIABLES},
    {"a2a_latency", "Latency", NAMES("A2A_LOCAL", LAPS, "USE_REMOTE_READ"), 0},
    {"a2a_n", "AllToAll Network", NAMES("NUM_GPU_DEVICES", "NUM_QUEUE_PAIRS", "MEM_TYPE"), 0},
    {"a2asweep", "AllToAll",
     NAMES("A2A_DIRECT", "A2A_LOCAL", "A2A_MODE", "BLOCKSIZES", "MEM_TYPE", "NUM_GPU_DEVICES",
           "NUM_SUB_EXECS", "SHOW_MIN_ONLY", "UNROLLS", "USE_REMOTE_READ", "USE_SPRAY", "VERBOSE"),
     COUNTS_LISTS},
    {"bmasweep", "BMA Sweep",
     NAMES("EXE_INDEX", "LOCAL_COPY", "GFX_SUB_EXECS", "GPU_MEM_TYPE", "NUM_GPU_DEVICES",
           "NUM_SUB_EXECS"),
     COUNTS_LISTS},
    {"empty", "EmptyKernel",
     NAMES("BATCHSIZES", "GRIDSIZES", "BLOCKSIZES", "NUM_GPU_DEVICES", "NUM_ITERATIONS",
           "NUM_WARMUPS", "OUTPUT_TO_CSV", "SHOW_ITERATIONS", "USE_EXT_LAUNCH"),
     OMITS_COMMON},
    {"gfxsweep", "GFX Sweep",
     NAMES("BLOCKSIZES", "GFX_TRANSFER", "KERNELS", "NUM_TRANSFERS", "NUM_SUB_EXECS",
           "TEMPORAL_MODES", "TIMING_MODE", "UNROLLS", "WAVE_ORDERS", "WORDSIZES"),
     COUNTS_LISTS},
    {"hbm", "HBM Bandwidth",
     NAMES("BLOCKSIZES", "CRITERIA", "ELEM_BYTES", "GPU_INDICES", "MEM_TYPE", "NUM_BUFFERS",
           "NUM_ITERATIONS", "NUM_SUB_EXECS", "PREWARM_MSEC", "SHOW_DETAILS", "SHOW_EXTRA",
           "TEMPORAL_MASK", "UNROLLS", "USE_WALLCLOCK"),
     OMITS_COMMON},
    {"healthcheck", NULL, NULL, OMITS_COMMON},
    {"nica2a", "NIC A2A",
     NAMES("USE_CPU_MEM", "MEM_TYPE", "PLANE_STRIDE", "NUM_PLANES", "GROUP_STRIDE", "NUM_GROUPS",
           "A2A_LOCAL", "NUM_QUEUE_PAIRS", "SHOW_DETAILS", "USE_RDMA_READ"),
     0},
    {"nicp2p", "P2P Network",
     NAMES("NUM_NIC_SE", "USE_REMOTE_READ", "OUTPUT_FORMAT", "USE_CPU_SRC_MEM", "USE_CPU_DST_MEM",
           "SRC_MEM_TYPE", "DST_MEM_TYPE", "PARALLEL_NODE", "NIC_PARALLEL_LEVEL"),
     0},
    {"nicrings", "NIC-Rings",
     NAMES("NUM_QUEUE_PAIRS", "SHOW_DETAILS", "USE_CPU_MEM", "MEM_TYPE", "USE_RDMA_READ"),
     OMITS_RANK_VARIABLES},
    {"nvme", "NVMe", NAMES("NUM_FILE_SE", "NUM_GPU_DEVICES", "NVME_MODE", "NVME_PAIRED"), 0},
    {"one2all", "One-To-All",
     NAMES("NUM_GPU_DEVICES", "NUM_GPU_SE", "EXE_INDEX", "SWEEP_DIR", "SWEEP_DST", "SWEEP_EXE",
           "SWEEP_MAX", "SWEEP_MIN", "SWEEP_SRC"),
     0},
    {"one2all_latency", "Latency", NAMES(LAPS, "USE_REMOTE_READ"), 0},
    {"p2p", "P2P",
     NAMES("CPU_MEM_TYPE", "GPU_MEM_TYPE", "NUM_CPU_DEVICES", "NUM_CPU_SE", "NUM_GPU_DEVICES",
           "NUM_GPU_SE", "P2P_MODE", "USE_GPU_DMA", "USE_GPU_TDM", "USE_REMOTE_READ"),
     0},
    {"p2p_latency", "Latency", NAMES(LAPS, "USE_REMOTE_READ"), 0},
    {"pcopy", "Parallel-copy", NAMES("USE_FINE_GRAIN", "USE_GPU_DMA"), 0},
    {"poda2a", "AllToAll",
     NAMES("A2A_LOCAL", "A2A_MODE", "MEM_TYPE", "NUM_GPU_DEVICES", "NUM_QUEUE_PAIRS",
           "NUM_SUB_EXEC", COPIER, "GROUP_STRIDE", "NUM_GROUPS"),
     0},
    {"podp2p", "P2P",
     NAMES("GPU_MEM_TYPE", "NUM_GPU_DEVICES", "NUM_GPU_SE", "P2P_MODE", "PARALLEL_LVL",
           "USE_GPU_DMA", "USE_GPU_TDM", "USE_REMOTE_READ"),
     0},
    {"ring_latency", "Latency", NAMES(LAPS, "RING_SIZE", "STRIDE", "USE_REMOTE_READ"), 0},
    {"rings", "Rings",
     NAMES("MEM_TYPE", "NUM_GPU_DEVICES", "NUM_QUEUE_PAIRS", "NUM_SUB_EXEC", COPIER, "STRIDE",
           "RING_SIZE"),
     0},
    {"rsweep", "Sweep", SWEEP, 0},
    {"rwrite", "Remote-Write", NAMES("USE_FINE_GRAIN", "USE_REMOTE_READ"), 0},
    {"scaling", "Scaling",
     NAMES("CPU_MEM_TYPE", "GPU_MEM_TYPE", "LOCAL_IDX", "NUM_CPU_DEVICES", "NUM_GPU_DEVICES",
           "SWEEP_MAX", "SWEEP_MIN"),
     0},
    {"schmoo", "Schmoo", NAMES("GPU_MEM_TYPE", "LOCAL_IDX", "REMOTE_IDX", "SWEEP_MAX", "SWEEP_MIN"),
     0},
    {"smoketest", "smoketest-preset",
     NAMES("CPU_MEM_TYPE", "GFX_SE_LIST", "GPU_MEM_TYPE", "RUN_PARALLEL", "SIZE_LIST",
           "SE_MAX_BYTES", "TEST_LIST", "USE_BDMA"),
     COUNTS_LISTS},
    {"sweep", "Sweep", SWEEP, 0},
    {"tdmsweep", "TDM Sweep",
     NAMES("BLOCKSIZES", "BLOCK_ORDERS", "LDS_BYTES", "NUM_SUB_EXECS", "NUM_TRANSFERS",
           "TIMING_MODE", "TDM_TRANSFER"),
     COUNTS_LISTS},
    {"wallclock", "WallClock",
     NAMES("NUM_GPU_DEVICES", "NUM_ITERATIONS", "NUM_TIMESTAMPS", "NUM_WARMUPS", "SHOW_ITERATIONS",
           "USE_BARRIER", "USE_BLOCKCOUNT", "XCC_MASK"),
     OMITS_COMMON},
};

static bool is_among(const char *name, const char *const *names)
{
    while (names && *names && strcmp(name, *names) != 0)
        names++;
    return names && *names;
}

/* CSV has no quoting here, so a comma within a cell becomes a semicolon. */
static void put_cell(const struct xb_tb *tb, int width, const char *words)
{
    struct xb_text text = {0};

    xb_text_printf(&text, "%*s", width, words);
    for (size_t c = 0; tb->csv && c < text.length; c++)
        if (text.data[c] == ',')
            text.data[c] = ';';
    xb_sink_print(tb->sink, "%s", xb_text_string(&text));
    xb_sink_release(tb->sink, &text);
}

void xb_tb_variable(const struct xb_tb *tb, const char *name, const char *type, const char *value,
                    const char *help)
{
    if (strcmp(type, "switch") == 0)
        value = strcmp(value, "on") == 0 ? "1" : "0";
    xb_sink_print(tb->sink, "%-20s%s", name, tb->csv ? "," : " = ");
    put_cell(tb, 12, value);
    xb_sink_print(tb->sink, "%s", tb->csv ? "," : " : ");
    put_cell(tb, 0, help);
    xb_sink_put(tb->sink, "\n");
}

static void write_number(const struct xb_tb *tb, const char *name, long long number,
                         const char *help)
{
    char value[24];

    xb_tb_variable(tb, name, "integer", xb_format(value, sizeof value, "%lld", number), help);
}

/* ---- Settings ---- */

static void write_setting(const struct xb_tb *tb, const struct xb_setting_row *row)
{
    const struct xb_result *result = tb->result;
    const char *value =
        xb_recorded_value(result->settings, result->setting_count, row->key, row->initial);
    const bool is_long = row->type == &xb_type_text || row->type == &xb_type_list;

    if (is_among(row->variable, flagged))
        write_number(tb, row->variable, value[0] != '\0', value[0] ? value : row->help);
    else if (strcmp(row->key, "gpu_devices") == 0)
        write_number(tb, row->variable, xb_tb_gpus(result), row->help);
    else if (strcmp(row->key, "cpu_devices") == 0)
        write_number(tb, row->variable, xb_tb_nodes(result), row->help);
    else
        xb_tb_variable(tb, row->variable, row->type->name,
                       is_long ? value : xb_tb_setting_value(row->key, value).text, row->help);
}

static void write_setting_of(const struct xb_tb *tb, const char *variable)
{
    for (size_t r = 0; r < xb_setting_count; r++)
        if (strcmp(xb_setting_rows[r].variable, variable) == 0)
            write_setting(tb, &xb_setting_rows[r]);
}

/* It is the runtime's variable, and not a setting. The value is the one that the runtime went by.
 */
static void write_hardware_queues(const struct xb_tb *tb)
{
    xb_tb_variable(
        tb, HARDWARE_QUEUES, "integer",
        xb_tb_figure(xb_known(tb->result->machine->gpus.hardware_queues), 0, 0).text,
        "Hardware queues of each GPU; on NVIDIA's, CUDA_DEVICE_MAX_CONNECTIONS sets them");
}

/* Any other setting that the user gave follows TransferBench's own, unless the block has it. */
static void write_common(const struct xb_tb *tb, const struct block *block, const char *title)
{
    const struct xb_result *result = tb->result;

    if (tb->csv)
        xb_sink_line(tb->sink, "EnvVar,Value,Description,%s", title);
    else
        xb_sink_line(tb->sink, "[Common]%30s(Suppress by setting HIDE_ENV=1)", "");
    for (const char *const *variable = common; *variable; variable++) {
        if (strcmp(*variable, HARDWARE_QUEUES) == 0)
            write_hardware_queues(tb);
        else
            write_setting_of(tb, *variable);
    }
    for (size_t s = 0; s < result->setting_count; s++) {
        const struct xb_setting_row *row = xb_setting_find(result->settings[s].key);

        if (row && result->settings[s].origin > XB_ORIGIN_PRESET &&
            !is_among(row->variable, common) && !is_among(row->variable, block->variables))
            write_setting(tb, row);
    }
    xb_sink_put(tb->sink, "\n");
}

/* ---- Parameters ---- */

/* Finds a whole word in a list such as "a, b or c". Returns what follows it, or NULL. */
static const char *after_word(const char *list, const char *word)
{
    const size_t length = strlen(word);

    for (const char *at = list; length > 0 && (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ' ') &&
            (!at[length] || at[length] == ' ' || strncmp(at + length, ", ", 2) == 0))
            return at + length;
    return NULL;
}

/* A choice's number, which its list of legal values has in brackets after its word; or NULL. */
static const char *number_of_choice(const char *values, const char *word)
{
    const char *rest = after_word(values, word);

    return rest && strncmp(rest, " (", 2) == 0 ? rest + 2 : NULL;
}

/* The number that the word "all" stands for in a variable; 0 if it stands for no one number. */
static int all_of(const struct xb_result *result, const char *variable)
{
    int gpus = 0;

    for (int rank = 0; rank < xb_tb_ranks(result); rank++)
        gpus += xb_tb_gpus_of_rank(result, rank);
    if (strcmp(variable, "RING_SIZE") == 0 &&
        (strcmp(result->preset, "rings") == 0 || xb_tb_is(result, "across_ranks", "on")))
        return gpus;
    if (strcmp(variable, "NIC_PARALLEL_LEVEL") == 0)
        return result->machine->nic_count;
    if (strcmp(variable, "SWEEP_MAX") == 0 || strcmp(variable, "RING_SIZE") == 0)
        return xb_tb_gpus(result);
    if (is_among(variable, NAMES("TEST_LIST", "NUM_CPU_SE")) || xb_tb_gpus(result) == 0)
        return 0;
    return xb_tb_is(result, "dma", "on") ? 1 : result->machine->gpus.gpus[0].compute_units;
}

/* Spells out each "all" of a value, and counts its items. The result lies in the sink's arena. */
static const char *spell_out(const struct xb_tb *tb, const char *variable, const char *value,
                             size_t *count)
{
    const int all = all_of(tb->result, variable);
    struct xb_text text = {0};

    *count = 0;
    for (const char *item = value; *item && strcmp(value, "none") != 0; ++*count) {
        const int length = (int)strcspn(item, ",");

        xb_text_printf(&text, "%s", *count > 0 ? "," : "");
        if (all > 0 && length == 3 && strncmp(item, "all", 3) == 0)
            xb_text_printf(&text, "%d", all);
        else
            xb_text_printf(&text, "%.*s", length, item);
        item += length + (item[length] == ',');
    }
    return xb_keep_text(&text, "", &tb->sink->arena);
}

/* A later sentence may say that a parameter has no effect, which need not hold for this layout. */
static const char *first_sentence(const struct xb_tb *tb, const char *help)
{
    const char *end = strstr(help, ". ");
    const char *first =
        end ? xb_arena_printf(&tb->sink->arena, "%.*s", (int)(end - help), help) : NULL;

    return first ? first : help;
}

/* TransferBench's value for a word of a parameter that is not a choice; or else the word. */
static const char *number_of_word(const char *variable, const char *word)
{
    static const struct {
        const char *variable, *word, *number;
    } numbers[] = {{"A2A_MODE", "copy", "0"},
                   {"A2A_MODE", "read", "1"},
                   {"A2A_MODE", "write", "2"},
                   {"NUM_RESULTS", "auto", "1"},
                   {"NUM_SUB_EXEC", "all", "0"}};

    for (size_t n = 0; n < XB_COUNT(numbers); n++)
        if (strcmp(variable, numbers[n].variable) == 0 && strcmp(word, numbers[n].word) == 0)
            return numbers[n].number;
    return word;
}

/* Commas separate routes, except within a wildcard's brackets. */
static long long count_routes(const char *routes)
{
    long long count = 1;
    bool in_brackets = false;

    for (const char *at = routes; *at; at++) {
        in_brackets = *at == '[' || (in_brackets && *at != ']');
        count += *at == ',' && !in_brackets;
    }
    return count;
}

static void write_parameter(const struct xb_tb *tb, const xb_preset *preset, size_t index,
                            const char *name, unsigned habits)
{
    const char *type = xb_preset_parameter(preset, index, XB_SETTING_TYPE);
    const char *help = first_sentence(tb, xb_preset_parameter(preset, index, XB_SETTING_HELP));
    const char *values = xb_preset_parameter(preset, index, XB_SETTING_VALUES);
    const char *value = number_of_word(
        name, xb_tb_parameter(tb->result, xb_preset_parameter(preset, index, XB_SETTING_KEY)));
    const char *number = strcmp(type, "choice") == 0 ? number_of_choice(values, value) : NULL;
    char legend[512];
    size_t count = 0;

    if (number) {
        write_number(tb, name, strtoll(number, NULL, 10),
                     xb_format(legend, sizeof legend, "%s; %s", help, values));
        return;
    }
    /* A result records several routes as one copy of their list, but TransferBench counts each. */
    if (strcmp(name, "NUM_TRANSFERS") == 0 && strcmp(value, "1") == 0) {
        write_number(tb, name, count_routes(xb_tb_parameter(tb->result, "transfer")),
                     "Transfers that run at once, before wildcards are expanded");
        return;
    }
    if (is_among(name, with_letters)) {
        struct xb_text routes = {0};

        xb_print_respelled(&routes, value, XB_TRANSFERBENCH_LETTERS);
        value = xb_keep_text(&routes, "", &tb->sink->arena);
    } else if (strcmp(type, "text") != 0) {
        value = spell_out(tb, name, value, &count);
    }
    if ((habits & COUNTS_LISTS) && is_among(type, NAMES("list", "sizes")))
        write_number(tb, name, (long long)count, value);
    else
        xb_tb_variable(tb, name, type, value, help);
}

static void write_variable(const struct xb_tb *tb, const xb_preset *preset, const char *name,
                           unsigned habits)
{
    const char *variable;

    for (size_t p = 0; (variable = xb_preset_parameter(preset, p, XB_SETTING_VARIABLE)); p++) {
        if (strcmp(variable, name) == 0 ||
            after_word(xb_preset_parameter(preset, p, XB_SETTING_ALIAS), name)) {
            write_parameter(tb, preset, p, name, habits);
            return;
        }
    }
    write_setting_of(tb, name);
}

/* A block without `variables` is of a preset that only xferbench has, and lists its parameters. */
static void write_block(const struct xb_tb *tb, const struct block *block)
{
    xb_preset *preset = NULL;
    const char *key;
    xb_error unknown;

    if (!block->heading || xb_preset_open(block->preset, &preset, &unknown) != XB_OK)
        return;
    if (!tb->csv)
        xb_sink_line(tb->sink, "[%s Related]", block->heading);
    for (const char *const *name = block->variables; name && *name; name++)
        if (!(block->habits & OMITS_RANK_VARIABLES) || xb_has_ranks(tb->result->machine) ||
            !is_among(*name, for_ranks))
            write_variable(tb, preset, *name, block->habits);
    for (size_t p = 0; !block->variables && (key = xb_preset_parameter(preset, p, XB_SETTING_KEY));
         p++) {
        const char *variable = xb_preset_parameter(preset, p, XB_SETTING_VARIABLE);

        write_parameter(tb, preset, p, variable[0] ? variable : key, block->habits);
    }
    xb_sink_put(tb->sink, "\n");
    xb_preset_close(preset);
}

static struct block block_of(const struct xb_result *result)
{
    for (size_t b = 0; result->preset && b < XB_COUNT(blocks); b++)
        if (strcmp(blocks[b].preset, result->preset) == 0)
            return blocks[b];
    return (struct block){result->preset, result->parameter_count > 0 ? result->preset : NULL, NULL,
                          0};
}

void xb_tb_listing(const struct xb_tb *tb, const char *title)
{
    const struct block block = block_of(tb->result);

    if (!(block.habits & OMITS_COMMON))
        write_common(tb, &block, title);
    write_block(tb, &block);
}
