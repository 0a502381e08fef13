#include "report/common/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/views/numbering.h"

#define FIRST_NAMED 3

static struct xb_number_text figure_words(double value, int decimals, const char *unit)
{
    struct xb_number_text words = {"-"};

    if (isfinite(value))
        xb_format(words.text, sizeof words.text, "%.*f%s", decimals, value, unit);
    return words;
}

struct xb_number_text xb_rate_words(double gb_per_s)
{
    int decimals = 2;

    /* A slow rate keeps three digits, rather than reading as zero. */
    while (decimals < 6 && gb_per_s > 0 && gb_per_s * pow(10, decimals) < 99.5)
        decimals++;
    return figure_words(gb_per_s, decimals, "");
}

struct xb_number_text xb_whole_words(double figure)
{
    return figure_words(figure, 0, "");
}

struct xb_number_text xb_time_words(double ns)
{
    static const char *const units[] = {" ns", " us", " ms", " s"};
    double value = ns;
    size_t unit = 0;

    /* Each limit lies where rounding to four digits would carry into a fifth. */
    while (unit + 1 < XB_COUNT(units) && fabs(value) >= 999.95) {
        value /= 1000;
        unit++;
    }
    return figure_words(value,
                        fabs(value) < 9.9995   ? 3
                        : fabs(value) < 99.995 ? 2
                                               : 1,
                        units[unit]);
}

struct xb_number_text xb_percent_words(double fraction)
{
    return figure_words(fraction * 100, fraction < 0.9995 ? 1 : 0, "%");
}

struct xb_number_text xb_estimated_size_words(double bytes)
{
    static const char *const units[] = {" B", " KiB", " MiB", " GiB"};
    size_t unit = 0;

    for (; unit + 1 < XB_COUNT(units) && bytes >= 1024; unit++)
        bytes /= 1024;
    return figure_words(bytes, unit > 0 ? 1 : 0, units[unit]);
}

int xb_last_rank_alike(const struct xb_machine *machine, int first, bool by_hardware)
{
    const struct xb_rank *ranks = machine->ranks;
    int next = first + 1;

    while (next < machine->rank_count && strcmp(ranks[next].host, ranks[first].host) == 0 &&
           (!by_hardware || (strcmp(ranks[next].hardware, ranks[first].hardware) == 0 &&
                             ranks[next].node_count == ranks[first].node_count &&
                             ranks[next].nic_count == ranks[first].nic_count)))
        next++;
    return next - 1;
}

struct xb_name xb_rank_span_name(int first, int last)
{
    struct xb_name name;

    if (first == last)
        xb_format(name.text, sizeof name.text, "R%d", first);
    else
        xb_format(name.text, sizeof name.text, "R%d-%d", first, last);
    return name;
}

const char *xb_keep_text(struct xb_text *text, const char *if_empty, struct xb_arena *arena)
{
    const char *copy = xb_arena_take(arena, text);

    return copy && copy[0] ? copy : if_empty;
}

const char *xb_rank_words(const struct xb_machine *machine, struct xb_arena *arena)
{
    const size_t ranks = (size_t)machine->rank_count;
    struct xb_key *keys = xb_arena_alloc(arena, ranks, sizeof *keys);
    struct xb_text text = {0};
    size_t hosts = 0;

    for (size_t r = 0; keys && r < ranks; r++)
        keys[r].text = machine->ranks[r].host;
    arena->failed |= keys && !xb_number_keys(keys, ranks, &hosts);
    xb_text_printf(&text, "%zu on %zu host%s", ranks, hosts, xb_plural(hosts));
    for (int first = 0, spans = 0; first < machine->rank_count; spans++) {
        const int last = xb_last_rank_alike(machine, first, false);

        if (spans < FIRST_NAMED || last + 1 == machine->rank_count)
            xb_text_printf(&text, "%s%s on %s", spans > 0 ? ", " : ": ",
                           xb_rank_span_name(first, last).text, machine->ranks[first].host);
        else if (spans == FIRST_NAMED)
            xb_text_printf(&text, ", ...");
        first = last + 1;
    }
    return xb_keep_text(&text, "", arena);
}

const char *xb_route_words(const struct xb_transfer *transfer, bool with_op, struct xb_arena *arena)
{
    struct xb_text text = {0};

    xb_print_named_route(&text, transfer);
    if (with_op && transfer->op != XB_OP_STREAM)
        xb_text_printf(&text, " (%s)", xb_op_name(transfer->op));
    return xb_keep_text(&text, "", arena);
}

static void print_known(struct xb_text *text, const char *separator, const char *label,
                        const char *value)
{
    if (value[0])
        xb_text_printf(text, "%s%s%s", text->length > 0 ? separator : "", label, value);
}

const char *xb_server_words(const struct xb_server *server, struct xb_arena *arena)
{
    struct xb_text text = {0};

    print_known(&text, "", "", server->vendor);
    print_known(&text, " ", "", server->model);
    print_known(&text, ", ", "serial ", server->serial);
    print_known(&text, ", ", "BIOS ", server->bios);
    if (server->is_virtual.is_known)
        print_known(&text, ", ", "", server->is_virtual.value ? "virtual machine" : "bare metal");
    return xb_keep_text(&text, "", arena);
}

static int ascending(const void *left, const void *right)
{
    const int a = *(const int *)left;
    const int b = *(const int *)right;

    return (a > b) - (a < b);
}

void xb_sort_numbers(int *numbers, size_t count)
{
    qsort(numbers, count, sizeof *numbers, ascending);
}

size_t xb_print_ranges(struct xb_text *text, const int *sorted, size_t count, const char *joint,
                       size_t most_ranges)
{
    size_t first = 0;

    for (size_t ranges = 0, last = 0; first < count && ranges++ < most_ranges; first = ++last) {
        while (last + 1 < count && sorted[last + 1] == sorted[last] + 1)
            last++;
        xb_text_printf(text, "%s%d", first > 0 ? joint : "", sorted[first]);
        if (last > first)
            xb_text_printf(text, "-%d", sorted[last]);
    }
    return first;
}

const char *xb_range_words(int *numbers, size_t count, struct xb_arena *arena)
{
    struct xb_text text = {0};

    xb_sort_numbers(numbers, count);
    xb_print_ranges(&text, numbers, count, ",", SIZE_MAX);
    return xb_keep_text(&text, "", arena);
}

const char *xb_cpus_of_node(const struct xb_node *node, struct xb_arena *arena)
{
    const size_t count = (size_t)node->cpu_count;
    int *ids = xb_arena_alloc(arena, count, sizeof *ids);

    for (size_t c = 0; ids && c < count; c++)
        ids[c] = node->cpus[c].id;
    return ids ? xb_range_words(ids, count, arena) : "";
}

const char *xb_gpus_of_node(const struct xb_machine *machine, int node, struct xb_arena *arena)
{
    int nearest[XB_MAX_GPUS];
    size_t count = 0;

    for (int g = 0; g < machine->gpus.count; g++)
        if (machine->gpu_node[g] == node)
            nearest[count++] = g;
    return xb_range_words(nearest, count, arena);
}

const char *xb_gpus_of_nic(const struct xb_machine *machine, int nic, struct xb_arena *arena)
{
    struct xb_text text = {0};

    for (int g = 0; g < machine->gpus.count; g++)
        if (machine->gpu_nic[g] == nic)
            xb_text_printf(&text, "%s%d", text.length > 0 ? "," : "", g);
    return xb_keep_text(&text, "", arena);
}
