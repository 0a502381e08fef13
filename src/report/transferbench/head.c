/* The banner, and the listing of settings under their variables. */
#include <string.h>

#include "report/transferbench/layouts.h"
#include "settings/table.h"

#define RELEASE "TransferBench v1.70.02"
#define BANNER_COLUMNS 109

static const struct {
    const char *preset, *heading;
} headings[] = {{"p2p", "P2P"},         {"a2a", "AllToAll"},       {"a2asweep", "AllToAll"},
                {"sweep", "Sweep"},     {"rsweep", "Sweep"},       {"schmoo", "Schmoo"},
                {"scaling", "Scaling"}, {"one2all", "One-To-All"}, {"nvme", "NVMe"}};

void xb_tb_provenance(const struct xb_tb *tb)
{
    const struct xb_machine *machine = tb->result->machine;

    if (xb_result_is_simulated(tb->result))
        xb_sink_line(tb->sink, "[xferbench] The GPUs are simulated: their figures say nothing of "
                               "hardware");
    if (tb->result->measured_by)
        xb_sink_line(tb->sink, "[xferbench] Measured by %s", tb->result->measured_by);
    if (!machine || !machine->gpus.mapped)
        return;
    xb_sink_print(tb->sink, "[xferbench] The GPUs are mapped to these physical ones:");
    for (int g = 0; g < machine->gpus.count; g++)
        xb_sink_print(tb->sink, " %d", machine->gpus.gpus[g].physical);
    xb_sink_put(tb->sink, "\n");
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
    put_cell(tb, 12, value[0] ? value : "0");
    xb_sink_print(tb->sink, "%s", tb->csv ? "," : " : ");
    put_cell(tb, 0, help);
    xb_sink_put(tb->sink, "\n");
}

/* TransferBench's variables are always listed, and xferbench's own only when given. */
static void write_setting(const struct xb_tb *tb, const struct xb_setting_row *row)
{
    const bool is_numbered =
        row->type == &xb_type_numbered_choice || row->type == &xb_type_signed_choice;
    const char *value =
        xb_recorded_value(tb->result->settings, tb->result->setting_count, row->key, NULL);
    char number[24];

    if (!value && xb_is_own_variable(row->variable))
        return;
    value = value ? value : row->initial;
    for (const struct xb_setting_word *word = row->words; is_numbered && word->name; word++) {
        if (strcmp(word->name, value) == 0 && strcmp(value, "auto") != 0) {
            value = xb_format(number, sizeof number, "%lld", (long long)word->value);
            break;
        }
    }
    xb_tb_variable(tb, row->variable, row->type->name, value, row->help);
}

/* The row whose variable comes next in alphabetical order; NULL after the last. */
static const struct xb_setting_row *row_after(const char *variable)
{
    const struct xb_setting_row *next = NULL;

    for (size_t r = 0; r < xb_setting_count; r++) {
        const struct xb_setting_row *row = &xb_setting_rows[r];

        if (strcmp(row->variable, variable) > 0 &&
            (!next || strcmp(row->variable, next->variable) < 0))
            next = row;
    }
    return next;
}

static void write_parameters(const struct xb_tb *tb)
{
    const char *heading = tb->result->preset;
    xb_preset *preset = NULL;
    const char *key;
    xb_error unknown;

    if (!heading || tb->result->parameter_count == 0 ||
        xb_preset_open(heading, &preset, &unknown) != XB_OK)
        return;
    for (size_t h = 0; h < XB_COUNT(headings); h++)
        if (strcmp(headings[h].preset, tb->result->preset) == 0)
            heading = headings[h].heading;
    if (!tb->csv)
        xb_sink_line(tb->sink, "[%s Related]", heading);

    const bool is_nvme = strcmp(tb->result->preset, "nvme") == 0;

    if (is_nvme)
        xb_tb_nvme_variables(tb);
    for (size_t p = 0; !is_nvme && (key = xb_preset_parameter(preset, p, XB_SETTING_KEY)); p++) {
        const char *variable = xb_preset_parameter(preset, p, XB_SETTING_VARIABLE);

        xb_tb_variable(
            tb, variable[0] ? variable : key, xb_preset_parameter(preset, p, XB_SETTING_TYPE),
            xb_tb_parameter(tb->result, key), xb_preset_parameter(preset, p, XB_SETTING_HELP));
    }
    xb_sink_put(tb->sink, "\n");
    xb_preset_close(preset);
}

void xb_tb_head(const struct xb_tb *tb)
{
    const struct xb_result *result = tb->result;

    if (!tb->csv) {
        xb_sink_line(tb->sink, RELEASE " (%s) [xferbench %s]",
                     xb_has_ranks(result->machine) ? "Multi-node via MPI" : "Single-node mode",
                     result->version);
        xb_tb_rule(tb, '=', BANNER_COLUMNS);
    }
    xb_tb_provenance(tb);
    if (result->display.hide_settings || !result->machine)
        return;
    if (tb->csv)
        xb_sink_line(tb->sink, "EnvVar,Value,Description,(" RELEASE ") [xferbench %s]",
                     result->version);
    else
        xb_sink_line(tb->sink, "[Common]%30s(Suppress by setting HIDE_ENV=1)", "");
    for (const struct xb_setting_row *row = row_after(""); row; row = row_after(row->variable))
        write_setting(tb, row);
    xb_sink_put(tb->sink, "\n");
    write_parameters(tb);
}
