#include "previous.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "messages.h"

#define SUFFIX ".previous"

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

bool previous_is_needed(const struct output_file *file, const char *format)
{
    struct stat facts;

    if (stat(file->target, &facts) != 0 || facts.st_size == 0)
        return false;

    FILE *earlier = fopen(file->target, "re");
    const bool is_incomplete = earlier && xb_report_is_marked_incomplete(format, earlier);

    if (earlier)
        fclose(earlier);
    return !is_incomplete;
}

static bool add_suffix(char path[PATH_MAX])
{
    const size_t length = strlen(path);

    errno = ENAMETOOLONG;
    return (size_t)snprintf(path + length, PATH_MAX - length, SUFFIX) < PATH_MAX - length;
}

bool previous_exists(const struct output_file *file)
{
    char path[PATH_MAX];
    struct stat facts;

    memcpy(path, file->target, sizeof path);
    return add_suffix(path) && lstat(path, &facts) == 0;
}

xb_status previous_keep(struct previous *previous, const struct output_file *file,
                        const char *format, struct words inputs, xb_error *error)
{
    struct previous kept;
    struct stat facts;
    bool fits;

    if (!previous_is_needed(file, format))
        return XB_OK;
    memcpy(kept.path, file->target, sizeof kept.path);
    do
        fits = add_suffix(kept.path);
    while (fits && is_an_input(kept.path, inputs));
    kept.is_new = fits && lstat(kept.path, &facts) != 0;
    if (fits && rename(file->target, kept.path) == 0)
        *previous = kept;
    else if (errno != ENOENT) /* Another copy of the program may just have moved it. */
        return FAIL(error, XB_ERROR_INPUT, "cannot keep what it holds as %s: %s", kept.path,
                    strerror(errno));
    return XB_OK;
}

void previous_tell(const struct previous *previous, const char *path)
{
    if (previous->path[0])
        say_warning("what %s held is kept as %s", path, previous->path);
}

void previous_set_aside(const char *path, struct words inputs)
{
    const char *format = xb_format_for_path(path);
    struct previous previous = {0};
    struct output_file file;
    struct stat facts;
    xb_error ignored;

    if (!format || stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) ||
        is_an_input(path, inputs) || output_file_open(path, &file, &ignored) != XB_OK)
        return;
    output_file_discard(&file);
    previous_keep(&previous, &file, format, inputs, &ignored);
    previous_tell(&previous, path);
}

void previous_restore(const struct previous *previous, const struct output_file *file)
{
    if (previous->path[0])
        rename(previous->path, file->target);
}

void previous_drop(const struct previous *previous)
{
    if (previous->is_new)
        unlink(previous->path);
}
