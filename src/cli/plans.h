/* From a command's words to a plan: which word is the size, and what the others are. */
#ifndef XB_CLI_PLANS_H
#define XB_CLI_PLANS_H

#include "cli/arguments.h"

/* Each sets the `size` setting if one of the words is a size. There is at least one word. */
typedef xb_status planner(const xb_session *session, xb_settings *settings, struct words words,
                          xb_plan **plan, xb_error *error);

planner plan_file;
planner plan_line;
planner plan_preset; /* for words in which preset_among finds one */
planner plan_any;

/* Runs a planner. Notes a size that displaces --size, or hints at a slip if the words are wrong. */
xb_status plan_with_hints(planner *make_plan, const xb_session *session,
                          const struct arguments *arguments, struct words words, xb_plan **plan,
                          xb_error *error);

/* The preset that the words name first, or after a size; or NULL. */
const char *preset_among(struct words words);

/* Gives the error a hint if the word is close to a preset's name, and tells whether it was. */
bool hint_at_preset(const char *word, xb_error *error);

/* Whether the word is "-" or names something that exists: on rank 0, if there is a session. */
bool names_input(const xb_session *session, const char *word);

/* Whether the word holds what only a config line would: a blank or an arrow. */
bool has_line_marks(const char *word);

xb_status plan_path(const xb_session *session, const xb_settings *settings, const char *path,
                    struct words arguments, xb_plan **plan, xb_error *error);

/* The words with a space between each two, to free(). NULL if memory ran out. */
char *join_words(const char **items, size_t count);

#endif
