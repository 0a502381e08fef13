#include "base/contest.h"

#include "base/macros.h"

/* One failure is forgiven, or a single interruption would cost a far faster candidate its win. */
enum { SCREENING_ROUNDS = 2, WINS_NEEDED = 3, FAILURES_FORGIVEN = 1 };
enum { LONGEST_CHALLENGE_TURNS = 2 * (WINS_NEEDED + FAILURES_FORGIVEN) };

struct xb_contest xb_contest_start(size_t count, double margin)
{
    return (struct xb_contest){.count = count, .margin = margin};
}

static size_t screening_turns(const struct xb_contest *contest)
{
    return contest->count > 1 ? SCREENING_ROUNDS * contest->count : 0;
}

static bool is_clearly_less(const struct xb_contest *contest, double time, double other)
{
    return time * (1 + contest->margin) < other;
}

/* Interruptions only add time, so a candidate's least time is the best measure of it. */
static bool looks_faster(const struct xb_contest *contest, size_t candidate, size_t other)
{
    return is_clearly_less(contest, contest->least[candidate], contest->least[other]);
}

static bool may_challenge(const struct xb_contest *contest, size_t candidate)
{
    return !contest->has_challenged[candidate] && looks_faster(contest, candidate, contest->winner);
}

static bool is_outdone(const struct xb_contest *contest, size_t candidate)
{
    for (size_t other = 1; other < contest->count; other++)
        if (may_challenge(contest, other) && looks_faster(contest, other, candidate))
            return true;
    return false;
}

static void choose_challenger(struct xb_contest *contest)
{
    contest->challenger = 0;
    contest->wins = 0;
    contest->failures = 0;
    if (contest->turns + LONGEST_CHALLENGE_TURNS >
        screening_turns(contest) + XB_MAX_CHALLENGE_TURNS)
        return;
    for (size_t candidate = 1; candidate < contest->count; candidate++) {
        if (may_challenge(contest, candidate) && !is_outdone(contest, candidate)) {
            contest->challenger = candidate;
            contest->has_challenged[candidate] = true;
            return;
        }
    }
}

/* The two go first in turn, so that neither gains from a drift or from following the other. */
static bool is_challengers_turn(const struct xb_contest *contest)
{
    return contest->turns % 2 == (contest->wins + contest->failures) % 2;
}

bool xb_contest_next(const struct xb_contest *contest, size_t *candidate)
{
    if (contest->turns < screening_turns(contest)) {
        *candidate = contest->turns % contest->count;
        return true;
    }
    *candidate = is_challengers_turn(contest) ? contest->challenger : contest->winner;
    return contest->challenger != 0;
}

static void judge_pair(struct xb_contest *contest, double challengers_time, double winners_time)
{
    if (is_clearly_less(contest, challengers_time, winners_time) &&
        looks_faster(contest, contest->challenger, contest->winner))
        contest->wins++;
    else
        contest->failures++;
    if (contest->wins == WINS_NEEDED)
        contest->winner = contest->challenger;
    if (contest->wins == WINS_NEEDED || contest->failures > FAILURES_FORGIVEN)
        choose_challenger(contest);
}

void xb_contest_report(struct xb_contest *contest, double time)
{
    size_t candidate;

    if (!xb_contest_next(contest, &candidate))
        return;
    contest->least[candidate] =
        contest->turns < contest->count ? time : XB_LESSER(contest->least[candidate], time);
    contest->turns++;
    if (contest->turns < screening_turns(contest))
        return;
    if (contest->turns == screening_turns(contest))
        choose_challenger(contest);
    else if (contest->turns % 2 == 1)
        contest->first_of_pair = time;
    else if (candidate == contest->challenger)
        judge_pair(contest, time, contest->first_of_pair);
    else
        judge_pair(contest, contest->first_of_pair, time);
}
