#include "model.h"

#include <stdio.h>

#include "analysis/health/inputs.h"
#include "analysis/health/summary.h"
#include "base/array.h"
#include "base/random.h"

static void add_ranks(struct xb_machine *machine, int hosts, int gpus)
{
    struct xb_rank *ranks = xb_arena_alloc(&machine->arena, (size_t)hosts, sizeof *ranks);

    require(ranks);
    for (int r = 0; r < hosts; r++) {
        ranks[r].node_count = 1;
        ranks[r].gpu_count = gpus;
        xb_format(ranks[r].host, sizeof ranks[r].host, "node%04d", r);
        xb_format(ranks[r].hardware, sizeof ranks[r].hardware, "%d x Model GPU, Model CPU", gpus);
        for (int g = 0; g < gpus; g++)
            xb_format(ranks[r].gpus[g].pci_address, sizeof ranks[r].gpus[g].pci_address,
                      "0000:1%d:00.0", g);
    }
    machine->ranks = ranks;
    machine->rank_count = hosts;
}

struct model model_of(int hosts, int nics)
{
    const size_t count = (size_t)hosts * (size_t)nics;
    struct model model = {.nics_per_host = nics, .noise = 0.02, .seed = 1};
    struct xb_machine *machine = NULL;
    xb_error error;

    require(xb_machine_discover(&machine, &error) == XB_OK);
    add_ranks(machine, hosts, nics);
    require(xb_result_create(XB_RESULT_RUN, machine, NULL, &model.result, &error) == XB_OK);
    xb_machine_destroy(machine);

    struct xb_arena *arena = &model.result->arena;

    model.result->preset = "netcheck";
    model.result->health = xb_arena_alloc(arena, 1, sizeof *model.result->health);
    model.network = xb_arena_alloc(arena, 1, sizeof *model.network);
    model.nics = xb_arena_alloc(arena, count, sizeof *model.nics);
    require(model.result->health && model.network && model.nics);
    model.result->health->network = model.network;
    *model.network =
        (struct xb_network){.by_rdma = true,
                            .most_bytes = 256 << 20,
                            .seconds = 20,
                            .ports = xb_arena_alloc(arena, count, sizeof *model.network->ports),
                            .port_count = count,
                            .all_reduce = {.not_run = "there is no NCCL", .bus_gb_per_s = NAN}};
    require(model.network->ports);
    for (int p = 0; p < hosts * nics; p++) {
        model.network->ports[p] =
            (struct xb_network_port){.nic = xb_arena_printf(arena, "mlx5_%d", p % nics),
                                     .rank = p / nics,
                                     .host = p / nics,
                                     .gpu = p % nics,
                                     .gb_per_s = 50,
                                     .counters_read = XB_PORT_COUNTERS};
        model.nics[p] = (struct model_nic){GOOD, GOOD, GOOD, GOOD, .delay_us = 2};
    }
    return model;
}

struct model model_by_mpi(int hosts)
{
    struct model model = model_of(hosts, 1);

    model.network->by_rdma = false;
    for (int h = 0; h < hosts; h++)
        model.network->ports[h] = (struct xb_network_port){.rank = h, .host = h, .gpu = -1};
    return model;
}

struct model_nic *model_nic(struct model *model, int host, int nic)
{
    return &model->nics[host * model->nics_per_host + nic];
}

struct xb_network_port *model_port(struct model *model, int host, int nic)
{
    return &model->network->ports[host * model->nics_per_host + nic];
}

void model_slow(struct model *model, int host, int nic, double gb_per_s)
{
    model_nic(model, host, nic)->sends = model_nic(model, host, nic)->receives = gb_per_s;
}

static double uniform(struct model *model)
{
    return (double)(xb_random(&model->seed) >> 11) / (double)(UINT64_C(1) << 53);
}

static int host_of(const struct model *model, const struct xb_meeting *meeting, int side)
{
    return model->network->ports[meeting->ports[side]].host;
}

static bool crosses_trunk(const struct model *model, const struct xb_meeting *meeting)
{
    const int half = model->result->machine->rank_count / 2;

    return (host_of(model, meeting, 0) < half) != (host_of(model, meeting, 1) < half);
}

static void fill(struct model *model, struct xb_meeting *meeting, double *figure, double rate)
{
    if (*figure != XB_WANTED)
        return;
    *figure = rate * (1 - model->noise * uniform(model)) / (uniform(model) < model->stalls ? 3 : 1);
    xb_round_figure(figure);
    if (rate == 0 && !meeting->error)
        meeting->error = "transport retry counter exceeded";
}

