#include "machine/cgroup.h"

#include <stdio.h>
#include <string.h>

static bool lists(const char *comma_list, const char *word)
{
    return strstr(xb_path(",%s,", comma_list).text, xb_path(",%s,", word).text) != NULL;
}

/* Each line reads "number:controllers:group". */
static bool find_group(const char *root, const char *controller, struct xb_path *group)
{
    struct xb_text text = {0};
    char *rest = xb_sysfs_read(root, "proc/self/cgroup", &text) ? text.data : NULL;
    bool found = false;

    while (rest && !found) {
        char *line = strsep(&rest, "\n");

        strsep(&line, ":");

        const char *controllers = strsep(&line, ":");

        found = line && lists(controllers, controller);
        if (found)
            *group = xb_path("%s", line);
    }
    xb_text_free(&text);
    return found;
}

struct mount {
    struct xb_path top; /* the group that the folder shows */
    struct xb_path folder;
};

/* The line reads "id parent device top folder ... - file-system source options". */
static bool parse_mount(const char *line, const char *controller, struct mount *mount)
{
    const char *tail = strstr(line, " - ");
    char file_system[16];
    char options[256];

    return tail && sscanf(tail, " - %15s %*s %255s", file_system, options) == 2 &&
           strcmp(file_system, controller[0] ? "cgroup" : "cgroup2") == 0 &&
           (controller[0] == '\0' || lists(options, controller)) &&
           sscanf(line, "%*s %*s %*s %1023s %1023s", mount->top.text, mount->folder.text) == 2;
}

static bool find_mount(const char *root, const char *controller, struct mount *mount)
{
    struct xb_text text = {0};
    char *rest = xb_sysfs_read(root, "proc/self/mountinfo", &text) ? text.data : NULL;
    bool found = false;

    while (rest && !found)
        found = parse_mount(strsep(&rest, "\n"), controller, mount);
    xb_text_free(&text);
    return found;
}

/* A container's mount shows only its own part of the hierarchy. */
static const char *below(const char *top, const char *group)
{
    const size_t length = strcmp(top, "/") == 0 ? 0 : strlen(top);

    return strncmp(group, top, length) == 0 && group[length] == '/' ? group + length : "";
}

bool xb_cgroup_find(const char *root, const char *controller, struct xb_cgroup *group)
{
    struct xb_path name;
    struct mount mount;

    if (!find_group(root, controller, &name) || !find_mount(root, controller, &mount))
        return false;

    const char *level = below(mount.top.text, name.text);

    group->mount_length = strlen(xb_path("%s%s", root, mount.folder.text).text);
    group->folder =
        xb_path("%s%s%s", root, mount.folder.text, strcmp(level, "/") == 0 ? "" : level);
    return true;
}

bool xb_cgroup_ascend(struct xb_cgroup *group)
{
    char *last_slash = strrchr(group->folder.text + group->mount_length, '/');

    if (last_slash)
        *last_slash = '\0';
    return last_slash != NULL;
}
