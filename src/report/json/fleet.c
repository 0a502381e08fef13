/* A healthcheck of several ranks as JSON. */
#include "analysis/health/fleet_summary.h"
#include "report/json/json.h"

static json_t *member_list(const struct xb_result *result)
{
    json_t *array = json_array();

    for (size_t r = 0; r < result->health->member_count; r++) {
        const struct xb_fleet_member *member = &result->health->members[r];
        const struct xb_json_member members[] = {
            {"rank", xb_json_count(r)},
            {"host", xb_json_text(result->machine->ranks[r].host)},
            {"verdict", xb_json_text(xb_health_names[member->verdict])},
            {"paths", xb_json_count(member->paths)},
            {"passed", xb_json_count(member->passed)},
            {"unverified", xb_json_count(member->unverified)},
        };

        array = xb_json_append(array, XB_JSON_OBJECT(members));
    }
    return array;
}

static json_t *group_object(const struct xb_fleet_group *group)
{
    struct xb_json_member members[2 + XB_COUNT(group->verdicts)] = {
        {"hardware", xb_json_text(group->hardware)}, {"ranks", xb_json_count(group->ranks)}};

    for (size_t v = 0; v < XB_COUNT(group->verdicts); v++)
        members[2 + v] =
            (struct xb_json_member){xb_health_names[v], xb_json_count(group->verdicts[v])};
    return XB_JSON_OBJECT(members);
}

json_t *xb_json_fleet(const struct xb_result *result)
{
    if (!xb_is_fleet(result))
        return json_null();

    struct xb_arena arena = {0};
    const struct xb_fleet_summary summary = xb_fleet_summary_of(result, &arena);
    json_t *drain = arena.failed ? NULL : json_array();
    json_t *groups = json_array();

    for (size_t d = 0; d < summary.drain_count; d++)
        drain = xb_json_append(drain, xb_json_text(summary.drain[d]));
    for (size_t g = 0; g < summary.group_count; g++)
        groups = xb_json_append(groups, group_object(&summary.groups[g]));
    xb_arena_free(&arena);

    const struct xb_json_member members[] = {
        {"drain", drain}, {"groups", groups}, {"ranks", member_list(result)}};

    return XB_JSON_OBJECT(members);
}
