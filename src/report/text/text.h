/* The parts of the text format. */
#ifndef XB_REPORT_TEXT_TEXT_H
#define XB_REPORT_TEXT_TEXT_H

#include "report/tables/table.h"
#include "result/result.h"

/* A test's transfers, executors and total. Writes nothing if none of it was measured. */
void xb_text_measurements(struct xb_sink *sink, const struct xb_result *result,
                          const struct xb_test_result *test);

/* A test's transfers as a dry run lists them. */
void xb_text_planned(struct xb_sink *sink, const struct xb_result *result,
                     const struct xb_test_result *test);

/* The op and options of each transfer that is not a stream, and whatever else it measured. */
void xb_text_ops(struct xb_sink *sink, const struct xb_display *display,
                 const struct xb_test_result *test);

/* The counts of sub-executors that were tried, and each sub-executor's share, if it has them. */
void xb_text_sub_executors(struct xb_sink *sink, const struct xb_display *display,
                           const struct xb_test_result *test);

/* A line each for a test's own settings, limits, paces, extra passes and rotated buffers. */
void xb_text_test_settings(struct xb_sink *sink, const struct xb_display *display,
                           const struct xb_test_result *test);

/* Whether the views stand in for the test's own table. */
bool xb_is_summarised(const struct xb_result *result, const struct xb_test_result *test);

/* Each view that has cells. */
void xb_text_views(struct xb_sink *sink, const struct xb_result *result);

/* The notes of the tests that are summarised, each once. */
void xb_text_summarised_notes(struct xb_sink *sink, const struct xb_result *result);

/* The names and reasons of the first `most` tests that failed. */
void xb_text_failures(struct xb_sink *sink, const struct xb_result *result, size_t most);

/* In place of a table for each test: counts by group, the reasons for skips, and the failures. */
void xb_text_test_counts(struct xb_sink *sink, const struct xb_result *result);

/* A healthcheck's worst paths, its findings and its verdict. */
void xb_text_health(struct xb_sink *sink, const struct xb_result *result);
void xb_text_finding(struct xb_sink *sink, const struct xb_finding *finding);
const char *xb_verdict_word(xb_health verdict);

/* In place of that and the views, for several ranks. */
void xb_text_fleet(struct xb_sink *sink, const struct xb_result *result);

/* Writes nothing unless the run was a soak. */
void xb_text_soak(struct xb_sink *sink, const struct xb_result *result);

/* The matrix of a peer check. Writes nothing if it had no pair. */
void xb_text_peers(struct xb_sink *sink, const struct xb_result *result);

void xb_text_topology(struct xb_sink *sink, const struct xb_display *display,
                      const struct xb_machine *machine);

#endif
