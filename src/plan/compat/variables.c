/* Reading the settings' variables, and noting the variables that are set but cannot act. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/typed.h"
#include "model/vendors.h"
#include "plan/compat/compat.h"
#include "plan/presets/catalog.h"
#include "settings/guess.h"
#include "settings/provenance.h"

/* clang-format off */
#define NAMES(...) (const char *const[]){__VA_ARGS__, NULL}
/* clang-format on */

/* TransferBench's variables that neither a setting nor a preset reads. Each draws a note. */
static const struct {
    const char *why;
    const char *const *names;
} foreign[] = {
    {"ranks come from mpirun or srun",
     NAMES("TB_RANK", "TB_NUM_RANKS", "TB_MASTER_ADDR", "TB_MASTER_PORT", "TB_MASTER_IFACE",
           "TB_SEND_USLEEP")},
    {"only rank 0 ever writes", NAMES("TB_SINGLE_LOG")},
    {"a ping-pong has one flag on each side", NAMES("PNP_FLAG_BUFFER", "PNP_STRIDE")},
    {"XB_TIMEOUT ends a ping-pong that stalls", NAMES("PNP_SPIN_LIMIT")},
    {"storage I/O paths are always shown, and --output run.json saves every detail",
     NAMES("TB_VERBOSE")},
    {"USE_INTERACTIVE=1 pauses before each test", NAMES("TB_PAUSE")},
    {"NUMA nodes without cores are never hidden", NAMES("TB_SHOW_ALL_NUMA")},
    {"the sources' data is never printed", NAMES("TB_DUMP_LINES")},
    {"GFX_BLOCK_SIZE sets the threads of a block", NAMES("BLOCK_SIZE")},
    {"NUM_GROUPS or RING_SIZE divides the devices", NAMES("GROUP_SIZE")},
    {"nica2a divides its NICs by NUM_PLANES and NUM_GROUPS",
     NAMES("NIC_A2A_SCOPE", "NIC_A2A_NO_SAME_RANK", "NUM_NIC_PLANES")},
};

/* Variables that are deprecated, and are refused. */
static const struct {
    const char *variable;
    const char *instead;
} retired[] = {
    {"USE_HIP_CALL", "name the DMA executor in the transfer instead, as in (G0->D0->G1)"},
    {"GPU_KERNEL", "use GFX_KERNEL and GFX_UNROLL instead"},
};

static const char *const of_amd_runtime[] = {"GPU_MAX_HW_QUEUES", "HSA_ENABLE_SDMA"};

/* A row's value, which is held back until every variable has proved good. */
struct pending_value {
    const char *variable; /* NULL if none is set */
    struct xb_setting_value value;
};

struct reader {
    struct xb_arena *arena;
    struct xb_variable_note *notes;
    const struct xb_dialect_class *dialect;
    xb_error *error;
};

/* NULL if the variable is unset or blank. */
static const char *value_of(const char *variable)
{
    const char *text = getenv(variable);

    return text && xb_typed_length(xb_typed_of(text)) > 0 ? text : NULL;
}

static bool belongs_to_setting(const char *variable)
{
    for (size_t i = 0; i < xb_setting_count; i++)
        if (strcmp(variable, xb_setting_rows[i].variable) == 0)
            return true;
    return false;
}

/* ---- Variables that cannot act ---- */

static void note_no_effect(struct reader *reader, const char *variable, const char *why)
{
    if (value_of(variable))
        xb_variable_note_add(&reader->notes, reader->arena, variable,
                             xb_arena_printf(reader->arena, "%s has no effect: %s", variable, why));
}

/* The preset that is run withdraws the notes on its own variables when it claims them. */
static xb_status note_preset_variables(struct reader *reader)
{
    xb_status status = XB_OK;

    for (size_t s = 0; status == XB_OK && xb_preset_name(s); s++) {
        struct xb_arena arena = {0};
        struct xb_declarations declared;
        const struct xb_yaml *root;

        status = xb_preset_load(xb_preset_name(s), &arena, &root, &declared, reader->error);
        for (size_t p = 0; status == XB_OK && p < declared.count; p++)
            for (const char *const *name = declared.parameters[p].variables; *name; name++)
                if (!belongs_to_setting(*name))
                    note_no_effect(reader, *name, "it belongs to a preset that is not being run");
        xb_arena_free(&arena);
    }
    return status;
}

