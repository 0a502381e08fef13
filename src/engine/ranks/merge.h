/* Making one result, on rank 0, of what every rank found. */
#ifndef XB_ENGINE_RANKS_MERGE_H
#define XB_ENGINE_RANKS_MERGE_H

#include "engine/ranks/comm.h"
#include "result/result.h"

/*
 * Collective, after a test. A rank that `has_row` sends the last test of its result. On rank 0 that
 * test is replaced by what xb_merge_parts makes of them all; other ranks keep theirs. A soak never
 * adds up a test that the ranks do not share, so that every round has the same rows.
 */
xb_status xb_merge_test(struct xb_comm *comm, struct xb_result *result, bool has_row,
                        bool is_shared, xb_error *error);

/*
 * Appends one test made of a part from each rank, or a test for each part if they are not alike or
 * fill views. A part without a name is absent. The parts must lie in the result's arena, and their
 * notes are freed. False if memory ran out.
 */
bool xb_merge_parts(struct xb_result *result, struct xb_test_result *parts, int count,
                    bool is_shared);

/* Collective. Rank 0 gains each note that only other ranks have, under the first of those. */
xb_status xb_merge_notes(struct xb_comm *comm, struct xb_result *result, xb_error *error);

#endif
