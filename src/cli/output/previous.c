#include "cli/output/file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

bool is_an_input(const char *path, struct words words)
{
    struct stat output;
    struct stat input;

    if (stat(path, &output) != 0)
        return false;
    for (size_t w = 0; w < words.count; w++) {
        const char *word = words.items[w];
        const int found = strcmp(word, "-") == 0 ? fstat(STDIN_FILENO, &input) : stat(word, &input);

        if (found == 0 && input.st_dev == output.st_dev && input.st_ino == output.st_ino)
            return true;
    }
    return false;
}

static xb_report_content content_of(const struct previous *previous)
{
    struct stat facts;

    if (stat(previous->file->target, &facts) != 0 || facts.st_size == 0)
        return XB_CONTENT_NO_TESTS;

    FILE *earlier = fopen(previous->file->target, "re");

    if (!earlier)
        return XB_CONTENT_COMPLETE;

    const xb_report_content content = xb_report_inspect(previous->format, earlier);

    fclose(earlier);
    return content;
}

static bool add_suffix(char path[PATH_MAX], const char *suffix)
{
    const size_t length = strlen(path);

    errno = ENAMETOOLONG;
    return (size_t)snprintf(path + length, PATH_MAX - length, "%s", suffix) < PATH_MAX - length;
}

xb_status previous_keep(struct previous *previous, xb_error *error)
{
    const xb_report_content content = content_of(previous);
    struct previous kept = *previous;
    struct stat facts;
    bool fits;

    if (content == XB_CONTENT_NO_TESTS)
        return XB_OK;
    kept.suffix = content == XB_CONTENT_COMPLETE ? ".previous" : ".unfinished";
    kept.is_new = true;
    memcpy(kept.path, kept.file->target, sizeof kept.path);
    do
        fits = add_suffix(kept.path, kept.suffix);
    while (fits && lstat(kept.path, &facts) == 0);
    if (fits && rename(kept.file->target, kept.path) == 0)
        *previous = kept;
    else if (errno != ENOENT) /* Another copy of the program may just have moved it. */
        return FAIL(error, XB_ERROR_INPUT, "cannot keep what it holds as %s: %s", kept.path,
                    strerror(errno));
    return XB_OK;
}

/* If the rename fails, the file keeps its temporary name, which previous_warn then reports. */
void previous_rename(struct previous *previous)
{
    char proper[PATH_MAX];

    if (!previous->suffix)
        return;
    memcpy(proper, previous->file->target, sizeof proper);
    while (add_suffix(proper, previous->suffix) && strcmp(proper, previous->path) != 0) {
        if (!is_an_input(proper, *previous->inputs) && rename(previous->path, proper) == 0) {
            memcpy(previous->path, proper, sizeof proper);
            previous->is_new = false;
            break;
        }
    }
    previous->suffix = NULL;
}

void previous_keep_another_runs(struct previous *previous)
{
    xb_error ignored;

    if (content_of(previous) == XB_CONTENT_COMPLETE && previous_keep(previous, &ignored) == XB_OK)
        previous_rename(previous);
}

void previous_warn(const struct previous *previous, const char *path)
{
    if (previous->path[0])
        say_warning("what %s held is kept as %s", path, previous->path);
}

void previous_set_aside(const char *path, const char *format, struct words inputs)
{
    struct output_file file;
    struct previous previous = {.file = &file, .format = format, .inputs = &inputs};
    struct stat facts;
    xb_error ignored;

    if (!format || stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) ||
        is_an_input(path, inputs) || output_file_open(path, &file, &ignored) != XB_OK)
        return;
    output_file_discard(&file);
    previous_keep(&previous, &ignored);
    previous_rename(&previous);
    previous_warn(&previous, path);
}

void previous_restore(const struct previous *previous)
{
    if (previous->path[0])
        rename(previous->path, previous->file->target);
}

void previous_drop(const struct previous *previous)
{
    if (previous->is_new)
        unlink(previous->path);
}