static void note_unknown(struct reader *reader, const char *variable)
{
    /* Without the prefix, XB_ITERATIONS leads to NUM_ITERATIONS by way of its key. */
    const struct xb_guess guess =
        xb_guess_setting(variable + strlen(XB_VARIABLE_PREFIX), XB_KEY_AS_VARIABLE);
    const char *text = xb_arena_printf(reader->arena, "the variable %s is not a setting%s%s",
                                       xb_typed_quote(xb_typed_of(variable)).text,
                                       guess.text[0] ? "; " : "", guess.text);

    xb_variable_note_add(&reader->notes, reader->arena, variable, text);
}

static void note_unknown_variables(struct reader *reader)
{
    for (char **entry = environ; entry && *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        char variable[128];

        if (!xb_is_own_variable(*entry) || !equals || xb_typed_length(xb_typed_of(equals + 1)) == 0)
            continue;
        xb_format(variable, sizeof variable, "%.*s", (int)(equals - *entry), *entry);
        if (!belongs_to_setting(variable))
            note_unknown(reader, variable);
    }
}

const char *xb_settings_claim_variable(struct xb_settings *settings, const char *variable)
{
    for (struct xb_variable_note *note = settings->provenance->variable_notes; note;
         note = note->next)
        note->is_withdrawn |= strcmp(note->variable, variable) == 0;
    return settings->provenance->reads_environment ? value_of(variable) : NULL;
}

bool xb_forces_one_pod(const struct xb_settings *settings)
{
    const char *value =
        settings->provenance->reads_environment ? value_of("TB_FORCE_SINGLE_POD") : NULL;
    bool is_on = false;

    return value && xb_parse_switch(value, &is_on) && is_on;
}

void xb_note_variables(const struct xb_settings *settings, const struct xb_gpu_set *gpus,
                       struct xb_notes *notes)
{
    const struct xb_settings_provenance *provenance = settings->provenance;

    for (const struct xb_variable_note *note = provenance->variable_notes; note; note = note->next)
        if (!note->is_withdrawn)
            xb_note(notes, "%s", note->text);
    if (!provenance->reads_environment || xb_vendor_has(gpus->backend, XB_VENDOR_HAS_HSA) ||
        (gpus->features & XB_FEATURE_HSA_DMA))
        return;
    for (size_t v = 0; v < XB_COUNT(of_amd_runtime); v++)
        if (value_of(of_amd_runtime[v]))
            xb_note(notes, "%s has no effect: only AMD's runtime reads it", of_amd_runtime[v]);
}

/* ---- Reading ---- */

struct xb_lenient xb_read_leniently(const struct xb_setting_row *row, const char *variable,
                                    const char *text)
{
    const struct xb_setting_type *type = row->type;
    const bool is_integer = type == &xb_type_switch || type == &xb_type_integer ||
                            type == &xb_type_size || type == &xb_type_numbered_choice ||
                            type == &xb_type_signed_choice;
    struct xb_lenient value = {""};
    char *end;
    long long number = strtoll(text, &end, 10);

    if (!is_integer || xb_is_own_variable(variable) || xb_typed_length(xb_typed_of(end)) == 0)
        return value;

    /* A last K, M or G multiplies it, as it does a size. */
    static const char units[] = "KMG";
    const char *unit = strchr(units, toupper((unsigned char)text[strlen(text) - 1]));

    if (unit && number >= INT32_MIN && number <= INT32_MAX)
        number *= 1LL << (10 * (unit - units + 1));
    xb_format(value.text, sizeof value.text, "%lld", number);
    return value;
}

/* If `only` is not NULL, any other value counts as unset. */
static xb_status read_variable(struct reader *reader, const struct xb_setting_row *row,
                               const char *variable, const char *only,
                               struct pending_value *pending)
{
    const char *text = variable ? value_of(variable) : NULL;

    if (!text || (only && !xb_typed_is(xb_typed_of(text), only)))
        return XB_OK;
    if (!xb_is_own_variable(variable) && reader->dialect->ignores_variables) {
        note_no_effect(reader, variable, "this dialect takes the setting only as a flag");
        return XB_OK;
    }
    pending->variable = variable;

