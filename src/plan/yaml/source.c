#include <string.h>

#include "input/scanner.h"
#include "plan/yaml/source.h"

#define NO_BLOCK SIZE_MAX

/* It follows just enough of YAML to tell punctuation from the inside of a value. */
struct mender {
    struct xb_scanner rest; /* of the line */
    const char *taken;      /* how far the line has been copied or replaced */
    struct xb_text *out;
    size_t flow_depth;
    size_t key_indent;   /* of the latest key or dash outside brackets */
    size_t block_indent; /* lines indented beyond this belong to a "|" or ">" value */
    char quote;          /* that is open, or 0 */
};

static bool at_one_of(struct xb_scanner scanner, const char *ascii)
{
    return scanner.current && strchr(ascii, *scanner.at);
}

static bool before_blank(struct xb_scanner scanner)
{
    const char next = xb_scan_peek(scanner);

    return next == ' ' || next == '\0';
}

static void copy(struct mender *mender)
{
    xb_text_append(mender->out, mender->taken, (size_t)(mender->rest.next - mender->taken));
    mender->taken = mender->rest.next;
    xb_scan_advance(&mender->rest);
}

static void replace(struct mender *mender, char character)
{
    xb_text_append(mender->out, &character, 1);
    mender->taken = mender->rest.next;
    xb_scan_advance(&mender->rest);
}

static void copy_rest(struct mender *mender)
{
    while (mender->rest.current)
        copy(mender);
}

/* Whether only blanks lie between here and what ends a value. */
static bool at_value_end(const struct mender *mender, struct xb_scanner ahead)
{
    const bool after_blank = ahead.current == ' ';

    xb_scan_skip_blanks(&ahead);
    return !ahead.current || (after_blank && at_one_of(ahead, "#")) ||
           (mender->flow_depth > 0 && at_one_of(ahead, ",]}"));
}

/* A tab that indents something is left to be refused, since its width is anyone's guess. */
static void mend_indentation(struct mender *mender)
{
    struct xb_scanner ahead = mender->rest;

    xb_scan_skip_blanks(&ahead);

    const bool matters = ahead.current && !at_one_of(ahead, "#") && mender->flow_depth == 0;

    while (mender->rest.current == ' ')
        replace(mender, matters && *mender->rest.at == '\t' ? '\t' : ' ');
}

static void copy_quoted(struct mender *mender)
{
    while (mender->quote && mender->rest.current) {
        if (*mender->rest.at == mender->quote)
            mender->quote = '\0';
        else if (mender->quote == '"' && *mender->rest.at == '\\')
            copy(mender);
        if (mender->rest.current)
            copy(mender);
    }
}

static bool at_apostrophe(struct xb_scanner scanner)
{
    return at_one_of(scanner, "'") || strncmp(scanner.at, "’", strlen("’")) == 0;
}

/* Straightens curly quotes that enclose a whole value, and hold no quote of their own kind. */
static bool mend_quotes(struct mender *mender)
{
    struct xb_scanner close = mender->rest;
    bool has_apostrophe = false;

    if (close.current != '"' || at_apostrophe(close))
        return false;
    for (xb_scan_advance(&close); close.current; xb_scan_advance(&close)) {
        struct xb_scanner after = close;

        xb_scan_advance(&after);
        if (close.current == '"' && at_value_end(mender, after))
            break;
        if (close.current == '"' && !at_apostrophe(close))
            return false;
        has_apostrophe |= at_one_of(close, "'");
    }
    if (!close.current)
        return false;
    replace(mender, has_apostrophe ? '"' : '\'');
    while (mender->rest.at < close.at)
        copy(mender);
    replace(mender, has_apostrophe ? '"' : '\'');
    return true;
}

/* Returns whether it was a key. Only a key's colon is mended: in a value it is the user's text. */
static bool copy_plain(struct mender *mender, bool may_be_key)
{
    bool after_blank = false;

    mender->taken = mender->rest.at;
    do {
        after_blank = mender->rest.current == ' ';
        copy(mender);
        if (may_be_key && mender->rest.current == ':' && before_blank(mender->rest)) {
            replace(mender, ':');
            return true;
        }
    } while ((after_blank && mender->rest.current == ' ') || !at_value_end(mender, mender->rest));
    return false;
}

static void mend_tokens(struct mender *mender)
{
    bool in_value = false;

    for (copy_quoted(mender); mender->rest.current; copy_quoted(mender)) {
        const struct xb_scanner here = mender->rest;

        if (here.current == ' ') {
            replace(mender, ' ');
        } else if (at_one_of(here, "#")) {
            copy_rest(mender);
        } else if (at_one_of(here, "|>") && mender->flow_depth == 0) {
            mender->block_indent = mender->key_indent;
            copy_rest(mender);
        } else if (here.current == '-' && before_blank(here) && !in_value) {
            mender->key_indent = here.position.column - 1;
            replace(mender, '-');
        } else if (at_one_of(here, "[{]},:")) {
            mender->flow_depth += at_one_of(here, "[{");
            mender->flow_depth -= at_one_of(here, "]}") && mender->flow_depth > 0;
            in_value = at_one_of(here, ":");
            replace(mender, here.current);
        } else if (at_one_of(here, "\"'")) {
            mender->quote = *here.at;
            replace(mender, *here.at);
        } else if (at_one_of(here, "&*!")) {
            while (mender->rest.current && mender->rest.current != ' ' &&
                   !at_one_of(mender->rest, ",]}"))
                copy(mender);
        } else if (!mend_quotes(mender) && copy_plain(mender, !in_value)) {
            mender->key_indent = here.position.column - 1;
            in_value = true;
        }
    }
}

static void mend_line(struct mender *mender)
{
    mend_indentation(mender);

    const size_t indent = mender->rest.position.column - 1;

    if (mender->rest.current && indent <= mender->block_indent)
        mender->block_indent = NO_BLOCK;
    if (mender->block_indent == NO_BLOCK)
        mend_tokens(mender);
    else
        copy_rest(mender);
}

void xb_yaml_mend(const char *text, struct xb_text *mended)
{
    struct mender mender = {.out = mended, .block_indent = NO_BLOCK};

    while (*text) {
        const size_t length = (size_t)(strchrnul(text, '\n') - text);

        mender.rest = xb_scan_open(text, length, (struct xb_position){.column = 1});
        mender.taken = text;
        /* A Markdown fence that was pasted with the plan. No YAML can start with one. */
        if (mender.quote || strncmp(text, "```", strlen("```")) != 0)
            mend_line(&mender);
        xb_text_append(mended, "\n", 1);
        text += length + (text[length] == '\n');
    }
}
