/* What differs between two runs besides their figures. */
#include <string.h>

#include "analysis/compare/compare.h"
#include "analysis/ranks.h"
#include "base/array.h"
#include "settings/table.h"

#define HARDWARE "hardware"
#define TEST_SETTING "test_setting"

static void differ(struct xb_comparison *comparison, const char *area, const char *key,
                   const char *before, const char *after)
{
    struct xb_arena *arena = &comparison->arena;

    if (strcmp(before, after) == 0)
        return;
    if (!XB_RESERVE(comparison->differences, comparison->difference_capacity,
                    comparison->difference_count + 1)) {
        arena->failed = true;
        return;
    }
    comparison->differences[comparison->difference_count++] = (struct xb_difference){
        area,
        xb_arena_string(arena, key),
        {xb_arena_string(arena, before), xb_arena_string(arena, after)},
    };
}

struct records {
    const struct xb_setting_record *items;
    size_t count;
};

static void differ_in_records(struct xb_comparison *comparison, bool of_settings,
                              struct records before, struct records after)
{
    for (size_t r = 0; r < before.count + after.count; r++) {
        const char *key =
            r < before.count ? before.items[r].key : after.items[r - before.count].key;
        const struct xb_setting_row *row = of_settings ? xb_setting_find(key) : NULL;
        const char *initial = row ? row->initial : "";

        if (r < before.count || !xb_recorded_value(before.items, before.count, key, NULL))
            differ(comparison, of_settings ? "setting" : "parameter", key,
                   xb_recorded_value(before.items, before.count, key, initial),
                   xb_recorded_value(after.items, after.count, key, initial));
    }
}

/* Many tests may differ in the same way, which is listed once. */
static void differ_once(struct xb_comparison *comparison, const char *area, const char *key,
                        const char *before, const char *after)
{
    if (comparison->arena.failed || strcmp(before, after) == 0)
        return;
    for (size_t d = 0; d < comparison->difference_count; d++) {
        const struct xb_difference *listed = &comparison->differences[d];

        if (strcmp(listed->area, area) == 0 && strcmp(listed->key, key) == 0 &&
            strcmp(listed->values[XB_OLD], before) == 0 &&
            strcmp(listed->values[XB_NEW], after) == 0)
            return;
    }
    differ(comparison, area, key, before, after);
}

static void differ_in_storage(struct xb_comparison *comparison,
                              const struct xb_transfer_result *before,
                              const struct xb_transfer_result *after)
{
    const struct xb_storage_result *old = before->storage;
    const struct xb_storage_result *new = after->storage;
    const struct xb_name path = xb_memory_name(xb_io_storage(&after->transfer));
    struct xb_text route = {0};
    char key[128];

    xb_print_route(&route, &after->transfer);

    const struct {
        const char *subject, *key, *old, *new;
    } facts[] = {
        {path.text, "path", old->storage.path, new->storage.path},
        {path.text, "medium", xb_medium_names[old->storage.medium],
         xb_medium_names[new->storage.medium]},
        {path.text, "file_system", old->storage.file_system, new->storage.file_system},
        {path.text, "device", old->storage.device, new->storage.device},
        {xb_text_string(&route), "engine", xb_engine_of(old), xb_engine_of(new)},
        {xb_text_string(&route), "data_path", xb_data_path_names[old->path],
         xb_data_path_names[new->path]},
    };

    for (size_t f = 0; f < XB_COUNT(facts); f++)
        differ_once(comparison, "storage",
                    xb_format(key, sizeof key, "%s %s", facts[f].subject, facts[f].key),
                    facts[f].old, facts[f].new);
    comparison->arena.failed |= route.failed;
    xb_text_free(&route);
}

