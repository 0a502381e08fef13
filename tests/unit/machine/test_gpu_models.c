#include <stdio.h>

#include "machine/gpu_models.h"
#include "unit.h"

/* A memory peak of 0 is one that the driver did not report. */
static const struct xb_gpu_model *model_named(const char *name, double memory_gb_per_s)
{
    struct xb_gpu gpu = {.memory_gb_per_s = memory_gb_per_s};

    snprintf(gpu.name, sizeof gpu.name, "%s", name);
    return xb_gpu_model_of(&gpu);
}

/* The most links that a GPU must have in any form of its model. */
static int most_links(const struct xb_gpu_model *model)
{
    int most = 0;

    for (const struct xb_link_form *form = model->forms; form->gpus; form++)
        most = XB_GREATER(most, form->links);
    return most;
}

enum { NONE, REQUIRED, OPTIONAL };

static const struct {
    const char *name;
    double memory_gb_per_s;
    const char *words; /* of the row that it picks */
    int links;
    int need;
} names[] = {
    {"Tesla P100-PCIE-16GB", 732, "P100 PCIe", 0, NONE},
    {"P100-SXM2-16GB", 732, "P100 SXM2", 4, REQUIRED},
    {"Tesla V100-SXM2-32GB-LS", 0, "V100 SXM2", 6, REQUIRED},
    {"Tesla V100-SXM3-32GB", 981, "V100 SXM3", 6, REQUIRED},
    {"Tesla V100-DGXS-32GB", 898, "V100 DGXS", 4, REQUIRED},
    {"Tesla V100-PCIE-32GB", 898, "V100 PCIe", 0, NONE},
    {"Tesla V100S-PCIE-32GB", 1134, "V100S", 0, NONE},
    {"V100", 898, "V100", 6, OPTIONAL},
    {"NVIDIA A100-SXM4-80GB", 2039, "A100 SXM4", 12, REQUIRED},
    {"NVIDIA A100-SXM-64GB", 1638, "A100 SXM", 12, REQUIRED},
    {"NVIDIA A100 80GB PCIe", 1935, "A100 PCIe", 12, OPTIONAL},
    {"NVIDIA A100-PCIE-40GB", 1555, "A100 PCIe", 12, OPTIONAL},
    {"NVIDIA A100-PG509-200", 1555, "PG509", 0, NONE},
    {"A100", 2039, "A100", 12, OPTIONAL},
    {"NVIDIA A800-SXM4-80GB", 2039, "A800 SXM4", 8, REQUIRED},
    {"NVIDIA A800 40GB Active", 1555, "A800", 8, OPTIONAL},
    {"NVIDIA A30", 933, "A30", 4, OPTIONAL},
    {"NVIDIA H100 80GB HBM3", 3352, "H100 80GB HBM3", 18, REQUIRED},
    {"H100-SXM5-80GB", 0, "H100 SXM5", 18, REQUIRED},
    {"H100 SXM", 0, "H100 SXM", 18, REQUIRED},
    {"NVIDIA H100 PCIe", 2039, "H100 PCIe", 12, OPTIONAL},
    {"NVIDIA H100 NVL", 3938, "H100 NVL", 12, OPTIONAL},
    {"H100", 3350, "H100", 18, REQUIRED},
    {"H100", 2000, "H100", 12, OPTIONAL},
    {"H100", 3900, "H100", 12, OPTIONAL},
    {"NVIDIA H100", 2446, "H100", 18, REQUIRED},
    {"H100", 0, "H100", 18, OPTIONAL},
    {"NVIDIA H800", 3352, "H800", 8, REQUIRED},
    {"H800", 2000, "H800", 8, OPTIONAL},
    {"NVIDIA H200", 4814, "H200", 18, REQUIRED},
    {"NVIDIA H200 NVL", 4814, "H200 NVL", 18, OPTIONAL},
    {"NVIDIA H200-141C", 4814, "H200 141C", 18, OPTIONAL},
    {"NVIDIA H20", 4023, "H20", 18, REQUIRED},
    {"H20-3e", 4800, "H20 3e", 18, REQUIRED},
    {"NVIDIA H20 NVL16", 0, "H20 NVL16", 0, NONE},
    {"NVIDIA GH200 480GB", 4023, "GH200", 18, REQUIRED},
    {"NVIDIA GH200 144G HBM3e", 4917, "GH200", 18, REQUIRED},
    {"B200", 8000, "B200", 18, REQUIRED},
    {"NVIDIA B300 SXM6 AC", 7672, "B300", 18, REQUIRED},
    {"NVIDIA GB200", 7928, "GB200", 18, REQUIRED},
    {"NVIDIA GB300", 7928, "GB300", 18, REQUIRED},
    {"Quadro GV100", 870, "GV100", 4, OPTIONAL},
    {"NVIDIA GeForce RTX 2080 Ti", 616, "RTX 2080 Ti", 2, OPTIONAL},
    {"NVIDIA GeForce RTX 2080 SUPER", 496, "RTX 2080", 1, OPTIONAL},
    {"NVIDIA TITAN RTX", 672, "Titan RTX", 2, OPTIONAL},
    {"Quadro RTX 6000", 672, "Quadro RTX 6000", 2, OPTIONAL},
    {"NVIDIA GeForce RTX 3090 Ti", 1008, "RTX 3090", 4, OPTIONAL},
    {"NVIDIA RTX A6000", 768, "A6000", 4, OPTIONAL},
    {"NVIDIA RTX A5000 Laptop GPU", 448, "Laptop", 0, NONE},
    {"NVIDIA RTX A4500 Embedded GPU", 0, "Embedded", 0, NONE},
    {"NVIDIA GeForce RTX 4090 Laptop GPU", 576, "Laptop", 0, NONE},
    {"NVIDIA GeForce RTX 4090 D", 1008, "RTX 4090", 0, NONE},
    {"Tesla T4", 320, "T4", 0, NONE},
    {"NVIDIA A10", 600, "A10", 0, NONE},
    {"NVIDIA L4", 300, "L4", 0, NONE},
    {"NVIDIA L40S", 864, "L40S", 0, NONE},
    {"NVIDIA RTX 6000 Ada Generation", 960, "RTX 6000 Ada", 0, NONE},
    {"NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition", 1792, "RTX PRO 6000", 0, NONE},
    {"AMD Instinct MI100", 1229, "MI100", 3, OPTIONAL},
    {"AMD Instinct MI210", 1638, "MI210", 3, OPTIONAL},
    {"Instinct MI250", 1638, "MI250", 6, REQUIRED},
    {"AMD Instinct MI250X/MI250", 1638, "MI250X", 6, REQUIRED},
    {"AMD Instinct MI250X / MI250", 1638, "MI250X", 6, REQUIRED},
    {"AMD Instinct MI300A", 5300, "MI300A", 6, REQUIRED},
    {"AMD Instinct MI300X VF", 5325, "MI300X", 7, REQUIRED},
    {"AMD Instinct MI308X HF", 5325, "MI308X", 7, REQUIRED},
    {"AMD Instinct MI325X", 6000, "MI325X", 7, REQUIRED},
    {"AMD Instinct MI355X", 8000, "MI355X", 7, REQUIRED},
    {"Simulated GPU on a switch", 3352, "Simulated switch", 18, REQUIRED},
    {"Simulated GPU in a mesh", 5300, "Simulated mesh", 63, REQUIRED},
};

