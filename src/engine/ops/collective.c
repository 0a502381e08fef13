/*
 * The handler of `collective`. Out of place, every call goes from the source to the destination.
 * In place, a call overwrites its input, so all calls but an iteration's last work in the source.
 * The last works in the destination, whose input is fresh, and so its result can be checked.
 */
#include "engine/ops/handler.h"

enum { SOURCE, DESTINATION };

/* float32 holds every integer up to twice this, so no order of adding can change a sum. */
#define HALF_OF_EXACT (UINT32_C(1) << 23)

static const struct xb_collective_options *options_of(const struct xb_op_context *op)
{
    return &op->job->options.collective;
}

/* The sum of the inputs of `count` members, from member `first` on. */
static struct xb_pattern sum_of(struct xb_membership group, int first, int count)
{
    struct xb_pattern pattern = {.kind = XB_PATTERN_SUMMANDS,
                                 .transfer = (uint32_t)group.key,
                                 .source_count = (uint32_t)count,
                                 .modulus = HALF_OF_EXACT / (uint32_t)group.count};

    for (int member = first; member < first + count; member++)
        pattern.bias += 1 + xb_pattern_key(pattern.transfer, (uint32_t)member) % pattern.modulus;
    return pattern;
}

/* Data that is only moved can be random in every bit. */
static struct xb_pattern input_of(const struct xb_collective_options *options, int member)
{
    if (xb_collective_class(options->operation)->reduces)
        return sum_of(options->member, member, 1);
    /* The members of all_gather each hold their own part of one pattern. */
    return (struct xb_pattern){.kind = XB_PATTERN_COMPRESSIBLE,
                               .line_percent = {100},
                               .transfer = (uint32_t)options->member.key,
                               .first_source =
                                   options->operation == XB_ALL_GATHER ? 0 : (uint32_t)member,
                               .source_count = 1};
}

static struct xb_piece piece_of(uint32_t endpoint, struct xb_part part)
{
    const uint64_t first = part.offset / XB_WORD_BYTES;

    return (struct xb_piece){endpoint, first, part.bytes / XB_WORD_BYTES, first};
}

static xb_status write_input(const struct xb_op_context *op, uint32_t endpoint, xb_error *error)
{
    const struct xb_collective_options *options = options_of(op);
    const struct xb_pattern input = input_of(options, options->member.index);

    return xb_op_fill_piece(op, piece_of(endpoint, xb_collective_input(options, op->job->bytes)),
                            &input, error);
}

/* The output of all_to_all has a piece from each member. Any other is one piece. */
static int count_pieces(const struct xb_collective_options *options)
{
    return options->operation == XB_ALL_TO_ALL ? options->member.count : 1;
}

static struct xb_piece output_piece(const struct xb_op_context *op, int sender,
                                    struct xb_pattern *pattern)
{
    const struct xb_collective_options *options = options_of(op);
    struct xb_piece piece = piece_of(DESTINATION, xb_collective_output(options, op->job->bytes));

    *pattern = xb_collective_class(options->operation)->reduces
                   ? sum_of(options->member, 0, options->member.count)
                   : input_of(options, sender);
    if (options->operation == XB_ALL_TO_ALL) {
        piece.count /= (uint64_t)options->member.count;
        piece.first = (uint64_t)sender * piece.count;
        piece.first_of_pattern = (uint64_t)options->member.index * piece.count;
    }
    return piece;
}

static xb_status fill(const struct xb_op_context *op, xb_error *error)
{
    return write_input(op, SOURCE, error);
}

/* This poisons before every arm, since even an iteration that is discarded uses up its input. */
static xb_status prepare(const struct xb_op_context *op, xb_error *error)
{
    if (!op->is_checked)
        return XB_OK;
    for (int sender = 0; sender < count_pieces(options_of(op)); sender++) {
        struct xb_pattern poison;
        const struct xb_piece piece = output_piece(op, sender, &poison);

        poison.flip = ~0u;
        XB_TRY(xb_op_fill_piece(op, piece, &poison, error));
    }
    return options_of(op)->in_place ? write_input(op, DESTINATION, error) : XB_OK;
}

static xb_status check(const struct xb_op_context *op, xb_error *error)
{
    uint64_t wrong_words = 0;

    XB_TRY(xb_op_damage(op, DESTINATION, error));
    for (int sender = 0; sender < count_pieces(options_of(op)); sender++) {
        struct xb_pattern expected;
        const struct xb_piece piece = output_piece(op, sender, &expected);
        struct xb_pattern_match match;

        XB_TRY(xb_op_verify_piece(op, piece, &expected, &match, error));
        wrong_words += match.wrong_words;
    }
    op->mismatch->wrong_words = wrong_words;
    return XB_OK;
}

const struct xb_op_handler xb_collective_handler = {
    .fill = fill, .prepare = prepare, .check = check};
