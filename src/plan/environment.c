/* Reading the settings' variables. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/typed.h"
#include "plan/compat/variables.h"
#include "settings/provenance.h"

#define OWN_PREFIX "XB_"
#define UNKNOWN "the variable %s is not a setting"

static const struct {
    const char *variable;
    const char *instead;
} retired[] = {
    {"USE_HIP_CALL", "name the DMA executor in the transfer instead, as in (G0->D0->G1)"},
    {"GPU_KERNEL", "use GFX_KERNEL and GFX_UNROLL instead"},
};

/* A row's value, held back until every variable has proved good. */
struct pending_value {
    const char *variable; /* NULL if none is set */
    struct xb_setting_value value;
};

struct reader {
    struct xb_arena *arena;
    struct xb_notes *notes;
    bool lenient_integers;
    xb_error *error;
};

static bool is_empty(const char *text)
{
    return !text || xb_typed_length(xb_typed_of(text)) == 0;
}

static xb_status refuse_retired(xb_error *error)
{
    for (size_t i = 0; i < XB_COUNT(retired); i++)
        if (!is_empty(getenv(retired[i].variable)))
            return XB_FAIL(error, XB_ERROR_INPUT, "%s is deprecated: unset it, and %s",
                           retired[i].variable, retired[i].instead);
    return XB_OK;
}

/* `only`, unless NULL, is the one value that does not count as unset. */
static xb_status read_variable(const struct reader *reader, const struct xb_setting_row *row,
                               const char *variable, const char *only,
                               struct pending_value *pending)
{
    const char *text = variable ? xb_variable(variable) : NULL;

    if (!text || (only && !xb_typed_is(xb_typed_of(text), only)))
        return XB_OK;
    pending->variable = variable;

    const xb_status status =
        xb_setting_read(row, variable, text, reader->arena, &pending->value, reader->error);
    const struct xb_lenient lenient = xb_read_leniently(row, variable, text);
    xb_error ignored;

    if (status != XB_ERROR_INPUT || !reader->lenient_integers || !lenient.text[0] ||
        xb_setting_read(row, variable, lenient.text, reader->arena, &pending->value, &ignored) !=
            XB_OK)
        return status;
    xb_note_leniency(reader->notes, variable, lenient);
    return XB_OK;
}

static xb_status read_row(const struct reader *reader, const struct xb_setting_row *row,
                          struct pending_value *pending)
{
    struct pending_value alias = {0};
    xb_error *error = reader->error;

    XB_TRY(read_variable(reader, row, row->variable, NULL, pending));
    XB_TRY(read_variable(reader, row, row->alias, row->alias_only, &alias));
    if (!pending->variable) {
        *pending = alias;
    } else if (alias.variable && strcmp(pending->value.text, alias.value.text) != 0) {
        xb_error_set(error, XB_ERROR_INPUT, "%s (%s) and %s (%s) disagree", pending->variable,
                     pending->value.text, alias.variable, alias.value.text);
        xb_error_hint(error, "they are two names for one setting: unset one");
        return XB_ERROR_INPUT;
    }
    return XB_OK;
}

static void note_if_unknown(const char *variable, struct xb_notes *notes)
{
    for (size_t i = 0; i < xb_setting_count; i++)
        if (strcmp(variable, xb_setting_rows[i].variable) == 0)
            return;

    /* Without the prefix, XB_ITERATIONS leads to NUM_ITERATIONS by way of its key. */
    const struct xb_setting_row *nearest = xb_setting_nearest(variable + strlen(OWN_PREFIX));
    const struct xb_typed_quotation quoted = xb_typed_quote(xb_typed_of(variable));

    if (nearest)
        xb_note(notes, UNKNOWN "; did you mean %s?", quoted.text, nearest->variable);
    else
        xb_note(notes, UNKNOWN, quoted.text);
}

static xb_status find_unknown(struct xb_notes *notes, xb_error *error)
{
    for (char **entry = environ; entry && *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        char variable[128];

        if (strncmp(*entry, OWN_PREFIX, strlen(OWN_PREFIX)) == 0 && equals && !is_empty(equals + 1))
            note_if_unknown(
                xb_format(variable, sizeof variable, "%.*s", (int)(equals - *entry), *entry),
                notes);
    }
    return notes->failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
}

static xb_status read_all(xb_settings *settings, struct pending_value *pending,
                          struct xb_notes *notes, xb_error *error)
{
    struct reader reader = {.arena = &settings->provenance->arena, .notes = notes, .error = error};
    const struct xb_setting_row *row = xb_setting_find("dialect");
    struct pending_value dialect = {0};

    /* It is taken at once, since it says how the others are read, and how their errors are told. */
    XB_TRY(read_row(&reader, row, &dialect));
    if (dialect.variable)
        xb_settings_accept(settings, row, &dialect.value, XB_ORIGIN_ENVIRONMENT, dialect.variable);
    reader.lenient_integers = xb_dialect_of(settings)->lenient_integers;
    XB_TRY(refuse_retired(error));
    for (size_t i = 0; i < xb_setting_count; i++)
        XB_TRY(read_row(&reader, &xb_setting_rows[i], &pending[i]));
    xb_note_foreign_variables(notes);
    if (xb_dialect_of(settings)->notes_preset_variables)
        XB_TRY(xb_note_preset_variables(notes, error));
    return find_unknown(notes, error);
}

xb_status xb_settings_read_environment(xb_settings *settings, xb_error *error)
{
    struct xb_settings_provenance *provenance = settings->provenance;
    struct pending_value *pending = calloc(xb_setting_count, sizeof *pending);
    struct xb_notes notes = {0};

    if (!pending)
        return XB_OUT_OF_MEMORY(error);

    const xb_status status = read_all(settings, pending, &notes, error);

    if (status == XB_OK) {
        for (size_t i = 0; i < xb_setting_count; i++)
            if (pending[i].variable)
                xb_settings_accept(settings, &xb_setting_rows[i], &pending[i].value,
                                   XB_ORIGIN_ENVIRONMENT, pending[i].variable);
        xb_notes_free(&provenance->variable_notes);
        provenance->variable_notes = notes;
        provenance->reads_environment = true;
    } else {
        xb_notes_free(&notes);
    }
    free(pending);
    return status;
}

const char *xb_settings_claim_variable(struct xb_settings *settings, const char *variable)
{
    struct xb_notes *notes = &settings->provenance->variable_notes;
    const char *text = settings->provenance->reads_environment ? getenv(variable) : NULL;
    char unknown[128];
    char idle[128];
    size_t kept = 0;

    xb_format(unknown, sizeof unknown, UNKNOWN, xb_typed_quote(xb_typed_of(variable)).text);
    xb_format(idle, sizeof idle, XB_IDLE_VARIABLE, variable);
    for (size_t n = 0; n < notes->count; n++) {
        if (strncmp(notes->items[n], unknown, strlen(unknown)) == 0 ||
            strncmp(notes->items[n], idle, strlen(idle)) == 0)
            free(notes->items[n]);
        else
            notes->items[kept++] = notes->items[n];
    }
    notes->count = kept;
    return is_empty(text) ? NULL : text;
}
