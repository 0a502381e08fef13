#include "analysis/health/next_step.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/health/wiring.h"
#include "model/vendors.h"

static const struct next_step {
    const char *word;
    const char *symptom;
    const char *inferred;
    const char *nvidia;
    const char *amd;
} table[] = {
#define CAUSE(name, word, symptom, inferred, nvidia, amd) {word, symptom, inferred, nvidia, amd},
#include "analysis/health/causes.def"
#undef CAUSE
};

const char *xb_symptom_of(enum xb_cause cause)
{
    return table[cause].symptom;
}

/* A saved result may hold any text, which must not reach a command that will be pasted. */
static bool has_address(const struct xb_card *card)
{
    const char *address = card ? card->pci_address : "";

    return address[0] && address[strspn(address, "0123456789abcdefABCDEF:.")] == '\0';
}

static void select_for_tool(struct xb_text *command, const struct xb_card *card, bool is_amd)
{
    const char *option = is_amd ? "-g" : "-i";

    if (has_address(card))
        xb_text_printf(command, " %s %s", option, card->pci_address);
    else if (card && card->identity.index.is_known)
        xb_text_printf(command, " %s %" PRIu64, option, card->identity.index.value);
}

static void select_for_lspci(struct xb_text *command, const struct xb_card *card, bool is_amd)
{
    if (has_address(card))
        xb_text_printf(command, " -s %s", card->pci_address);
    else
        xb_text_printf(command, " -d %04x:", is_amd ? XB_PCI_AMD_GPU : XB_PCI_NVIDIA);
}

void xb_set_cause(struct xb_finding *finding, enum xb_cause cause, const struct xb_machine *machine,
                  struct xb_arena *arena)
{
    const struct next_step *row = &table[cause];
    const struct xb_card *card = finding->card_count > 0 ? finding->cards : NULL;
    const bool is_amd = xb_are_amd(&machine->gpus);
    const char *rest = is_amd && row->amd ? row->amd : row->nvidia;
    struct xb_text command = {0};

    for (const char *mark; (mark = strchr(rest, '%')); rest = mark + 2) {
        xb_text_append(&command, rest, (size_t)(mark - rest));
        (mark[1] == 'G' ? select_for_tool : select_for_lspci)(&command, card, is_amd);
    }
    xb_text_printf(&command, "%s", rest);
    finding->cause = row->word;
    finding->inferred = row->inferred;
    finding->next = xb_arena_take(arena, &command);
}

struct xb_finding xb_absence(const struct xb_machine *machine, struct xb_arena *arena)
{
    static const char *observed[] = {"it gave no answer within the time-out, and sent no verdict"};
    struct xb_finding finding = {.verdict = XB_HEALTH_FAIL,
                                 .part = "its process",
                                 .brief = xb_symptom_of(XB_CAUSE_NO_ANSWER),
                                 .observed = observed,
                                 .observed_count = XB_COUNT(observed)};

    xb_set_cause(&finding, XB_CAUSE_NO_ANSWER, machine, arena);
    return finding;
}
