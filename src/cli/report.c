/* The report command. */
#include "cli/messages.h"
#include "cli/output/notes.h"
#include "cli/output/outputs.h"
#include "cli/output/saved.h"
#include "cli/signals.h"

int report_saved(const struct arguments *arguments, struct words words)
{
    struct remarks remarks = {0};
    struct outputs outputs;
    xb_result *result = NULL;
    xb_error error;
    xb_status status = outputs_open(arguments, &outputs, &error);

    if (status == XB_OK)
        status = xb_result_read(words.items[0], &result, &error);
    if (status == XB_OK)
        status = xb_result_set_display(result, arguments->settings, &error);
    if (status != XB_OK) {
        say_error(&error);
        outputs_abandon(&outputs, &error);
        xb_result_destroy(result);
        return status == XB_ERROR_INPUT ? XB_OUTCOME_INVALID : XB_OUTCOME_FAILED;
    }
    signals_spare_writes();
    outputs_finish(&outputs, result);
    remarks_conclude(&remarks, result);
    remarks_free(&remarks);
    xb_result_destroy(result);
    return outputs.lost ? XB_OUTCOME_FAILED : XB_OUTCOME_OK;
}
