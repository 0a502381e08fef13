/* The envvars command, which lists the settings. */
#include <string.h>

#include "cli/help/help.h"

static const char page_head[] =
    "# Settings\n"
    "\n"
    "This page is the output of `xferbench envvars --format markdown`; `xferbench envvars` shows "
    "the\nvalues now in force.\n"
    "\n"
    "Each setting is a flag and an environment variable, and the flag wins. A flag takes its value "
    "as\n`--iterations 20` or `--iterations=20`. A switch is turned on by `--show-iterations`, and "
    "off by\n`--no-show-iterations` or `--show-iterations=off`. A variable has TransferBench's "
    "name where\nTransferBench has one.\n"
    "\n"
    "Reports name a setting by its key, which is the flag with underscores: `show_iterations`. "
    "Sizes are\nbinary, so `64M`, `64MB` and `64MiB` are the same. An illegal value is refused "
    "before anything runs,\nand a value that cannot act on this machine draws a note.\n"
    "\n"
    "Settings can also stand in a [profile](profiles.md), which says which source wins, and in a\n"
    "[YAML plan](plans.md). Each [preset](presets.md) has parameters of its own.\n";

static void print_text_row(const xb_settings *settings, size_t row)
{
    const char *value = xb_settings_get(settings, xb_setting_describe(row, XB_SETTING_KEY));
    const char *initial = xb_setting_describe(row, XB_SETTING_DEFAULT);
    const char *alias = xb_setting_describe(row, XB_SETTING_ALIAS);
    char text[1024];

    if (starts_group(row))
        printf("%s%s\n", row > 0 ? "\n" : "", xb_setting_describe(row, XB_SETTING_GROUP));
    printf("  %s=%s  (%s", xb_setting_describe(row, XB_SETTING_VARIABLE), value,
           setting_flag(row).text);
    if (alias[0])
        printf(", or %s", alias);
    if (strcmp(value, initial) != 0)
        printf("; default %s", initial[0] ? initial : "unset");
    puts(")");
    snprintf(text, sizeof text, "%s. Takes %s.", xb_setting_describe(row, XB_SETTING_HELP),
             xb_setting_describe(row, XB_SETTING_VALUES));
    print_hanging("", HELP_INDENT, text);
}

static void print_markdown_row(size_t row)
{
    const char *initial = xb_setting_describe(row, XB_SETTING_DEFAULT);
    const char *alias = xb_setting_describe(row, XB_SETTING_ALIAS);

    if (starts_group(row))
        printf(
            "\n## %s\n\n| Flag | Variable | Default | Values | Meaning |\n|---|---|---|---|---|\n",
            xb_setting_describe(row, XB_SETTING_GROUP));
    printf("| `%s` | `%s`", setting_flag(row).text, xb_setting_describe(row, XB_SETTING_VARIABLE));
    if (alias[0])
        printf(", `%s`", alias);
    if (initial[0])
        printf(" | `%s`", initial);
    else
        printf(" | unset");
    printf(" | %s | %s |\n", xb_setting_describe(row, XB_SETTING_VALUES),
           xb_setting_describe(row, XB_SETTING_HELP));
}

xb_status print_envvars(const struct arguments *arguments, struct words words, xb_error *error)
{
    bool markdown;

    (void)words;
    TRY(choose_markdown(arguments, "envvars", &markdown, error));
    if (markdown)
        fputs(page_head, stdout);
    for (size_t row = 0; xb_setting_describe(row, XB_SETTING_KEY); row++) {
        if (markdown)
            print_markdown_row(row);
        else
            print_text_row(arguments->settings, row);
    }
    return XB_OK;
}
