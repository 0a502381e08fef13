#include "report/common/storage.h"

#include <string.h>

#include "report/common/figures.h"
#include "report/common/words.h"

unsigned xb_storage_caveats(const struct xb_transfer_result *row)
{
    const struct xb_storage_result *found = row->storage;

    if (!found)
        return 0;
    if (found->storage.medium == XB_MEDIUM_MEMORY)
        return XB_IN_MEMORY | (found->is_blank ? XB_BLANK : 0u);
    return (xb_writes_storage(&row->transfer) && !found->flush_is_timed ? XB_FLUSH_UNTIMED : 0u) |
           (found->is_direct ? 0u : XB_BUFFERED) | (found->is_blank ? XB_BLANK : 0u);
}

void xb_print_storage_caveats(struct xb_text *text, unsigned caveats)
{
    static const char *const words[] = {"storage in memory", "flush not timed", "no direct I/O",
                                        "blank blocks"};

    for (size_t bit = 0; bit < XB_COUNT(words); bit++)
        if (caveats & 1u << bit)
            xb_text_printf(text, ", %s", words[bit]);
}

const char *xb_caveat_words(unsigned caveats, struct xb_arena *arena)
{
    struct xb_text text = {0};

    xb_print_storage_caveats(&text, caveats);

    const char *words = xb_keep_text(&text, "", arena);

    return words + strspn(words, ", ");
}

void xb_print_requests(struct xb_text *text, const struct xb_transfer_result *row)
{
    xb_text_printf(text, ", %s operations/s, p99 %s, %s, data path %s",
                   xb_whole_words(xb_requests_per_s(row)).text,
                   xb_time_words(row->storage->p99_ns).text, xb_engine_of(row->storage),
                   xb_data_path_names[row->storage->path]);
}

void xb_print_storage_place(struct xb_text *text, const struct xb_transfer_result *row)
{
    const struct xb_storage *storage = &row->storage->storage;

    xb_text_printf(text, ", at %s", storage->path);
    if (storage->file_system[0] || storage->device[0])
        xb_text_printf(text, " (%s%s%s)", storage->file_system,
                       storage->file_system[0] && storage->device[0] ? " on " : "",
                       storage->device);
}
