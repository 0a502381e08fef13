/* Keeping out of a warning the words that scripts around TransferBench react to. */
#ifndef XB_CLI_DIALECT_TRANSFERBENCH_WORDS_H
#define XB_CLI_DIALECT_TRANSFERBENCH_WORDS_H

/*
 * The text without them, to free(); NULL if memory ran out. Ours are put in other words. In any
 * other, such as part of a file's name, the first letter is spelled as \xNN.
 */
char *without_triggers(const char *text);

#endif