const char *xb_why_incomparable(const struct xb_match *match, struct xb_arena *arena)
{
    for (int s = 0; s < XB_SIDES; s++)
        if (xb_read_blank_blocks(match->tests[s]))
            return xb_arena_printf(arena, "the %s run read blank blocks",
                                   s == XB_OLD ? "old" : "new");
    for (size_t t = 0; t < match->tests[XB_OLD]->transfer_count; t++) {
        const struct xb_transfer_result *before = &match->tests[XB_OLD]->transfers[t];
        const size_t partner = match->partners[XB_OLD][t];
        const struct xb_storage_result *old = before->storage;
        const struct xb_storage_result *new =
            partner == XB_UNPAIRED ? NULL : match->tests[XB_NEW]->transfers[partner].storage;

        if (old && new && old->storage.medium != new->storage.medium)
            return xb_arena_printf(arena, "the medium of %s was %s, and is now %s",
                                   xb_memory_name(xb_io_storage(&before->transfer)).text,
                                   xb_medium_names[old->storage.medium],
                                   xb_medium_names[new->storage.medium]);
    }
    return NULL;
}

void xb_list_test_differences(const struct xb_match *match, struct xb_comparison *comparison)
{
    const struct xb_test_result *old = match->tests[XB_OLD];
    const struct xb_test_result *new = match->tests[XB_NEW];

    for (int s = 0; s < XB_SIDES; s++) {
        for (size_t r = 0; r < match->tests[s]->setting_count && !comparison->arena.failed; r++) {
            const char *key = match->tests[s]->settings[r].key;
            const char *before = xb_recorded_value(old->settings, old->setting_count, key, "");
            const char *after = xb_recorded_value(new->settings, new->setting_count, key, "");

            differ_once(comparison, TEST_SETTING, key, before, after);
        }
    }
    for (size_t t = 0; t < old->transfer_count; t++) {
        const size_t partner = match->partners[XB_OLD][t];

        if (partner != XB_UNPAIRED && old->transfers[t].storage && new->transfers[partner].storage)
            differ_in_storage(comparison, &old->transfers[t], &new->transfers[partner]);
    }
}

/* Text that may not have been read is compared only if both runs have it. */
enum form { CHARS, CHARS_IF_KNOWN, INTEGER, BYTES };
enum { FACT_BYTES = 256 };

struct fact {
    const char *key;
    enum form form;
    size_t offset;
};

static const struct fact machine_facts[] = {
    {"host", CHARS, offsetof(struct xb_machine, host)},
    {"cpu_model", CHARS, offsetof(struct xb_machine, cpu_model)},
    {"os", CHARS, offsetof(struct xb_machine, kernel)},
    {"server_model", CHARS_IF_KNOWN, offsetof(struct xb_machine, server.model)},
    {"server_serial", CHARS_IF_KNOWN, offsetof(struct xb_machine, server.serial)},
    {"bios", CHARS_IF_KNOWN, offsetof(struct xb_machine, server.bios)},
    {"nodes", INTEGER, offsetof(struct xb_machine, node_count)},
    {"backend", CHARS, offsetof(struct xb_machine, gpus.backend)},
    {"runtime", CHARS, offsetof(struct xb_machine, gpus.runtime)},
    {"driver", CHARS, offsetof(struct xb_machine, gpus.driver)},
    {"gpus", INTEGER, offsetof(struct xb_machine, gpus.count)},
    {"lost_gpus", INTEGER, offsetof(struct xb_machine, missing_gpu_count)},
    {"nics", INTEGER, offsetof(struct xb_machine, nic_count)},
    {"ranks", INTEGER, offsetof(struct xb_machine, rank_count)},
    {0},
};

static const struct fact rank_facts[] = {
    {"host", CHARS, offsetof(struct xb_rank, host)},
    {"hardware", CHARS, offsetof(struct xb_rank, hardware)},
    {"nics", INTEGER, offsetof(struct xb_rank, nic_count)},
    {0},
};

static const struct fact node_facts[] = {
    {"cores", INTEGER, offsetof(struct xb_node, core_count)},
    {"cpus", INTEGER, offsetof(struct xb_node, cpu_count)},
    {"memory", BYTES, offsetof(struct xb_node, memory_bytes)},
    {0},
};

