/* Makes a plan from a file of config lines, and passes a YAML file to its own reader. */
#include <string.h>
#include <strings.h>

#include "base/typed.h"
#include "base/utf8.h"
#include "input/decode.h"
#include "plan/builder.h"
#include "plan/lines/line.h"
#include "plan/yaml/reader.h"

/* Once a plan has this many notes, one more stands for all further skipped lines. */
enum { MOST_NOTES = 20 };

struct reader {
    struct xb_builder builder;
    const struct xb_dialect_class *dialect;
    struct xb_text echo; /* the "##" lines since the last test */
};

static const char *take_echo(struct reader *reader)
{
    struct xb_text valid = {0};

    if (reader->echo.length == 0)
        return NULL;
    xb_print_valid(&valid, reader->echo.data);
    xb_text_clear(&reader->echo);
    return xb_arena_take(&reader->builder.plan->arena, &valid);
}

static void note_skipped_text(struct xb_notes *notes, const struct xb_line *line)
{
    const struct xb_position at = line->text.position;

    if (notes->count >= MOST_NOTES)
        xb_note(notes, "more lines were skipped, wholly or in part");
    else if (line->is_prose)
        xb_note(notes, "line %d is skipped: it does not start with a count", (int)at.line);
    else
        xb_note(notes, "line %d has more than its count says, and the rest is skipped",
                (int)at.line);
}

static xb_status add_line(struct reader *reader, const struct xb_line *line, xb_error *error)
{
    struct xb_plan *plan = reader->builder.plan;

    if (xb_utf8_find_invalid(line->text.at, line->text.end))
        xb_note(&plan->notes, "%s has characters that cannot be read; save it as UTF-8",
                line->text.position.file);
    if (line->is_echo) {
        if (reader->echo.length > 0)
            xb_text_append(&reader->echo, "\n", 1);
        xb_text_append(&reader->echo, line->text.at, (size_t)(line->text.end - line->text.at));
        return reader->echo.failed ? XB_OUT_OF_MEMORY(error) : XB_OK;
    }
    if (line->is_prose || line->had_surplus)
        note_skipped_text(&plan->notes, line);
    if (line->entry_count == 0)
        return XB_OK;

    const char *typed =
        xb_arena_printf(&plan->arena, "%.*s", (int)(line->text.end - line->text.at), line->text.at);
    const struct xb_test test = {.name = xb_canonical_letters(reader->dialect, typed, &plan->arena),
                                 .echo = take_echo(reader),
                                 .position = line->text.position,
                                 .settings = plan->settings};

    return xb_builder_add(&reader->builder, test, line->entries, line->entry_count, error);
}

static xb_status read_line(struct reader *reader, struct xb_scanner typed, xb_error *error)
{
    struct xb_arena scratch = {0};
    struct xb_line line;
    xb_status status = xb_parse_dialect_line(reader->dialect, typed, &scratch, &line, error);

    if (status == XB_OK) {
        status = add_line(reader, &line, error);
    } else if (status == XB_ERROR_INPUT) {
        /* A fence's backticks count as quotes, which are not in the line's text. */
        typed.end = *typed.at == '`' ? typed.end : line.text.end;
        xb_scan_explain(typed, error);
    }
    xb_arena_free(&scratch);
    return status;
}

static xb_status read_lines(struct reader *reader, const char *name, const char *text,
                            xb_error *error)
{
    struct xb_plan *plan = reader->builder.plan;
    struct xb_position position = {xb_arena_string(&plan->arena, name), 1, 1};

    for (; *text; position.line++)
        XB_TRY(read_line(reader, xb_scan_take_line(&text, position), error));
    plan->last_echo = take_echo(reader);
    if (plan->test_count == 0)
        xb_note(&plan->notes, "%s holds no tests", name);
    return XB_OK;
}

static xb_status build(const struct xb_machine *machine, const struct xb_settings *settings,
                       const char *name, const char *text, struct xb_plan **plan, xb_error *error)
{
    struct reader reader = {.dialect = xb_dialect_of(settings)};
    xb_status status = xb_builder_open(&reader.builder, machine, settings, error);

    if (status == XB_OK)
        status = xb_builder_check_settings(&reader.builder, settings, error);
    if (status == XB_OK)
        status = read_lines(&reader, name, text, error);
    if (status == XB_OK)
        status = xb_builder_finish(&reader.builder, plan, error);
    xb_builder_close(&reader.builder);
    xb_text_free(&reader.echo);
    return status;
}

static bool starts_with(struct xb_scanner line, const char *start)
{
    while (*start && xb_scan_take(&line, *start))
        start++;
    return *start == '\0';
}

/* Judges by the first line that is not blank, a comment or a Markdown fence. */
static bool starts_as_yaml(const char *text)
{
    while (*text) {
        struct xb_scanner line = xb_scan_take_line(&text, (struct xb_position){0});

        xb_scan_skip_blanks(&line);
        if (line.current && line.current != '#' && *line.at != '`')
            return starts_with(line, "version:") ||
                   (starts_with(line, "---") && !starts_with(line, "----")) ||
                   starts_with(line, "%YAML");
    }
    return false;
}

static bool is_named_as_yaml(const char *name)
{
    const char *dot = strrchr(name, '.');

    return dot && (strcasecmp(dot, ".yaml") == 0 || strcasecmp(dot, ".yml") == 0);
}

xb_status xb_plan_parse_text(const struct xb_machine *machine, const struct xb_settings *settings,
                             const struct xb_plan_source *source, struct xb_plan **plan,
                             xb_error *error)
{
    if (is_named_as_yaml(source->name) || starts_as_yaml(source->text))
        return xb_plan_parse_yaml(machine, settings, source, plan, error);
    if (source->argument_count == 0)
        return build(machine, settings, source->name, source->text, plan, error);
    return XB_FAIL_WITH_HINT(
        error, XB_ERROR_INPUT, "config lines take only a size; a YAML plan can have parameters",
        "unexpected argument %s", xb_typed_quote(xb_typed_of(source->arguments[0])).text);
}

xb_status xb_plan_parse_lines(const struct xb_machine *machine, const struct xb_settings *settings,
                              const char *name, const char *bytes, size_t length,
                              struct xb_plan **plan, xb_error *error)
{
    struct xb_text text = {0};
    xb_status status = xb_input_decode(name, bytes, length, &text, error);
    const struct xb_plan_source source = {.name = name, .text = xb_text_string(&text)};

    if (status == XB_OK)
        status = xb_plan_parse_text(machine, settings, &source, plan, error);
    xb_text_free(&text);
    return status;
}
