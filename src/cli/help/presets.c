/* Listing and describing the presets. */
#include <string.h>

#include "cli/help/help.h"

#define NAME_COLUMNS 10

static const char page_head[] =
    "# Presets\n"
    "\n"
    "This page is the output of `xferbench presets --format markdown`.\n"
    "\n"
    "A preset is a built-in [plan](plans.md) with parameters. It skips what the machine's "
    "devices\ncannot do, and says why. Tests of a GPU or a node that the machine does not have are "
    "not listed.\n"
    "\n"
    "```sh\n"
    "xferbench a2a 256M 8                  # SIZE, then the arguments in order\n"
    "xferbench a2a sub_executors=8         # any parameter by its name\n"
    "NUM_SUB_EXEC=8 xferbench a2a          # or by its variable\n"
    "xferbench a2a --help                  # its parameters\n"
    "xferbench dryrun a2a 256M 8           # its transfers; nothing runs\n"
    "xferbench show a2a 256M 8 > a2a.yaml  # a plan to edit, and run with xferbench a2a.yaml\n"
    "```\n"
    "\n"
    "The first word after the preset is the size, unless it holds `=`. An argument wins over a "
    "variable,\nand a variable over a [profile](profiles.md). The general [settings](settings.md) "
    "apply too. A\npreset wins over a file of the same name: write that as `./NAME`.\n"
    "\n"
    "To add a preset, put `NAME.yaml` in `presets/` and build again.\n"
    "\n"
    "| Preset | What it measures |\n"
    "|---|---|\n";

static void print_summary(const char *name, const xb_preset *preset)
{
    printf("%-*s %s\n", NAME_COLUMNS, name, xb_preset_describe(preset, XB_PRESET_SUMMARY));
}

static void print_description(const xb_preset *preset)
{
    const char *details = xb_preset_describe(preset, XB_PRESET_DETAILS);

    printf("%s\n", xb_preset_describe(preset, XB_PRESET_SUMMARY));
    if (details[0])
        printf("\n%s\n", details);
}

static void print_parameter(const xb_preset *preset, size_t p)
{
    const char *variable = xb_preset_parameter(preset, p, XB_SETTING_VARIABLE);
    const char *aliases = xb_preset_parameter(preset, p, XB_SETTING_ALIAS);
    const char *help = xb_preset_parameter(preset, p, XB_SETTING_HELP);
    char text[1024];

    printf("  %s=%s", xb_preset_parameter(preset, p, XB_SETTING_KEY),
           xb_preset_parameter(preset, p, XB_SETTING_DEFAULT));
    if (variable[0])
        printf("  (%s%s%s)", variable, aliases[0] ? ", " : "", aliases);
    putchar('\n');
    snprintf(text, sizeof text, "%s%sTakes %s.", help, help[0] ? ". " : "",
             xb_preset_parameter(preset, p, XB_SETTING_VALUES));
    print_hanging("", HELP_INDENT, text);
}

static void print_text(const char *name, const xb_preset *preset)
{
    (void)name;
    print_description(preset);
    printf("\nUsage\n  xferbench %s\n", xb_preset_describe(preset, XB_PRESET_USAGE));
    for (size_t p = 0; xb_preset_parameter(preset, p, XB_SETTING_KEY); p++) {
        if (p == 0)
            puts("\nParameters, with their defaults and variables");
        print_parameter(preset, p);
    }
}

static void print_cell(const char *text)
{
    putchar(' ');
    for (; *text; text++) {
        if (strchr("|*<", *text))
            putchar('\\');
        putchar(*text == '\n' ? ' ' : *text);
    }
    printf(" |");
}

static void print_markdown_summary(const char *name, const xb_preset *preset)
{
    printf("| [`%s`](#%s) |", name, name);
    print_cell(xb_preset_describe(preset, XB_PRESET_SUMMARY));
    putchar('\n');
}

static void print_markdown_parameter(const xb_preset *preset, size_t p)
{
    const char *variable = xb_preset_parameter(preset, p, XB_SETTING_VARIABLE);
    const char *aliases = xb_preset_parameter(preset, p, XB_SETTING_ALIAS);
    const char *initial = xb_preset_parameter(preset, p, XB_SETTING_DEFAULT);

    printf("| `%s` |", xb_preset_parameter(preset, p, XB_SETTING_KEY));
    if (variable[0])
        printf(" `%s`", variable);
    if (aliases[0])
        printf(", `%s`", aliases);
    if (initial[0])
        printf(" | `%s` |", initial);
    else
        printf(" | unset |");
    print_cell(xb_preset_parameter(preset, p, XB_SETTING_VALUES));
    print_cell(xb_preset_parameter(preset, p, XB_SETTING_HELP));
    putchar('\n');
}

static void print_markdown(const char *name, const xb_preset *preset)
{
    printf("\n## %s\n\n    xferbench %s\n\n", name, xb_preset_describe(preset, XB_PRESET_USAGE));
    print_description(preset);
    for (size_t p = 0; xb_preset_parameter(preset, p, XB_SETTING_KEY); p++) {
        if (p == 0)
            puts("\n| Parameter | Variable | Default | Values | Meaning |\n|---|---|---|---|---|");
        print_markdown_parameter(preset, p);
    }
}

static xb_status print_one(const char *name, preset_printer *print, xb_error *error)
{
    xb_preset *preset = NULL;
    const xb_status status = xb_preset_open(name, &preset, error);

    if (status == XB_OK)
        print(name, preset);
    else if (!error->hint[0])
        hint(error, "xferbench presets lists them");
    xb_preset_close(preset);
    return status;
}

xb_status print_each_preset(preset_printer *print, xb_error *error)
{
    for (size_t p = 0; xb_preset_name(p); p++)
        TRY(print_one(xb_preset_name(p), print, error));
    return XB_OK;
}

xb_status print_presets(const struct arguments *arguments, struct words words, xb_error *error)
{
    bool markdown;

    TRY(choose_markdown(arguments, "presets", &markdown, error));
    if (words.count > 0)
        return print_one(words.items[0], markdown ? print_markdown : print_text, error);
    if (!markdown)
        return print_each_preset(print_summary, error);
    fputs(page_head, stdout);
    TRY(print_each_preset(print_markdown_summary, error));
    return print_each_preset(print_markdown, error);
}

bool print_preset_help(struct words words)
{
    const char *name = preset_among(words);
    xb_error ignored;

    if (!name && words.count > 1)
        name = preset_among((struct words){words.items + 1, words.count - 1});
    return name && print_one(name, print_text, &ignored) == XB_OK;
}
