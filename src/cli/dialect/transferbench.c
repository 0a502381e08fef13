#include "cli/dialect/transferbench.h"

#include <stdlib.h>
#include <string.h>

#include "cli/messages.h"

#define DIALECT "transferbench"

enum { EXIT_ERROR = 1, EXIT_PRECONDITION = 2, EXIT_RUNTIME = 255 };

bool in_dialect(const xb_settings *settings)
{
    return settings && strcmp(xb_settings_get(settings, "dialect"), DIALECT) == 0;
}

xb_status dialect_from_name(const char *program, xb_settings *settings, xb_error *error)
{
    const char *slash = strrchr(program, '/');
    const char *name = slash ? slash + 1 : program;
    const char *chosen = getenv("XB_DIALECT");

    if ((chosen && chosen[0]) ||
        (strcmp(name, "TransferBench") != 0 && strcmp(name, "TransferBenchCuda") != 0))
        return XB_OK;
    return xb_settings_set(settings, "dialect", DIALECT, error);
}

const char *dialect_format(bool csv)
{
    return csv ? DIALECT "-csv" : DIALECT;
}

bool dialect_owns_format(const char *format)
{
    return strncmp(format, DIALECT, strlen(DIALECT)) == 0;
}

xb_status dialect_set_size(xb_settings *settings, const char *word, xb_error *error)
{
    const size_t length = strlen(word);
    const char *unit = length > 0 && strchr("KMGkmg", word[length - 1]) ? word + length - 1 : "";
    char *end;
    const long long number = strtoll(word, &end, 10);
    char size[32];

    snprintf(size, sizeof size, "%lld%s", number, number == 0 ? "" : unit);
    if (end == word || strcmp(end, unit) != 0)
        say_warning("the size '%s' is read as %s%s: only its leading digits and a last K, M or G "
                    "count",
                    word, size, number == 0 ? ", which sweeps over sizes" : "");
    return xb_settings_set(settings, "size", size, error);
}

/* TransferBench allocates through the runtime, so that a lack of memory is a failed call too. */
static int code_of(xb_status status)
{
    return status == XB_ERROR_DEVICE || status == XB_ERROR_MEMORY ? EXIT_RUNTIME : EXIT_ERROR;
}

int dialect_error_code(const xb_error *error, bool opening)
{
    /* TransferBench learns of these from a call that fails. */
    const bool lacks_gpu =
        error->status == XB_ERROR_UNAVAILABLE &&
        (opening || error->lack == XB_LACK_GPU || error->lack == XB_LACK_DMA_ENGINES);

    return lacks_gpu ? EXIT_RUNTIME : code_of(error->status);
}

bool dialect_may_be_empty(const char *preset, const xb_result *result)
{
    if (!preset)
        return xb_result_test_count(result) == 0;
    return strcmp(preset, "sweep") == 0 || strcmp(preset, "rsweep") == 0;
}

int dialect_result_code(const xb_result *result, bool may_be_empty)
{
    const xb_outcome outcome = xb_result_outcome(result);

    if (outcome == XB_OUTCOME_OK)
        return 0;
    if (outcome == XB_OUTCOME_SKIPPED)
        return may_be_empty ? 0 : EXIT_PRECONDITION;
    /* The first error would have ended TransferBench. */
    for (size_t t = 0; t < xb_result_test_count(result); t++)
        if (xb_result_test_outcome(result, t) == XB_OUTCOME_FAILED)
            return code_of(xb_result_test_error(result, t));
    return EXIT_ERROR;
}
