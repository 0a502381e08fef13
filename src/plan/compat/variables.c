#include "plan/compat/variables.h"

#include <stdlib.h>
#include <string.h>

#include "base/typed.h"
#include "model/vendors.h"
#include "plan/presets/catalog.h"
#include "settings/table.h"

/* clang-format off */
#define NAMES(...) (const char *const[]){__VA_ARGS__, NULL}
/* clang-format on */

static const struct {
    const char *why;
    const char *const *names;
} foreign[] = {
    {"ranks come from mpirun or srun",
     NAMES("TB_RANK", "TB_NUM_RANKS", "TB_MASTER_ADDR", "TB_MASTER_PORT")},
    {"only rank 0 ever writes", NAMES("TB_SINGLE_LOG")},
    {"there are no storage transfers",
     NAMES("TB_STORAGE_PATHS", "TB_STORAGE_ALLOW_BLOCK_WRITE", "TB_STORAGE_ALLOW_OVERWRITE",
           "TB_STORAGE_TIMED_SYNC", "TB_HIPFILE_SKIP_BUF_REGISTER", "NUM_FILE_SE", "NVME_MODE",
           "NVME_PAIRED")},
    {"a ping-pong has one flag on each side", NAMES("PNP_FLAG_BUFFER", "PNP_STRIDE")},
    {"XB_TIMEOUT ends a ping-pong that stalls", NAMES("PNP_SPIN_LIMIT")},
    {"there is no log; --output run.json saves every detail", NAMES("TB_VERBOSE")},
    {"USE_INTERACTIVE=1 pauses before each test", NAMES("TB_PAUSE")},
    {"NUMA nodes without cores are never hidden", NAMES("TB_SHOW_ALL_NUMA")},
    {"the sources' data is never printed", NAMES("TB_DUMP_LINES")},
    {"GFX_BLOCK_SIZE sets the threads of a block", NAMES("BLOCK_SIZE")},
};

static const char *const of_amd_runtime[] = {"GPU_MAX_HW_QUEUES", "HSA_ENABLE_SDMA"};

const char *xb_variable(const char *name)
{
    const char *text = getenv(name);

    return text && xb_typed_length(xb_typed_of(text)) > 0 ? text : NULL;
}

void xb_note_foreign_variables(struct xb_notes *notes)
{
    for (size_t f = 0; f < XB_COUNT(foreign); f++)
        for (const char *const *name = foreign[f].names; *name; name++)
            if (xb_variable(*name))
                xb_note(notes, XB_IDLE_VARIABLE "%s", *name, foreign[f].why);
}

static bool belongs_to_setting(const char *variable)
{
    for (size_t i = 0; i < xb_setting_count; i++)
        if (strcmp(variable, xb_setting_rows[i].variable) == 0)
            return true;
    return false;
}

xb_status xb_note_preset_variables(struct xb_notes *notes, xb_error *error)
{
    xb_status status = XB_OK;

    for (size_t s = 0; status == XB_OK && xb_preset_name(s); s++) {
        struct xb_arena arena = {0};
        struct xb_declarations declared;
        const struct xb_yaml *root;

        status = xb_preset_load(xb_preset_name(s), &arena, &root, &declared, error);
        for (size_t p = 0; status == XB_OK && p < declared.count; p++)
            for (const char *const *name = declared.parameters[p].variables; *name; name++)
                if (xb_variable(*name) && !belongs_to_setting(*name))
                    xb_note(notes, XB_IDLE_VARIABLE "it belongs to a preset that is not being run",
                            *name);
        xb_arena_free(&arena);
    }
    return status;
}

void xb_note_runtime_variables(const struct xb_gpu_set *gpus, struct xb_notes *notes)
{
    if (xb_vendor_has(gpus->backend, XB_VENDOR_HAS_HSA) || (gpus->features & XB_FEATURE_HSA_DMA))
        return;
    for (size_t v = 0; v < XB_COUNT(of_amd_runtime); v++)
        if (xb_variable(of_amd_runtime[v]))
            xb_note(notes, XB_IDLE_VARIABLE "only AMD's runtime reads it", of_amd_runtime[v]);
}

struct xb_lenient xb_read_leniently(const struct xb_setting_row *row, const char *variable,
                                    const char *text)
{
    const struct xb_setting_type *type = row->type;
    const bool is_integer = type == &xb_type_switch || type == &xb_type_integer ||
                            type == &xb_type_size || type == &xb_type_numbered_choice ||
                            type == &xb_type_signed_choice;
    struct xb_lenient value = {""};
    char *end;
    const long long number = strtoll(text, &end, 10);

    if (is_integer && strncmp(variable, "XB_", strlen("XB_")) != 0 &&
        xb_typed_length(xb_typed_of(end)) > 0)
        xb_format(value.text, sizeof value.text, "%lld", number);
    return value;
}

void xb_note_leniency(struct xb_notes *notes, const char *variable, struct xb_lenient value)
{
    xb_note(notes, "%s is not a whole number, and is read as %s", variable, value.text);
}