static const struct fact gpu_facts[] = {
    {"name", CHARS, offsetof(struct xb_gpu, name)},
    {"pci_address", CHARS, offsetof(struct xb_gpu, pci_address)},
    {"uuid", CHARS_IF_KNOWN, offsetof(struct xb_gpu, identity.uuid)},
    {"vbios", CHARS_IF_KNOWN, offsetof(struct xb_gpu, identity.vbios)},
    {"compute_units", INTEGER, offsetof(struct xb_gpu, compute_units)},
    {"memory", BYTES, offsetof(struct xb_gpu, memory_bytes)},
    {"memory_clock_khz", INTEGER, offsetof(struct xb_gpu, memory_clock_khz)},
    {"memory_bus_bits", INTEGER, offsetof(struct xb_gpu, memory_bus_bits)},
    {"pcie_generation", INTEGER, offsetof(struct xb_gpu, pcie_generation)},
    {"pcie_lanes", INTEGER, offsetof(struct xb_gpu, pcie_lanes)},
    {"upstream_generation", INTEGER, offsetof(struct xb_gpu, upstream.generation)},
    {"upstream_lanes", INTEGER, offsetof(struct xb_gpu, upstream.lanes)},
    {0},
};

static const char *format_fact(const struct fact *fact, const void *holder, char text[FACT_BYTES])
{
    const void *value = (const char *)holder + fact->offset;

    if (fact->form == INTEGER)
        return xb_format(text, FACT_BYTES, "%d", *(const int *)value);
    return xb_format(text, FACT_BYTES, "%s",
                     fact->form == BYTES ? xb_size_words(*(const uint64_t *)value).text
                                         : (const char *)value);
}

static void differ_in_facts(struct xb_comparison *comparison, const char *prefix,
                            const struct fact *facts, const void *before, const void *after)
{
    char key[64];
    char texts[XB_SIDES][FACT_BYTES];

    for (const struct fact *fact = facts; fact->key; fact++) {
        const char *old = format_fact(fact, before, texts[XB_OLD]);
        const char *new = format_fact(fact, after, texts[XB_NEW]);

        if (fact->form != CHARS_IF_KNOWN || (old[0] && new[0]))
            differ(comparison, HARDWARE, xb_format(key, sizeof key, "%s%s", prefix, fact->key), old,
                   new);
    }
}

static const char *format_link(const struct xb_link *link, char text[FACT_BYTES])
{
    char count[16] = "";

    if (link->count > 0)
        xb_format(count, sizeof count, " x%d", link->count);
    return xb_format(text, FACT_BYTES, "%s%s%s", xb_link_kind_name(link->kind), count,
                     link->peer_access ? "" : ", no peer access");
}

static void differ_in_machines(struct xb_comparison *comparison, const struct xb_machine *before,
                               const struct xb_machine *after)
{
    const int gpus = XB_LESSER(before->gpus.count, after->gpus.count);
    char prefix[48];
    char texts[XB_SIDES][FACT_BYTES];

    differ_in_facts(comparison, "", machine_facts, before, after);
    for (int r = 1; r < XB_LESSER(before->rank_count, after->rank_count); r++)
        differ_in_facts(comparison, xb_format(prefix, sizeof prefix, "rank %d ", r), rank_facts,
                        &before->ranks[r], &after->ranks[r]);
    for (int n = 0; n < XB_LESSER(before->node_count, after->node_count); n++)
        differ_in_facts(comparison, xb_format(prefix, sizeof prefix, "node %d ", n), node_facts,
                        &before->nodes[n], &after->nodes[n]);
    for (int g = 0; g < gpus; g++)
        differ_in_facts(comparison, xb_format(prefix, sizeof prefix, "GPU %d ", g), gpu_facts,
                        &before->gpus.gpus[g], &after->gpus.gpus[g]);
    for (int from = 0; from < gpus; from++)
        for (int to = 0; to < gpus; to++)
            if (from != to)
                differ(comparison, HARDWARE,
                       xb_format(prefix, sizeof prefix, "link from GPU %d to %d", from, to),
                       format_link(&before->gpus.links[from][to], texts[XB_OLD]),
                       format_link(&after->gpus.links[from][to], texts[XB_NEW]));
}

