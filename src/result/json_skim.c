#include "result/json_skim.h"

#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/utf8.h"
#include "result/json.h"
#include "result/json_file.h"

enum { DEEPEST = 32 };

/* The result's own reader takes a file that would leave more than this, one test at a time. */
#define MOST_KEPT_BYTES ((size_t)4 << 20)

/*
 * What to leave out of an object, or of each object in a list. A key that has no rule is kept, so a
 * new field reaches the judge without a change here. A list of rules ends with {0}.
 */
struct rule {
    const char *key;
    size_t length;
    const struct rule *inside; /* NULL leaves the whole member out */
    const char *only_if;       /* the value, if just that one means the same as a missing key */
};

/* clang-format off */
#define WITHIN(key, rules) {key, sizeof(key) - 1, rules, NULL}
#define DROP_IF(key, value) {key, sizeof(key) - 1, NULL, value}
#define DROP(key) WITHIN(key, NULL)
#define DROP_SAMPLES                                                                               \
    DROP("spread"), DROP("interval"), DROP("percentiles_ns"), DROP("samples_ns"),                  \
    DROP("sample_stride")

static const struct rule keep_all[] = {{0}};
static const struct rule summary[] = {
    DROP("mean"), DROP("min"), DROP("max"), DROP("deviation"), DROP("spread"), DROP("interval"),
    DROP("count"), {0}};
static const struct rule measure[] = {
    WITHIN("gb_per_s", summary), WITHIN("time_ns", summary), DROP("bytes"), DROP_SAMPLES, {0}};
static const struct rule transfer[] = {
    WITHIN("gb_per_s", summary), WITHIN("time_ns", summary), DROP_SAMPLES,
    DROP("busy_ns"), DROP("busy_samples_ns"), DROP("samples_bytes"), DROP("traffic_bytes"),
    DROP("traffic_gb_per_s"), DROP("peak_gb_per_s"), DROP("share_of_peak"), DROP("kernel"),
    DROP("start_ns"), DROP("end_ns"), DROP("units"), DROP("shares"), DROP("passes"),
    DROP("buffers"), DROP("runs"), DROP("bytes"), DROP("cached"), DROP_IF("at_fault", "false"),
    DROP("unit_changes"), DROP_IF("op", "\"stream\""), {0}};
static const struct rule executor[] = {
    DROP("event_ns"), DROP("wall_ns"), DROP("bytes"), DROP("gb_per_s"), DROP("time_ns"),
    DROP_SAMPLES, {0}};
static const struct rule gpu_state[] = {DROP_IF("throttle_reasons", "[]"), {0}};
static const struct rule test[] = {
    WITHIN("transfers", transfer), WITHIN("executors", executor), WITHIN("combined", measure),
    DROP("aggregate"), DROP("cells"), DROP("notes"), DROP("trials"), DROP("overlap"),
    DROP("start_skew_ns"), WITHIN("gpu_states", gpu_state), DROP_IF("settings", "{}"),
    DROP_IF("has_limits", "false"), DROP_IF("limits_excused", "false"),
    DROP_IF("lower_bound", "false"), {0}};
/* A new verdict takes only the rates of the baseline and the fleet from the old one's paths. */
static const struct rule references[] = {
    DROP("peak"), DROP("siblings"), DROP("limit"), DROP("floor"), {0}};
static const struct rule judged_path[] = {
    WITHIN("against", references), DROP("name"), DROP("verdict"), DROP("gb_per_s"),
    DROP("attempts"), {0}};
static const struct rule health[] = {WITHIN("paths", judged_path), {0}};
static const struct rule node[] = {DROP("cpus"), {0}};
static const struct rule machine[] = {WITHIN("nodes", node), {0}};
static const struct rule root[] = {
    WITHIN("machine", machine), WITHIN("health", health), WITHIN("tests", test), DROP("views"),
    {0}};
/* clang-format on */

/* Each skip_ and take_ function returns the end of what it read, or NULL if that is malformed. */

static inline const char *skip_blanks(const char *at)
{
    for (;; at++) {
        while (*at == ' ')
            at++;
        if (*at != '\n' && *at != '\r' && *at != '\t')
            return at;
    }
}

static const char *skip_escape(const char *at)
{
    if (at[1] == 'u')
        return strspn(at + 2, "0123456789abcdefABCDEF") >= 4 ? at + 6 : NULL;
    return at[1] && strchr("\"\\/bfnrt", at[1]) ? at + 2 : NULL;
}

static const char *skip_character(const char *at)
{
    uint32_t code;
    const size_t length = xb_utf8_decode(at, at + strnlen(at, sizeof code), &code);

    return length > 0 ? at + length : NULL;
}

static inline const char *skip_string(const char *at)
{
    for (at++; at;) {
        const unsigned char byte = (unsigned char)*at;

        if (byte == '"')
            return at + 1;
        if (byte < ' ')
            return NULL;
        if (byte == '\\')
            at = skip_escape(at);
        else
            at = byte < 0x80 ? at + 1 : skip_character(at);
    }
    return NULL;
}

static inline const char *skip_digits(const char *at)
{
    const char *start = at;

    while (*at >= '0' && *at <= '9')
        at++;
    return at > start ? at : NULL;
}

