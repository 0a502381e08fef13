#include "report/common/words.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/views/numbering.h"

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

#define FIRST_NAMED 3

/* Returns 0 if memory ran out. */
static size_t count_hosts(const struct xb_machine *machine)
{
    const size_t ranks = (size_t)machine->rank_count;
    struct xb_key *hosts = calloc(ranks, sizeof *hosts);
    size_t count = 0;

    for (size_t r = 0; hosts && r < ranks; r++)
        hosts[r].text = machine->ranks[r].host;
    if (hosts && !xb_number_keys(hosts, ranks, &count))
        count = 0;
    free(hosts);
    return count;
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

void xb_print_ranks(struct xb_text *text, const struct xb_machine *machine)
{
    const size_t hosts = count_hosts(machine);

    text->failed |= hosts == 0;
    xb_text_printf(text, "%d on %zu host%s", machine->rank_count, hosts, xb_plural(hosts));
    for (int first = 0, spans = 0; first < machine->rank_count; spans++) {
        const int last = xb_last_rank_alike(machine, first, false);

        if (spans < FIRST_NAMED || last + 1 == machine->rank_count)
            xb_text_printf(text, "%s%s on %s", spans > 0 ? ", " : ": ",
                           xb_rank_span_name(first, last).text, machine->ranks[first].host);
        else if (spans == FIRST_NAMED)
            xb_text_printf(text, ", ...");
        first = last + 1;
    }
}

void xb_print_gpus_of_nic(struct xb_text *text, const struct xb_machine *machine, int nic)
{
    for (int g = 0, count = 0; g < machine->gpus.count; g++)
        if (machine->gpu_nic[g] == nic)
            xb_text_printf(text, "%s%d", count++ > 0 ? "," : "", g);
}