void xb_list_differences(const struct xb_result *const results[XB_SIDES],
                         struct xb_comparison *comparison)
{
    const struct xb_result *before = results[XB_OLD];
    const struct xb_result *after = results[XB_NEW];

    differ(comparison, "tool", "version", before->version, after->version);
    differ(comparison, "tool", "preset", before->preset ? before->preset : "",
           after->preset ? after->preset : "");
    differ_in_records(comparison, false,
                      (struct records){before->parameters, before->parameter_count},
                      (struct records){after->parameters, after->parameter_count});
    differ_in_records(comparison, true, (struct records){before->settings, before->setting_count},
                      (struct records){after->settings, after->setting_count});
    if (before->machine && after->machine)
        differ_in_machines(comparison, before->machine, after->machine);
}

/* A result describes the GPUs of rank 0 only. */
static bool uses_gpu(const struct xb_transfer *transfer, int gpu)
{
    for (uint32_t endpoint = 0; endpoint < xb_transfer_endpoint_count(transfer); endpoint++) {
        const struct xb_memory memory = xb_transfer_endpoint(transfer, endpoint);

        if (xb_rank_of_endpoint(transfer, endpoint) == 0 && xb_memory_on_gpu(memory.kind) &&
            memory.index == gpu)
            return true;
    }
    return transfer->ranks.executor == 0 && transfer->executor.index == gpu &&
           xb_executor_on(transfer->executor.kind, XB_DEVICE_GPU);
}

static bool ran_on_gpu(const struct xb_result *result, int gpu)
{
    for (size_t t = 0; t < result->test_count; t++) {
        const struct xb_test_result *test = &result->tests[t];

        for (size_t r = 0; test->outcome != XB_OUTCOME_SKIPPED && r < test->transfer_count; r++)
            if (uses_gpu(&test->transfers[r].transfer, gpu))
                return true;
    }
    return false;
}

static const char *missing_gpu(const struct xb_result *before, const struct xb_machine *after,
                               int gpu, struct xb_arena *arena)
{
    const char *address = before->machine->gpus.gpus[gpu].pci_address;

    for (int l = 0; l < after->missing_gpu_count; l++)
        if (strcmp(after->missing_gpus[l].pci_address, address) == 0 && ran_on_gpu(before, gpu))
            return xb_arena_printf(arena, "GPU %d (%s): %s", gpu, address,
                                   after->missing_gpus[l].reason);
    return NULL;
}

/* A healthcheck keeps the tests of rank 0, but only a count of paths for each other rank. */
static const char *missing_rank(const struct xb_result *before, const struct xb_result *after,
                                size_t rank, struct xb_arena *arena)
{
    const size_t had = before->health->members[rank].paths;
    const bool took_part = after->health && rank < after->health->member_count;
    const size_t has = took_part ? after->health->members[rank].paths : 0;

    if (has >= had)
        return NULL;
    if (!took_part)
        return xb_arena_printf(arena, "rank %zu", rank);
    return xb_arena_printf(arena, "%zu of the %zu paths of rank %zu (%s)", had - has, had, rank,
                           xb_host_of(after->machine, (int)rank));
}

const char *const *xb_missing_devices(const struct xb_result *const results[XB_SIDES],
                                      struct xb_arena *arena, size_t *count)
{
    const struct xb_result *before = results[XB_OLD];
    const struct xb_result *after = results[XB_NEW];
    const int gpus = before->machine && after->machine ? before->machine->gpus.count : 0;
    const size_t ranks = before->health ? before->health->member_count : 0;
    const char **names = (const char **)xb_arena_alloc(arena, (size_t)gpus + ranks, sizeof *names);

    *count = 0;
    for (int g = 0; names && g < gpus; g++) {
        names[*count] = missing_gpu(before, after->machine, g, arena);
        *count += names[*count] != NULL;
    }
    for (size_t r = 1; names && r < ranks; r++) {
        names[*count] = missing_rank(before, after, r, arena);
        *count += names[*count] != NULL;
    }
    return names;
}
