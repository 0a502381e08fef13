/* Which variables a preset reads in the plan's dialect, and what their values stand for. */
#include <stdlib.h>
#include <string.h>

#include "plan/compat/compat.h"
#include "plan/presets/parameters.h"

/* Each list of these ends with a zeroed item. */
struct preset_variable {
    const char *preset, *variable;
};

/*
 * A parameter's first variable is the one that TransferBench's preset reads. These further ones are
 * names that the same preset has had. All the others are the names that other presets use.
 */
static const struct preset_variable old_names[] = {
    {"a2asweep", "NUM_CUS"},           {"nicp2p", "NUM_NIC_SE"},
    {"schmoo", "USE_FINE_GRAIN"},      {"poda2a", "FORCE_SINGLE_POD"},
    {"podp2p", "FORCE_SINGLE_POD"},    {"rings", "FORCE_SINGLE_POD"},
    {"smoketest", "FORCE_SINGLE_POD"}, {0},
};

/* The variables of parameters that our preset has, and that TransferBench's lacks. */
static const struct preset_variable borrowed[] = {
    {"a2a_n", "A2A_LOCAL"},       {"a2a_n", "USE_CPU_MEM"},     {"a2a_n", "USE_RDMA_READ"},
    {"a2a_n", "USE_REMOTE_READ"}, {"p2p_latency", "A2A_LOCAL"}, {"one2all_latency", "A2A_LOCAL"},
    {"podp2p", "USE_FINE_GRAIN"}, {"rings", "USE_FINE_GRAIN"},  {0},
};

/* The lists for which TransferBench takes no items to mean the default. */
static const struct preset_variable may_be_empty[] = {
    {"bmasweep", "GFX_SUB_EXECS"},
    {"hbm", "GPU_INDICES"},
    {"hbm", "NUM_SUB_EXECS"},
    {"smoketest", "TEST_LIST"},
    {0},
};

/* TransferBench tries every grid up to 65535 blocks, which is more tests than a plan can hold. */
#define EVERY_GRID "1,2,4,8,16,32,64,128,256,512,1024,2048,4096,8192,16384,32768,65535"

static bool is(const struct xb_plan *plan, const char *variable, struct preset_variable wanted)
{
    return strcmp(plan->preset, wanted.preset) == 0 && strcmp(variable, wanted.variable) == 0;
}

static bool is_among(const struct xb_plan *plan, const char *variable,
                     const struct preset_variable *list)
{
    while (list->preset && !is(plan, variable, *list))
        list++;
    return list->preset;
}

/* Whether a variable that is set may act. If not, a note says why. */
static bool acts(struct xb_plan *plan, const struct xb_parameter *parameter, const char *variable)
{
    const char *own = parameter->variables[0];
    const bool is_further = strcmp(variable, own) != 0;

    if (is_among(plan, variable, borrowed))
        xb_note(&plan->notes, "%s has no effect: it belongs to a preset that is not being run",
                variable);
    else if (is_further && !is_among(plan, variable, old_names))
        xb_note(&plan->notes, "%s has no effect: %s reads %s", variable, plan->preset, own);
    else if (is_further && xb_settings_claim_variable(plan->settings, own))
        xb_note(&plan->notes, "%s has no effect: %s overrides it", variable, own);
    else
        return true;
    return false;
}

/* Leaves out empty items, as TransferBench does. NULL stands for the default. */
static const char *read_list(struct xb_plan *plan, const char *variable, const char *text)
{
    struct xb_text items = {0};

    for (const char *item = text; *(item += strspn(item, ", ")); item += strcspn(item, ","))
        xb_text_printf(&items, "%s%.*s", items.length > 0 ? "," : "", (int)strcspn(item, ","),
                       item);

    const char *list = xb_arena_take(&plan->arena, &items);

    if (!list || list[0])
        return list;
    if (is(plan, variable, (struct preset_variable){"empty", "GRIDSIZES"})) {
        xb_note(&plan->notes, "an empty GRIDSIZES is read as the powers of two and 65535, and not "
                              "as every count up to that");
        return EVERY_GRID;
    }
    return is_among(plan, variable, may_be_empty) ? NULL : text;
}

/* Sets *number, and returns whether the text is that number and no more. */
static bool is_count(const char *text, long long *number)
{
    char *end;

    *number = strtoll(text, &end, 10);
    return end != text && *end == '\0' && *number >= 0;
}

const char *xb_parameter_variable(struct xb_plan *plan, const struct xb_parameter *parameter,
                                  const char *variable)
{
    const char *text = xb_settings_claim_variable(plan->settings, variable);
    long long number;

    if (!text || !plan->preset)
        return text;
    /* It is a switch, though it sets the parameter that also numbers the other kinds of memory. */
    if (is(plan, variable, (struct preset_variable){"schmoo", "USE_FINE_GRAIN"}) &&
        is_count(text, &number) && number > 1)
        text = "1";
    if (!xb_dialect_of(plan->settings)->notes_preset_variables)
        return text;
    if (!acts(plan, parameter, variable))
        return NULL;
    /* TransferBench has one round in an iteration, and this counts only the timed readings. */
    if (is(plan, variable, (struct preset_variable){"wallclock", "NUM_TIMESTAMPS"}) &&
        strcmp(parameter->row.key, "readings") == 0)
        return NULL;
    return parameter->kind->is_list ? read_list(plan, variable, text) : text;
}