static void answer(struct model *model, struct xb_meeting *meeting, size_t at_once, size_t crossing)
{
    const struct model_nic *nics[] = {&model->nics[meeting->ports[0]],
                                      &model->nics[meeting->ports[1]]};
    const int a = host_of(model, meeting, 0);
    const int b = host_of(model, meeting, 1);
    double way = XB_LESSER(a, b) == model->bad_way[0] && XB_GREATER(a, b) == model->bad_way[1]
                     ? GOOD / 4
                     : INFINITY;

    if (model->backplane > 0)
        way = fmin(way, model->backplane / (double)at_once);
    if (model->trunk > 0 && crosses_trunk(model, meeting))
        way = fmin(way, model->trunk / (double)crossing);
    if ((meeting->round >= model->busy[0] && meeting->round <= model->busy[1]) ||
        (meeting->kind == XB_MEETING_SURVEY && model->unlucky_host > 0 &&
         (a == model->unlucky_host || b == model->unlucky_host)))
        way = fmin(way, GOOD / 10);
    if (nics[0]->corrupts || nics[1]->corrupts) {
        meeting->error = "wrong data";
        meeting->has_wrong_data = true;
        way = 0;
    }
    for (int side = 0; side < 2; side++) {
        const double rate = fmin(way, fmin(nics[side]->sends, nics[!side]->receives));

        fill(model, meeting, &meeting->host_gb_per_s[side],
             fmin(rate, fmin(nics[0]->to_host, nics[1]->to_host)));
        fill(model, meeting, &meeting->gpu_gb_per_s[side],
             fmin(rate, fmin(nics[0]->to_gpu, nics[1]->to_gpu)));
    }
    if (meeting->round_trip_us == XB_WANTED)
        meeting->round_trip_us =
            meeting->host_gb_per_s[0] == 0 ? 0 : nics[0]->delay_us + nics[1]->delay_us;
}

/* Also checks that no port is used twice, nor any host unless the round is a load. */
static void run_round(struct model *model, struct xb_meeting *meetings, size_t count,
                      struct xb_arena *arena)
{
    bool *is_used = xb_arena_alloc(arena, model->network->port_count, sizeof *is_used);
    size_t crossing = 0;

    require(is_used);
    for (const struct xb_meeting *meeting = meetings; meeting < meetings + count; meeting++) {
        crossing += crosses_trunk(model, meeting);
        assert_int_not_equal(host_of(model, meeting, 0), host_of(model, meeting, 1));
        for (int side = 0; side < 2; side++) {
            const size_t user = meeting->kind == XB_MEETING_LOAD
                                    ? meeting->ports[side]
                                    : (size_t)host_of(model, meeting, side);

            assert_false(is_used[user]);
            is_used[user] = true;
        }
    }
    for (size_t m = 0; m < count; m++)
        answer(model, &meetings[m], count, crossing);
}

uint32_t model_run(struct model *model)
{
    struct xb_network *network = model->network;
    struct xb_arena arena = {0};
    size_t capacity = 0;

    xb_assign_rails(network, model->result->machine, &arena);
    for (size_t count = 1; count > 0;) {
        struct xb_meeting *meetings = NULL;

        count = xb_next_round(network, &arena, &meetings);
        if (model->last_round > 0 && xb_network_rounds(network) == model->last_round)
            count = 0;
        run_round(model, meetings, count, &arena);
        require(XB_RESERVE(network->meetings, capacity, network->meeting_count + count));
        for (size_t m = 0; m < count; m++)
            network->meetings[network->meeting_count++] = meetings[m];
        require(xb_network_rounds(network) < 200 && !arena.failed);
        xb_arena_free(&arena);
    }
    xb_judge_network(model->result);
    return xb_network_rounds(network);
}

void model_expect(const struct model *model, xb_health verdict, const char *findings)
{
    const struct xb_health_report *health = model->result->health;
    struct xb_arena arena = {0};
    const struct xb_fleet_summary summary = xb_fleet_summary_of(model->result, &arena);
    struct xb_text found = {0};
    size_t drained = 0;

    for (const struct xb_finding *finding = health->findings;
         finding < health->findings + health->finding_count; finding++) {
        xb_text_printf(&found, "%s", found.length > 0 ? "; " : "");
        if (finding->rank == XB_NO_MEMBER)
            xb_text_printf(&found, "network");
        else
            xb_text_printf(&found, "%d", finding->rank);
        xb_text_printf(&found, " %s %s", xb_health_names[finding->verdict], finding->cause);
        if (finding->rank == XB_NO_MEMBER || finding->verdict != XB_HEALTH_FAIL ||
            (finding > health->findings && finding[-1].rank == finding->rank))
            continue;
        require(drained < summary.drain_count);
        assert_string_equal(summary.drain[drained++], health->members[finding->rank].host);
    }
    if (findings)
        assert_string_equal(xb_text_string(&found), findings);
    assert_int_equal(summary.drain_count, drained);
    assert_string_equal(xb_health_names[health->verdict], xb_health_names[verdict]);
    xb_text_free(&found);
    xb_arena_free(&arena);
}

char *model_report(const struct xb_result *result, const char *format)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    xb_error error;

    require(stream);
    assert_int_equal(xb_report_write(result, format, 0, stream, &error), XB_OK);
    fclose(stream);
    require(text);
    return text;
}

void model_free(struct model *model)
{
    free(model->network->meetings);
    xb_result_destroy(model->result);
}