static void names_pick_their_rows(void **state)
{
    (void)state;
    for (size_t n = 0; n < XB_COUNT(names); n++) {
        const struct xb_gpu_model *model = model_named(names[n].name, names[n].memory_gb_per_s);

        if (!model || strcmp(model->words, names[n].words) != 0 ||
            most_links(model) != names[n].links ||
            model->links_are_optional != (names[n].need == OPTIONAL))
            fail_msg("%s at %g GB/s picks the wrong row: %s", names[n].name,
                     names[n].memory_gb_per_s, model ? model->words : "none");
    }
}

/* The peak in a row may stand in for the driver's, so it must hold for every name that picks it. */
static void a_rows_memory_peak_is_near_the_drivers(void **state)
{
    (void)state;
    for (size_t n = 0; n < XB_COUNT(names); n++) {
        const double reported = names[n].memory_gb_per_s;
        const struct xb_gpu_model *model = model_named(names[n].name, reported);

        require(model);
        if (model->memory_gb_per_s > 0 && reported > 0)
            assert_near(model->memory_gb_per_s, reported, 0.05 * reported);
    }
}

static void near_names_are_unknown(void **state)
{
    static const char *const others[] = {"",
                                         "NVIDIA T400 4GB",
                                         "NVIDIA RTX A400",
                                         "NVIDIA RTX A4000",
                                         "NVIDIA RTX A1000",
                                         "NVIDIA RTX 5000 Ada Generation",
                                         "NVIDIA RTX PRO 5000 Blackwell",
                                         "NVIDIA RTX 6000D",
                                         "NVIDIA AX800",
                                         "NVIDIA GB10",
                                         "Quadro P1000",
                                         "AMD Radeon Graphics"};

    (void)state;
    for (size_t n = 0; n < XB_COUNT(others); n++)
        if (model_named(others[n], 0))
            fail_msg("\"%s\" picks a row", others[n]);
}