    const xb_status status =
        xb_setting_read(row, variable, text, reader->arena, &pending->value, reader->error);
    const struct xb_lenient lenient = xb_read_leniently(row, variable, text);
    xb_error ignored;

    /* As in TransferBench. Any other value that might mean yes is ignored. */
    if (row->type == &xb_type_permission && strcmp(text, "1") != 0 &&
        (status == XB_ERROR_INPUT || (status == XB_OK && pending->value.data.flag))) {
        pending->variable = NULL;
        note_no_effect(reader, variable, "only 1 gives permission");
        return XB_OK;
    }
    if (status != XB_ERROR_INPUT || !reader->dialect->lenient_integers || !lenient.text[0] ||
        xb_setting_read(row, variable, lenient.text, reader->arena, &pending->value, &ignored) !=
            XB_OK)
        return status;
    /* The note has no variable, because it stays true if a preset reads the same one. */
    xb_variable_note_add(&reader->notes, reader->arena, "",
                         xb_arena_printf(reader->arena, XB_LENIENCY_NOTE, variable, lenient.text));
    return XB_OK;
}

static xb_status read_row(struct reader *reader, const struct xb_setting_row *row,
                          struct pending_value *pending)
{
    struct pending_value alias = {0};
    xb_error *error = reader->error;

    XB_TRY(read_variable(reader, row, row->variable, NULL, pending));
    XB_TRY(read_variable(reader, row, row->alias, row->alias_only, &alias));
    if (!pending->variable) {
        *pending = alias;
    } else if (alias.variable && strcmp(pending->value.text, alias.value.text) != 0) {
        return XB_FAIL_WITH_HINT(error, XB_ERROR_INPUT,
                                 "they are two names for one setting: unset one",
                                 "%s (%s) and %s (%s) disagree", pending->variable,
                                 pending->value.text, alias.variable, alias.value.text);
    }
    return XB_OK;
}

static xb_status read_all(struct reader *reader, xb_settings *settings,
                          struct pending_value *pending)
{
    const struct xb_setting_row *row = xb_setting_find("dialect");
    struct pending_value dialect = {0};

    /* The dialect is set at once: it decides how the others are read, and how errors are shown. */
    XB_TRY(read_row(reader, row, &dialect));
    if (dialect.variable)
        xb_settings_accept(settings, row, &dialect.value, XB_ORIGIN_ENVIRONMENT, dialect.variable);
    reader->dialect = xb_dialect_of(settings);
    for (size_t i = 0; i < XB_COUNT(retired) && !reader->dialect->ignores_variables; i++)
        if (value_of(retired[i].variable))
            return XB_FAIL(reader->error, XB_ERROR_INPUT, "%s is deprecated: unset it, and %s",
                           retired[i].variable, retired[i].instead);
    for (size_t i = 0; i < xb_setting_count; i++)
        XB_TRY(read_row(reader, &xb_setting_rows[i], &pending[i]));
    for (size_t f = 0; f < XB_COUNT(foreign); f++)
        for (const char *const *name = foreign[f].names; *name; name++)
            note_no_effect(reader, *name, foreign[f].why);
    if (reader->dialect->notes_preset_variables)
        XB_TRY(note_preset_variables(reader));
    note_unknown_variables(reader);
    return reader->arena->failed ? XB_OUT_OF_MEMORY(reader->error) : XB_OK;
}

xb_status xb_settings_read_environment(xb_settings *settings, xb_error *error)
{
    struct xb_settings_provenance *provenance = settings->provenance;
    struct reader reader = {
        .arena = &provenance->arena, .dialect = xb_dialect_of(settings), .error = error};
    struct pending_value *pending = calloc(xb_setting_count, sizeof *pending);

    if (!pending)
        return XB_OUT_OF_MEMORY(error);

    const xb_status status = read_all(&reader, settings, pending);

    if (status == XB_OK) {
        for (size_t i = 0; i < xb_setting_count; i++)
            if (pending[i].variable)
                xb_settings_accept(settings, &xb_setting_rows[i], &pending[i].value,
                                   XB_ORIGIN_ENVIRONMENT, pending[i].variable);
        provenance->variable_notes = reader.notes;
        provenance->reads_environment = true;
    }
    free(pending);
    return status;
}
