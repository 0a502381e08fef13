#include "engine/executors/cpu/kernels.h"

#include "model/pattern.h"

enum { LINE_BYTES = 64 };

static const struct xb_cpu_instructions *if_supported(int64_t choice)
{
#if defined(__x86_64__)
    if (choice == XB_CPU_AVX512 && __builtin_cpu_supports("avx512f"))
        return &xb_cpu_avx512;
    if (choice == XB_CPU_AVX2 && __builtin_cpu_supports("avx2"))
        return &xb_cpu_avx2;
#elif defined(__aarch64__)
    if (choice == XB_CPU_NEON)
        return &xb_cpu_neon;
#endif
    return choice == XB_CPU_PORTABLE ? &xb_cpu_portable : NULL;
}

const struct xb_cpu_instructions *xb_cpu_choose_kernel(int64_t choice)
{
    if (choice == XB_AUTO)
        for (choice = XB_CPU_AVX512; !if_supported(choice);)
            choice--;
    return if_supported(choice);
}

static uint32_t word_to_store(const struct xb_cpu_task *task, size_t at)
{
    uint32_t word = task->source_count > 0 ? task->sources[0][at] : task->fill_word;

    for (uint32_t s = 1; s < task->source_count; s++)
        word = xb_float_bits(xb_bits_float(word) + xb_bits_float(task->sources[s][at]));
    return word;
}

/* Does the task a word at a time, for the unaligned start and the remainder. */
static uint32_t run_words(const struct xb_cpu_task *task, size_t first, size_t end)
{
    uint32_t checksum = 0;

    for (size_t at = first; at < end; at++) {
        if (task->destination_count == 0) {
            for (uint32_t s = 0; s < task->source_count; s++)
                checksum += task->sources[s][at];
            continue;
        }

        const uint32_t word = word_to_store(task, at);

        for (uint32_t d = 0; d < task->destination_count; d++)
            task->destinations[d][at] = word;
    }
    return checksum;
}

static void run_strings(const struct xb_cpu_task *task, size_t first, size_t count)
{
#if defined(__x86_64__)
    uint32_t *to = task->destinations[0] + first;
    const uint32_t *from = task->source_count > 0 ? task->sources[0] + first : NULL;
    size_t bytes = count * XB_WORD_BYTES;

    if (from)
        __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes) : : "memory");
    else
        __asm__ volatile("rep stosl" : "+D"(to), "+c"(count) : "a"(task->fill_word) : "memory");
#else
    run_words(task, first, first + count);
#endif
}

uint32_t xb_cpu_run(const struct xb_cpu_instructions *kernel, const struct xb_cpu_task *task,
                    size_t first, size_t count)
{
    const uint32_t *any = task->source_count > 0 ? task->sources[0] : task->destinations[0];
    const size_t to_line = (0 - (uintptr_t)(any + first)) % LINE_BYTES / XB_WORD_BYTES;
    const size_t head = XB_LESSER(to_line, count);
    const size_t body = (count - head) / XB_CPU_STEP_WORDS * XB_CPU_STEP_WORDS;
    uint32_t checksum = run_words(task, first, first + head);

    if (task->walk == XB_WALK_STRINGS && xb_cpu_has_strings(task))
        run_strings(task, first + head, body);
    else
        checksum += kernel->run_steps(task, first + head, body);
    return checksum + run_words(task, first + head + body, first + count);
}
