/* The JSON format. result/json.h writes the stored keys; this folder adds the derived ones. */
#ifndef XB_REPORT_JSON_JSON_H
#define XB_REPORT_JSON_JSON_H

#include "analysis/views/grid.h"
#include "report/common/sink.h"
#include "result/json.h"

/* Writes a whole document, and takes the value's reference. */
void xb_json_write(struct xb_sink *sink, json_t *value);

/* A walk that writes a result with its derived keys. Free the arena afterwards. */
struct xb_json_writer {
    struct xb_schema_walk walk; /* first, so that a cursor leads back to the writer */
    struct xb_arena arena;
    const struct xb_grid *grids; /* of all the views; NULL until one is needed */
};

/* The `derive` hook of such a walk. */
json_t *xb_json_derive(const struct xb_schema_cursor *at);

/* The derived keys of one view. */
json_t *xb_json_grid(const struct xb_grid *grid);

/* The list of advice; null if the result has none. */
json_t *xb_json_advice(const struct xb_result *result);

#endif
