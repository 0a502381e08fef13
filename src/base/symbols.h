/* Looking up the functions of an optional library, which has been opened with dlopen. */
#ifndef XB_BASE_SYMBOLS_H
#define XB_BASE_SYMBOLS_H

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

struct xb_symbol {
    const char *name;
    size_t offset; /* of its function pointer, in the caller's struct */
};

/* Sets the pointer in `calls` for each symbol that is found. Returns whether all were found. */
static inline bool xb_bind_symbols(void *library, const struct xb_symbol *symbols, size_t count,
                                   void *calls)
{
    bool all = true;

    for (size_t s = 0; s < count; s++) {
        const void *address = dlsym(library, symbols[s].name);

        if (address)
            memcpy((char *)calls + symbols[s].offset, &address, sizeof address);
        all &= address != NULL;
    }
    return all;
}

#endif
