/* What all TransferBench's layouts use: its statistics and its spellings. */
#include "report/transferbench/layouts.h"

#include <string.h>

#include "settings/table.h"

void xb_tb_rule(const struct xb_tb *tb, char character, size_t count)
{
    xb_sink_repeat(tb->sink, character, count);
    xb_sink_put(tb->sink, "\n");
}

struct xb_number_text xb_tb_figure(double figure, int width, int decimals)
{
    struct xb_number_text words;

    if (isfinite(figure))
        xb_format(words.text, sizeof words.text, "%*.*f", width, decimals, figure);
    else
        xb_format(words.text, sizeof words.text, "%*s", width, "N/A");
    return words;
}

double xb_tb_rate(const struct xb_test_result *test, const struct xb_measure *measure)
{
    return test->outcome == XB_OUTCOME_OK ? xb_measure_rate(measure, XB_MEAN) : NAN;
}

double xb_tb_transfer_rate(const struct xb_test_result *test, size_t transfer)
{
    if (transfer >= test->transfer_count)
        return NAN;
    return xb_tb_rate(test, xb_busy_measure(&test->transfers[transfer]));
}

double xb_tb_rate_deviation(const struct xb_measure *measure)
{
    const double reported = xb_measure_rate(measure, XB_MEAN);
    double squares = 0;

    for (size_t s = 0; s < measure->sample_count; s++) {
        const double bytes =
            measure->samples_bytes ? measure->samples_bytes[s] : (double)measure->bytes;
        const double distance = bytes / measure->samples_ns[s] - reported;

        squares += distance * distance;
    }
    return measure->sample_count > 0 ? sqrt(squares / (double)measure->sample_count) : NAN;
}

double xb_tb_executor_ns(const struct xb_result *result, const struct xb_test_result *test,
                         const struct xb_executor_result *executor)
{
    const bool by_events = xb_executor_has(executor->executor.kind, XB_CAP_BLOCKS) &&
                           executor->event_ns.count > 0 &&
                           strcmp(xb_setting_of(result, test, "single_stream", "on"), "on") == 0 &&
                           strcmp(xb_setting_of(result, test, "use_events", "on"), "on") == 0;

    if (test->outcome != XB_OUTCOME_OK)
        return NAN;
    return xb_summary_or_nan(by_events ? &executor->event_ns : &executor->wall_ns).mean;
}

const char *xb_tb_parameter(const struct xb_result *result, const char *key)
{
    return xb_recorded_value(result->parameters, result->parameter_count, key, "");
}

/* A word such as "all" gives `otherwise`. */
static int64_t integer_or(const char *value, int64_t otherwise)
{
    int64_t integer;
    xb_error error;

    return xb_parse_integer(value, &integer, &error) == XB_OK ? integer : otherwise;
}

long long xb_tb_number(const struct xb_result *result, const char *key)
{
    return integer_or(xb_tb_parameter(result, key), 0);
}

bool xb_tb_is(const struct xb_result *result, const char *key, const char *value)
{
    return strcmp(xb_tb_parameter(result, key), value) == 0;
}

static int in_use(const struct xb_result *result, const char *key, int present)
{
    const int64_t most =
        integer_or(xb_recorded_value(result->settings, result->setting_count, key, "all"), present);

    return most >= 0 && most < present ? (int)most : present;
}

int xb_tb_nodes(const struct xb_result *result)
{
    return in_use(result, "cpu_devices", result->machine->node_count);
}

int xb_tb_gpus(const struct xb_result *result)
{
    return in_use(result, "gpu_devices", result->machine->gpus.count);
}

int xb_tb_ranks(const struct xb_result *result)
{
    return XB_GREATER(result->machine->rank_count, 1);
}

int xb_tb_gpus_of_rank(const struct xb_result *result, int rank)
{
    if (!xb_has_ranks(result->machine))
        return xb_tb_gpus(result);
    return in_use(result, "gpu_devices", result->machine->ranks[rank].gpu_count);
}

const char *xb_tb_nic_of_rank(const struct xb_tb *tb, int rank, int nic)
{
    const struct xb_machine *machine = tb->result->machine;
    const struct xb_rank *facts = xb_has_ranks(machine) ? &machine->ranks[rank] : NULL;
    const char *name = facts ? facts->nic_names : "";
    int place = nic;

    if (rank == 0 && nic < machine->nic_count)
        return machine->nics[nic].name;
    if (facts && nic >= facts->nic_count && facts->layout_rank >= 0) {
        name = machine->ranks[facts->layout_rank].inactive_nic_names;
        place -= facts->nic_count;
    }
    for (int before = 0; before < place; before++) {
        name += strcspn(name, " ");
        name += *name == ' ';
    }
    /* A result from an older version names only the NICs of rank 0. */
    name = *name ? xb_arena_printf(&tb->sink->arena, "%.*s", (int)strcspn(name, " "), name)
                 : xb_arena_printf(&tb->sink->arena, "NIC%d", nic);
    return xb_or_empty(name);
}

int xb_tb_rank_of(const struct xb_result *result, const struct xb_test_result *test)
{
    const int rank = test->transfer_count > 0 ? test->transfers[0].transfer.ranks.executor : -1;

    return rank < xb_tb_ranks(result) ? rank : -1;
}