static void a_partition_has_no_model(void **state)
{
    const struct xb_gpu marked = {.name = "AMD Instinct MI300X", .is_partition = true};
    const struct xb_gpu of_an_earlier_release = {.name = "NVIDIA H100 80GB HBM3 MIG 1g.10gb",
                                                 .memory_clock_khz = 2619000};

    (void)state;
    assert_null(xb_gpu_model_of(&marked));
    assert_null(xb_gpu_model_of(&of_an_earlier_release));
}

static void no_row_is_hidden_by_an_earlier_one(void **state)
{
    const struct xb_gpu_model *model;

    (void)state;
    for (size_t m = 0; (model = xb_gpu_model_at(m)); m++)
        if (model_named(model->words, model->memory_gb_per_s) != model)
            fail_msg("row %zu, %s, cannot be reached", m, model->words);
}

static bool is_consistent(const struct xb_link_form *form)
{
    if (!form->name || form->gpus < 2 || form->pair_links < 1)
        return false;
    if (form->gpus == XB_SWITCHED)
        return form->links == form->pair_links;
    return form->links >= form->pair_links && form->links <= form->pair_links * (form->gpus - 1);
}

/* No copy reaches its whole peak, and a smaller fraction than this would hide most faults. */
static bool are_plausible(struct xb_healthy_fractions fractions)
{
    return (fractions.kernel == 0 || (fractions.kernel > 0.3 && fractions.kernel < 0.95)) &&
           (fractions.dma == 0 || (fractions.dma > 0.3 && fractions.dma < 0.95));
}

static const char *flaw_of(const struct xb_gpu_model *model)
{
    const bool linked = model->forms[0].gpus > 0;

    if (!model->source || strlen(model->source) < 20)
        return "it has no source";
    if (model->forms[XB_COUNT(model->forms) - 1].gpus)
        return "its list of forms has no end";
    for (const struct xb_link_form *form = model->forms; form->gpus; form++)
        if (!is_consistent(form))
            return "a form cannot be wired";
    if (linked != (model->link_gb_per_s > 0))
        return "it has only one of forms and a link's rate";
    if (!linked && (model->links_are_optional || model->dma_gb_per_s > 0 ||
                    model->of_links.kernel > 0 || model->of_links.dma > 0))
        return "it has figures for links, but no form";
    if (!are_plausible(model->of_memory) || !are_plausible(model->of_links))
        return "a fraction is out of range";
    return NULL;
}

static void every_row_is_whole(void **state)
{
    const struct xb_gpu_model *model;

    (void)state;
    for (size_t m = 0; (model = xb_gpu_model_at(m)); m++)
        if (flaw_of(model))
            fail_msg("row %zu, %s: %s", m, model->words, flaw_of(model));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_pick_their_rows),
        cmocka_unit_test(a_rows_memory_peak_is_near_the_drivers),
        cmocka_unit_test(near_names_are_unknown),
        cmocka_unit_test(a_partition_has_no_model),
        cmocka_unit_test(no_row_is_hidden_by_an_earlier_one),
        cmocka_unit_test(every_row_is_whole),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
