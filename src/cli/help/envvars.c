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

static void print_text_row(const xb_settings *settings, const struct setting *setting)
{
    const char *value = xb_settings_get(settings, setting->key);
    char text[1024];

    printf("  %s=%s  (%s", setting->variable, value, setting->flag);
    if (setting->alias[0])
        printf(", or %s", setting->alias);
    if (strcmp(value, setting->initial) != 0)
        printf("; default %s", setting->initial[0] ? setting->initial : "unset");
    puts(")");
    snprintf(text, sizeof text, "%s. Takes %s.", setting->help, setting->values);
    print_hanging("", HELP_INDENT, text);
}

static void print_markdown_row(const struct setting *setting)
{
    if (setting->starts_group)
        printf(
            "\n## %s\n\n| Flag | Variable | Default | Values | Meaning |\n|---|---|---|---|---|\n",
            setting->group);
    printf("| `%s` | `%s`", setting->flag, setting->variable);
    if (setting->alias[0])
        printf(", `%s`", setting->alias);
    if (setting->initial[0])
        printf(" | `%s`", setting->initial);
    else
        printf(" | unset");
    printf(" | %s | %s |\n", setting->values, setting->help);
}

xb_status print_envvars(const struct arguments *arguments, struct words words, xb_error *error)
{
    bool markdown;
    struct setting setting;

    (void)words;
    TRY(choose_markdown(arguments, "envvars", &markdown, error));
    if (markdown)
        fputs(page_head, stdout);
    for (size_t row = 0; setting_at(row, &setting); row++) {
        if (!markdown && setting.starts_group)
            printf("%s%s\n", row > 0 ? "\n" : "", setting.group);
        if (markdown)
            print_markdown_row(&setting);
        else
            print_text_row(arguments->settings, &setting);
    }
    return XB_OK;
}
