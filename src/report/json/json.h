/*
 * The parts of the JSON format. Every call that returns a value gives a new reference, or NULL if
 * memory ran out. Every call that takes a value takes its reference too, and passes a NULL on. So a
 * tree is built without checks, and checked once.
 */
#ifndef XB_REPORT_JSON_JSON_H
#define XB_REPORT_JSON_JSON_H

#include <jansson.h>

#include "report/common/sink.h"
#include "result/result.h"

struct xb_json_member {
    const char *key;
    json_t *value;
};

/* Adds members, in order, and returns the object. */
json_t *xb_json_extend(json_t *object, const struct xb_json_member *members, size_t count);
#define XB_JSON_OBJECT(members) xb_json_extend(json_object(), members, XB_COUNT(members))

/* Returns the array. */
json_t *xb_json_append(json_t *array, json_t *item);

json_t *xb_json_text(const char *text); /* null for NULL; takes any bytes */
json_t *xb_json_figure(double value);   /* null if it is not finite */
json_t *xb_json_count(uint64_t count);  /* 0 is a count like any other */
json_t *xb_json_known(uint64_t count);  /* null for 0 */
json_t *xb_json_index(int index);       /* null if it is negative */
json_t *xb_json_integers(const int *items, size_t count);
json_t *xb_json_figures(const double *items, size_t count);
/* A setting's canonical text as its type says. A word for a number, such as "auto", stays one. */
json_t *xb_json_typed(const char *type, const char *text);
json_t *xb_json_verdict(enum xb_verdict verdict); /* null if it was not checked */
json_t *xb_json_cached(enum xb_cache_use cache);
json_t *xb_json_notes(const struct xb_notes *notes);

/* Writes a value that stands `depth` levels in. Lists of numbers take one line, not one each. */
void xb_json_write(struct xb_sink *sink, json_t *value, size_t depth);
/* Writes an object's members without its braces, so that the caller can write more after them. */
void xb_json_write_members(struct xb_sink *sink, json_t *object, size_t depth);
void xb_json_new_line(struct xb_sink *sink, size_t depth);

json_t *xb_json_machine(const struct xb_machine *machine);
json_t *xb_json_display(const struct xb_display *display);
json_t *xb_json_settings(const struct xb_setting_record *records, size_t count);
/* The same with each one's type, which a reader cannot look up in the table of settings. */
json_t *xb_json_parameters(const struct xb_setting_record *records, size_t count);
json_t *xb_json_views(const struct xb_result *result);
json_t *xb_json_cells(const struct xb_test_result *test, const struct xb_view *views);
/* Adds the members that depend on a transfer's op, and returns the object. */
json_t *xb_json_add_op(json_t *object, const struct xb_transfer_result *row);
json_t *xb_json_throttles(int clock_mhz, uint32_t bits); /* null if the clock was not read */
json_t *xb_json_fleet(const struct xb_result *result);   /* null unless it judged several ranks */
json_t *xb_json_health(const struct xb_result *result);  /* null unless it judged */
json_t *xb_json_soak(const struct xb_soak_report *soak); /* null for NULL */
json_t *xb_json_soak_series(const struct xb_soak_series *series); /* null for NULL */
json_t *xb_json_rank(const struct xb_machine *machine, int rank); /* null for a lone process */
json_t *xb_json_gpu_states(const struct xb_machine *machine, const struct xb_test_result *test);
json_t *xb_json_test(const struct xb_result *result, const struct xb_test_result *test);

#endif