struct xb_name xb_tb_setting_value(const char *key, const char *value)
{
    const struct xb_setting_row *row = xb_setting_find(key);
    const bool is_numbered =
        row->type == &xb_type_numbered_choice || row->type == &xb_type_signed_choice;
    struct xb_name number;
    uint64_t bytes;
    xb_error ignored;

    xb_format(number.text, sizeof number.text, "%s", value);
    if (strcmp(value, "auto") == 0)
        return strstr(row->values, "auto (-1)") ? (struct xb_name){"-1"} : number;
    if (row->type == &xb_type_size && xb_parse_size(value, &bytes, &ignored) == XB_OK)
        xb_format(number.text, sizeof number.text, "%llu", (unsigned long long)bytes);
    for (const struct xb_setting_word *word = row->words; is_numbered && word->name; word++)
        if (strcmp(word->name, value) == 0)
            xb_format(number.text, sizeof number.text, "%lld", (long long)word->value);
    return number;
}

struct xb_name xb_tb_test_setting(const struct xb_result *result, const struct xb_test_result *test,
                                  const char *key)
{
    return xb_tb_setting_value(key,
                               xb_setting_of(result, test, key, xb_setting_find(key)->initial));
}

const struct xb_transfer *xb_tb_first_transfer(const struct xb_result *result)
{
    for (size_t t = 0; t < result->test_count; t++)
        if (result->tests[t].transfer_count > 0)
            return &result->tests[t].transfers[0].transfer;
    return NULL;
}

const char *xb_tb_memory_words(const struct xb_result *result)
{
    static const char *const words[XB_MEMORY_KINDS] = {
        [XB_MEMORY_DEVICE] = "default GPU",
        [XB_MEMORY_DEVICE_FINE] = "fine-grained GPU",
        [XB_MEMORY_DEVICE_UNCACHED] = "uncached GPU",
        [XB_MEMORY_MANAGED] = "managed",
        [XB_MEMORY_PINNED] = "default CPU",
        [XB_MEMORY_PINNED_COHERENT] = "coherent CPU",
        [XB_MEMORY_PINNED_NONCOHERENT] = "non-coherent CPU",
        [XB_MEMORY_PINNED_UNCACHED] = "uncached CPU",
        [XB_MEMORY_UNPINNED] = "unpinned CPU",
    };
    const enum xb_memory_kind kind = xb_transfer_endpoint(xb_tb_first_transfer(result), 0).kind;

    return words[kind] ? words[kind] : xb_memory_class(kind)->description;
}

static void print_rank(struct xb_text *text, const struct xb_transfer *transfer, int rank)
{
    if (transfer->ranks.named)
        xb_text_printf(text, "R%d", rank);
}

static void print_endpoints(struct xb_text *text, const struct xb_transfer *transfer,
                            uint32_t first, uint32_t count)
{
    if (count == 0)
        xb_text_printf(text, "N");
    for (uint32_t endpoint = first; endpoint < first + count; endpoint++) {
        const struct xb_memory memory = xb_transfer_endpoint(transfer, endpoint);

        print_rank(text, transfer, xb_rank_of_endpoint(transfer, endpoint));
        xb_text_printf(text, "%c%d", xb_tb_letter(memory.kind), memory.index);
    }
}

static void print_executor(struct xb_text *text, const struct xb_transfer *transfer, int rank,
                           struct xb_executor executor)
{
    print_rank(text, transfer, rank);
    xb_text_printf(text, "%s", xb_executor_name(executor).text);
}

/* Each half writes the flag that the other watches, and neither reads a source. */
static void print_pingpong(struct xb_text *text, const struct xb_transfer *transfer,
                           const char *arrow)
{
    xb_text_printf(text, "N%s", arrow);
    print_executor(text, transfer, transfer->ranks.executor, transfer->executor);
    xb_text_printf(text, "%s", arrow);
    print_endpoints(text, transfer, transfer->source_count, transfer->destination_count);
    xb_text_printf(text, " <+> N%s", arrow);
    print_executor(text, transfer, xb_rank_of_partner(transfer),
                   transfer->options.pingpong.partner.executor);
    xb_text_printf(text, "%s", arrow);
    print_endpoints(text, transfer, 0, transfer->source_count);
}

const char *xb_tb_route(const struct xb_transfer *transfer, const char *arrow, const char *after,
                        struct xb_arena *arena)
{
    struct xb_text text = {0};

    if (transfer->op == XB_OP_PINGPONG) {
        print_pingpong(&text, transfer, arrow);
    } else {
        print_endpoints(&text, transfer, 0, transfer->source_count);
        xb_text_printf(&text, "%s", arrow);
        print_executor(&text, transfer, transfer->ranks.executor, transfer->executor);
        xb_text_printf(&text, "%s%s", after, arrow);
        print_endpoints(&text, transfer, transfer->source_count, transfer->destination_count);
    }
    return xb_keep_text(&text, "", arena);
}

void xb_tb_transfer_list(const struct xb_tb *tb, const struct xb_test_result *test)
{
    for (size_t t = 0; t < test->transfer_count; t++)
        xb_sink_line(tb->sink, "Transfer %5zu: (%s)", t,
                     xb_tb_route(&test->transfers[t].transfer, "->", "", &tb->sink->arena));
}

void xb_tb_rank_heading(const struct xb_tb *tb, int rank)
{
    xb_sink_line(tb->sink, "[xferbench] Rank %d (%s)", rank, xb_host_of(tb->result->machine, rank));
}
