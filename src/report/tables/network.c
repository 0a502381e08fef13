#include "report/tables/network.h"

#include "analysis/network/findings.h"

static void put_rate(struct xb_table *table, double gb_per_s)
{
    xb_table_cell(table, "%s", isnan(gb_per_s) ? "-" : xb_rate_words(gb_per_s).text);
}

static double slowest_of(const struct xb_network_standing *standing,
                         const struct xb_rail_standing *rail, enum xb_aspect sending)
{
    double least = NAN;

    for (size_t p = 0; p < rail->count; p++) {
        const double *best = standing->ports[rail->ports[p]].best;

        least = fmin(least, fmin(best[sending], best[xb_partner_aspect(sending)]));
    }
    return least;
}

static void put_rail(struct xb_table *table, const struct xb_network_standing *standing,
                     const struct xb_rail_standing *rail)
{
    const char *nic = standing->network->ports[rail->ports[0]].nic;
    const double round_trip_ns = 1000 / rail->reference[XB_ROUND_TRIPS];

    xb_table_row(table);
    xb_table_cell(table, "%s", nic ? nic : "MPI");
    xb_table_cell(table, "%zu", rail->count);
    put_rate(table, rail->port_gb_per_s > 0 ? rail->port_gb_per_s : NAN);
    for (enum xb_aspect aspect = XB_SENDING; aspect <= XB_GPU_SENDING; aspect += XB_GPU_SENDING) {
        put_rate(table, rail->reference[aspect]);
        put_rate(table, slowest_of(standing, rail, aspect));
    }
    xb_table_cell(table, "%s", isfinite(round_trip_ns) ? xb_time_words(round_trip_ns).text : "-");
    xb_table_cell(table, "%s", isnan(rail->loaded) ? "-" : xb_percent_words(rail->loaded).text);
}

struct xb_table xb_rail_table(const struct xb_result *result, size_t most)
{
    static const struct xb_column columns[] = {
        {"Rail", XB_LEFT, 0},       {"Hosts", XB_RIGHT, 0},      {"Port", XB_RIGHT, 0},
        {"From host", XB_RIGHT, 0}, {"Slowest", XB_RIGHT, 0},    {"From GPU", XB_RIGHT, 0},
        {"Slowest", XB_RIGHT, 0},   {"Round trip", XB_RIGHT, 0}, {"Under load", XB_RIGHT, 0}};
    struct xb_table table =
        xb_table_start("What a good link reaches, in GB/s", columns, XB_COUNT(columns));
    const struct xb_network_standing standing =
        xb_network_standing_of(xb_network_of(result), &table.arena);

    for (size_t r = 0; r < XB_LESSER(standing.rail_count, most); r++)
        if (standing.rails[r].rounds[XB_MEETING_SURVEY] > 0)
            put_rail(&table, &standing, &standing.rails[r]);
    if (standing.rail_count > most)
        table.legend = xb_arena_printf(&table.arena, "  and %zu more, which --show-details has\n",
                                       standing.rail_count - most);
    return table;
}

static void print_transport(struct xb_text *line, const struct xb_result *result)
{
    const struct xb_network *network = xb_network_of(result);
    bool by_gpu = false;

    for (size_t m = 0; m < network->meeting_count; m++)
        by_gpu |= !isnan(network->meetings[m].gpu_gb_per_s[0]);
    xb_text_printf(line, "Measured by %s from host %smemory", network->by_rdma ? "RDMA" : "MPI",
                   by_gpu ? "and GPU " : "");
    if (network->no_rdma)
        xb_text_printf(line, ": %s", network->no_rdma);
    xb_text_printf(line, ".");
}

static void print_noise(struct xb_text *line, const struct xb_result *result)
{
    const struct xb_network *network = xb_network_of(result);
    struct xb_arena scratch = {0};
    const struct xb_network_standing standing = xb_network_standing_of(network, &scratch);
    double least = 1;

    for (size_t r = 0; r < standing.rail_count; r++)
        least = fmin(least, standing.rails[r].leniency);
    if (least < 1)
        xb_text_printf(line,
                       "The figures did not repeat well, as on busy hosts, so the thresholds are "
                       "up to %.0f%% lower.",
                       ceil(100 * (1 - least)));
    line->failed |= scratch.failed;
    xb_arena_free(&scratch);
}

static void print_unused(struct xb_text *line, const struct xb_result *result)
{
    const struct xb_network *network = xb_network_of(result);
    const struct xb_network_port *first = NULL;
    size_t count = 0;

    for (const struct xb_network_port *port = network->ports;
         network->by_rdma && port < network->ports + network->port_count; port++)
        if (port->state == XB_PORT_UNUSED && count++ == 0)
            first = port;
    if (first)
        xb_text_printf(line, "%zu NIC%s not measured: %s %s.", count, count > 1 ? "s were" : " was",
                       xb_or_empty(first->nic), xb_or_empty(first->unused));
}

static void print_counters(struct xb_text *line, const struct xb_result *result)
{
    const struct xb_network *network = xb_network_of(result);
    size_t nics = 0;
    size_t read = 0;
    size_t risen = 0;

    for (const struct xb_network_port *port = network->ports;
         port < network->ports + network->port_count; port++) {
        nics += port->nic && port->rail != XB_NO_RAIL;
        read += port->counters_read > 0;
        risen += port->rise_count > 0;
    }
    if (read == 0)
        xb_text_printf(line, "No port's error counters could be read.");
    else
        xb_text_printf(line, "Error counters were read on %zu of %zu ports, and rose on %zu.", read,
                       XB_GREATER(nics, read), risen);
}

static void print_all_reduce(struct xb_text *line, const struct xb_result *result)
{
    const struct xb_network *network = xb_network_of(result);
    const struct xb_network_all_reduce *run = &network->all_reduce;
    struct xb_arena scratch = {0};
    const struct xb_network_standing standing = xb_network_standing_of(network, &scratch);
    const double fraction =
        scratch.failed ? NAN : xb_all_reduce_fraction(&standing, result->machine);

    if (run->not_run || run->error)
        xb_text_printf(line, "All-reduce %s: %s.", run->error ? "failed" : "was not run",
                       run->error ? run->error : run->not_run);
    else
        xb_text_printf(line, "All-reduce of %s over %d GPUs: %s GB/s of bus bandwidth, %s%s.",
                       xb_size_words(run->bytes).text, run->gpus,
                       xb_rate_words(run->bus_gb_per_s).text,
                       isnan(fraction) ? "not judged" : xb_percent_words(fraction).text,
                       isnan(fraction) ? "" : " of a host's links");
    line->failed |= scratch.failed;
    xb_arena_free(&scratch);
}

struct xb_network_lines xb_network_lines_of(const struct xb_result *result, struct xb_arena *arena)
{
    static void (*const printers[])(struct xb_text *, const struct xb_result *) = {
        print_transport, print_noise, print_unused, print_counters, print_all_reduce};
    const struct xb_network *network = xb_network_of(result);
    struct xb_network_lines lines = {0};

    for (size_t p = 0; p < XB_COUNT(printers) && network->meeting_count > 0; p++) {
        struct xb_text line = {0};

        printers[p](&line, result);
        lines.items[lines.count] = xb_keep_text(&line, "", arena);
        lines.count += lines.items[lines.count][0] != '\0';
    }
    return lines;
}
