/* A saved healthcheck's verdicts and findings. The tests have been read. */
#include "report/load/load.h"

#define XB_RECORD struct xb_judgement
static const struct xb_field judgement_fields[] = {
    {XB_SAME(verdict, word), .words = xb_health_names},
    {XB_SAME(reference_gb_per_s, figure)},
    {XB_SAME(warn_below_gb_per_s, figure)},
    {XB_SAME(fail_below_gb_per_s, figure)},
    {0},
};
#undef XB_RECORD

static void load_judgements(const struct xb_spot *spot, const struct xb_field *field, void *path)
{
    (void)field;
    for (int basis = 0; basis < XB_BASES; basis++) {
        const struct xb_spot member = xb_spot_member(spot, xb_basis_names[basis]);

        xb_load_fields(&member, judgement_fields,
                       &((struct xb_health_path *)path)->judgements[basis]);
    }
}

static void load_path_index(const struct xb_spot *spot, const struct xb_field *field, void *index)
{
    xb_load_whole(spot, field, index);
    if (*(size_t *)index >= spot->loader->result->health->path_count)
        xb_spot_refuse(spot, "expected the index of one of the paths");
}

/* JSON has a number from 1, and the struct an index. */
void xb_load_test_index(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    size_t *index = target;

    xb_load_whole(spot, field, index);
    if (*index == 0 || *index > spot->loader->result->test_count)
        xb_spot_refuse(spot, "expected the number, from 1, of one of the tests");
    else
        --*index;
}

#define XB_RECORD struct xb_health_path
static const struct xb_field path_fields[] = {
    {XB_SAME(name, name)},
    {XB_SAME(kind, name)},
    {XB_SAME(verdict, word), .words = xb_health_names},
    {XB_SAME(reason, text)},
    {XB_SAME(gb_per_s, figure)},
    {XB_SAME(test, test_index)},
    {XB_SAME(attempts, whole)},
    {XB_CUSTOM("against", load_judgements)},
    {0},
};
static const struct xb_field path = {XB_ITEM(XB_RECORD, object), .inner = path_fields};
#undef XB_RECORD

static const struct xb_field observation = {XB_ITEM(const char *, name)};
static const struct xb_field path_index = {.read = load_path_index, .size = sizeof(size_t)};

#define XB_RECORD struct xb_finding
static const struct xb_field finding_fields[] = {
    {XB_SAME(verdict, word), .words = xb_health_names},
    {XB_SAME(rank, whole)},
    {XB_SAME(part, name)},
    {XB_SAME(cause, name)},
    {XB_LIST("observed", observed, observed_count, &observation)},
    {XB_SAME(inferred, name)},
    {XB_SAME(next, name)},
    {XB_LIST("paths", paths, path_count, &path_index)},
    {0},
};
static const struct xb_field finding = {XB_ITEM(XB_RECORD, object), .inner = finding_fields};
#undef XB_RECORD

#define XB_RECORD struct xb_fleet_member
static const struct xb_field member_fields[] = {
    {XB_SAME(verdict, word), .words = xb_health_names},
    {XB_SAME(paths, whole)},
    {XB_SAME(passed, whole)},
    {XB_SAME(unverified, whole)},
    {0},
};
static const struct xb_field fleet_member = {XB_ITEM(XB_RECORD, object), .inner = member_fields};
#undef XB_RECORD

#define XB_RECORD struct xb_health_report
static void load_fleet(const struct xb_spot *spot, const struct xb_field *field, void *health)
{
    static const struct xb_field fields[] = {
        {XB_LIST("ranks", members, member_count, &fleet_member)}, {0}};
    const struct xb_machine *machine = spot->loader->result->machine;

    (void)field;
    xb_load_fields(spot, fields, health);
    if (spot->value &&
        (!machine || ((XB_RECORD *)health)->member_count != (size_t)machine->rank_count))
        xb_spot_refuse(spot, "expected a verdict for each of the machine's ranks");
}

static const struct xb_field health_fields[] = {
    {XB_CUSTOM("fleet", load_fleet)},
    {XB_LIST("paths", paths, path_count, &path)},
    {XB_LIST("findings", findings, finding_count, &finding)},
    {0},
};
#undef XB_RECORD

void xb_load_health(const struct xb_spot *spot, const struct xb_field *field, void *target)
{
    const struct xb_spot verdict = xb_spot_member(spot->parent, "verdict");
    struct xb_health_report *health =
        spot->value ? xb_arena_alloc(&spot->loader->result->arena, 1, sizeof *health) : NULL;

    (void)field;
    *(struct xb_health_report **)target = health;
    if (!health)
        return;
    xb_load_word(&verdict, &(struct xb_field){.words = xb_health_names}, &health->verdict);
    xb_load_fields(spot, health_fields, health);
}
