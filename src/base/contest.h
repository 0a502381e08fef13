/*
 * Picks the fastest of a few candidates by timing them, so that noise seldom changes the outcome.
 *
 * Candidate 0 is the guess, and starts as the winner. Every candidate is timed twice. One that
 * looks clearly faster then meets the winner in pairs of turns, and replaces it by winning three
 * pairs clearly before it fails in two. Of challengers that are about equal, the earliest is taken.
 *
 *     struct xb_contest contest = xb_contest_start(count, 0.02);
 *
 *     for (size_t candidate; xb_contest_next(&contest, &candidate);)
 *         xb_contest_report(&contest, time_of(candidate));
 *     use(contest.winner);
 */
#ifndef XB_BASE_CONTEST_H
#define XB_BASE_CONTEST_H

#include <stdbool.h>
#include <stddef.h>

enum {
    XB_MAX_CANDIDATES = 16,
    /* A contest takes two turns for each candidate, and at most this many more. */
    XB_MAX_CHALLENGE_TURNS = 24
};

/* Callers read `winner`, which is valid at any time, and leave the rest alone. */
struct xb_contest {
    size_t winner;
    size_t count;
    double margin;
    size_t turns;
    size_t challenger; /* 0 while there is none */
    unsigned wins;     /* of the challenger, in pairs */
    unsigned failures;
    double first_of_pair;
    double least[XB_MAX_CANDIDATES];
    bool has_challenged[XB_MAX_CANDIDATES];
};

/*
 * `count` is from 1 to XB_MAX_CANDIDATES; a single candidate takes no turn. A win is clear if the
 * loser took longer by more than the fraction `margin`.
 */
struct xb_contest xb_contest_start(size_t count, double margin);

/* Gives the candidate to time now, or returns false if the contest is over. */
bool xb_contest_next(const struct xb_contest *contest, size_t *candidate);

/* Takes the time of that candidate, in any one unit. INFINITY says that it could not run. */
void xb_contest_report(struct xb_contest *contest, double time);

#endif
