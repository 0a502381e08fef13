#include "model/memories.h"

#include "base/typed.h"

#define HOST .device = XB_DEVICE_NODE, .indexed_by = XB_DEVICE_NODE
#define GPU .device = XB_DEVICE_GPU, .indexed_by = XB_DEVICE_GPU

static const struct xb_memory_class classes[] = {
    [XB_MEMORY_PINNED] = {"pinned host memory", 'C', HOST},
    [XB_MEMORY_PINNED_COHERENT] = {"coherent pinned host memory", 'B', HOST,
                                   .capabilities = XB_MEMORY_HAS_FLAGS},
    [XB_MEMORY_PINNED_NONCOHERENT] = {"non-coherent pinned host memory", 'D', HOST,
                                      .capabilities = XB_MEMORY_HAS_FLAGS},
    [XB_MEMORY_PINNED_UNCACHED] = {"uncached pinned host memory", 'K', HOST,
                                   .capabilities = XB_MEMORY_HAS_FLAGS},
    [XB_MEMORY_UNPINNED] = {"unpinned host memory", 'H', HOST,
                            .capabilities = XB_MEMORY_IS_PAGEABLE},
    [XB_MEMORY_PINNED_NEAR_GPU] = {"pinned host memory nearest a GPU", 'P',
                                   .device = XB_DEVICE_NODE, .indexed_by = XB_DEVICE_GPU},
    [XB_MEMORY_DEVICE] = {"device memory", 'G', GPU, .capabilities = XB_MEMORY_EXPORTS},
    [XB_MEMORY_DEVICE_FINE] = {"fine-grained device memory", 'F', GPU,
                               .capabilities = XB_MEMORY_HAS_FLAGS},
    [XB_MEMORY_DEVICE_UNCACHED] = {"uncached device memory", 'X', GPU,
                                   .capabilities = XB_MEMORY_HAS_FLAGS},
    [XB_MEMORY_MANAGED] = {"managed memory", 'M', GPU, .capabilities = XB_MEMORY_MIGRATES},
    [XB_MEMORY_STORAGE] = {"storage", 'S', .device = XB_DEVICE_STORAGE,
                           .indexed_by = XB_DEVICE_STORAGE},
};

_Static_assert(XB_COUNT(classes) == XB_MEMORY_KINDS, "each kind of memory needs a row");

const struct xb_memory_class *xb_memory_class(enum xb_memory_kind kind)
{
    return &classes[kind];
}

bool xb_memory_kind_from_letter(char letter, enum xb_memory_kind *kind)
{
    for (int k = 0; k < XB_MEMORY_KINDS; k++) {
        if (xb_typed_fold(letter) == xb_typed_fold(classes[k].letter)) {
            *kind = (enum xb_memory_kind)k;
            return true;
        }
    }
    return false;
}

char xb_memory_letter(enum xb_memory_kind kind, enum xb_letters letters)
{
    if (letters == XB_TRANSFERBENCH_LETTERS && kind == XB_MEMORY_DEVICE_UNCACHED)
        return 'U';
    return classes[kind].letter;
}

struct xb_name xb_spell_memory(struct xb_memory memory, enum xb_letters letters)
{
    struct xb_name name;

    xb_format(name.text, sizeof name.text, "%c%d", xb_memory_letter(memory.kind, letters),
              memory.index);
    return name;
}

void xb_print_respelled(struct xb_text *text, const char *routes, enum xb_letters letters)
{
    const char uncached = xb_memory_letter(XB_MEMORY_DEVICE_UNCACHED, letters);

    for (const char *at = routes; *at; at++)
        xb_text_append(text, *at == classes[XB_MEMORY_DEVICE_UNCACHED].letter ? &uncached : at, 1);
}