static const char *skip_number(const char *at)
{
    at += *at == '-';
    at = *at == '0' ? at + 1 : skip_digits(at);
    if (at && *at == '.')
        at = skip_digits(at + 1);
    if (at && (*at == 'e' || *at == 'E'))
        at = skip_digits(at + 1 + (at[1] == '+' || at[1] == '-'));
    return at;
}

static inline const char *skip_word(const char *at, const char *word)
{
    return strncmp(at, word, strlen(word)) == 0 ? at + strlen(word) : NULL;
}

static const char *skip_scalar(const char *at)
{
    switch (*at) {
    case '"':
        return skip_string(at);
    case 'n':
        return skip_word(at, "null");
    case 't':
        return skip_word(at, "true");
    case 'f':
        return skip_word(at, "false");
    default:
        return skip_number(at);
    }
}

/* Where the copy has got to. It is never longer than the original. */
struct skimmer {
    char *out;
    int depth;
};

static void keep(struct skimmer *skimmer, const char *start, const char *end)
{
    memcpy(skimmer->out, start, (size_t)(end - start));
    skimmer->out += end - start;
}

static const struct rule *rules_inside(const struct rule *rules, const char *key, size_t length,
                                       const char *value)
{
    for (; rules->key; rules++)
        if (rules->length == length && memcmp(rules->key, key, length) == 0)
            return rules->only_if && !skip_word(value, rules->only_if) ? keep_all : rules->inside;
    return keep_all;
}

/* NOLINTBEGIN(misc-no-recursion): the depth is limited. */

/* In these three, NULL `rules` mean that nothing is kept. */
static const char *take_value(struct skimmer *skimmer, const char *at, const struct rule *rules);

static const char *take_item(struct skimmer *skimmer, const char *at, bool has_key,
                             const struct rule *rules)
{
    const char *key = at;
    const char *key_end = at;

    if (has_key) {
        key_end = *at == '"' ? skip_string(at) : NULL;
        at = key_end ? skip_blanks(key_end) : "";
        if (*at != ':')
            return NULL;
        at = skip_blanks(at + 1);
        rules = rules && *at != 'n' ? rules_inside(rules, key + 1, (size_t)(key_end - key) - 2, at)
                                    : NULL;
    }
    if (rules && skimmer->out[-1] != '{' && skimmer->out[-1] != '[')
        *skimmer->out++ = ',';
    if (rules && has_key) {
        keep(skimmer, key, key_end);
        *skimmer->out++ = ':';
    }
    return take_value(skimmer, at, rules);
}

static const char *take_items(struct skimmer *skimmer, const char *at, const struct rule *rules)
{
    const char closing = *at == '{' ? '}' : ']';

    if (rules)
        *skimmer->out++ = *at;
    at = skip_blanks(at + 1);
    for (bool has_more = *at != closing; has_more;) {
        at = take_item(skimmer, at, closing == '}', rules);
        if (!at)
            return NULL;
        at = skip_blanks(at);
        has_more = *at == ',';
        at = has_more ? skip_blanks(at + 1) : at;
    }
    if (*at != closing)
        return NULL;
    if (rules)
        *skimmer->out++ = closing;
    return at + 1;
}

static const char *take_value(struct skimmer *skimmer, const char *at, const struct rule *rules)
{
    const char *end;

    if (*at == '{' || *at == '[') {
        end = ++skimmer->depth <= DEEPEST ? take_items(skimmer, at, rules) : NULL;
        skimmer->depth--;
        return end;
    }
    end = skip_scalar(at);
    if (end && rules)
        keep(skimmer, at, end);
    return end;
}

/* NOLINTEND(misc-no-recursion) */

bool xb_json_skim(const char *json, size_t length, struct xb_text *kept)
{
    const char *start = skip_blanks(json);

    if (*start != '{' || !XB_RESERVE(kept->data, kept->capacity, length + 1))
        return false;

    struct skimmer skimmer = {.out = kept->data};
    const char *end = take_value(&skimmer, start, root);

    *skimmer.out = '\0';
    kept->length = (size_t)(skimmer.out - kept->data);
    return end && skip_blanks(end) == json + length;
}

/* Only a regular file can be read a second time. */
static bool read_regular_file(const char *path, struct xb_text *text)
{
    struct stat facts;

    if (strcmp(path, "-") == 0 || stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) ||
        (size_t)facts.st_size > XB_MAX_INPUT_BYTES ||
        !XB_RESERVE(text->data, text->capacity, (size_t)facts.st_size + 1))
        return false;

    FILE *file = fopen(path, "rbe");

    if (!file)
        return false;
    text->length = fread(text->data, 1, (size_t)facts.st_size, file);
    text->data[text->length] = '\0';
    fclose(file);
    return true;
}

/* The result's own reader decodes any file that is not plain JSON, or says what is wrong with it.
 */
xb_status xb_result_skim(const char *path, struct xb_text *buffer, xb_result **result,
                         xb_error *error)
{
    struct xb_json_file file = {.name = path};
    struct xb_text kept = {0};

    if (read_regular_file(path, buffer) && xb_json_skim(buffer->data, buffer->length, &kept) &&
        kept.length <= MOST_KEPT_BYTES)
        file.root = json_loadb(kept.data, kept.length, JSON_REJECT_DUPLICATES, NULL);
    xb_text_free(&kept);
    if (!file.root)
        return xb_result_read(path, result, error);

    const xb_status status = xb_load_result(&file, result, error);

    xb_json_file_close(&file);
    return status;
}
