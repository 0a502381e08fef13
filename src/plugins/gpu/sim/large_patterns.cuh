// A pattern kernel makes one word at a time, which would be most of the cost of a large test. So
// the simulator does the bulk of a large buffer with vector instructions, and the kernel does the
// rest.
#ifndef XB_PLUGINS_GPU_SIM_LARGE_PATTERNS_CUH
#define XB_PLUGINS_GPU_SIM_LARGE_PATTERNS_CUH

#include "plugins/gpu/sim/launch.h"

// A buffer of up to this size is all left to the kernel.
constexpr uint64_t KERNEL_WORDS = (16 << 10) / XB_WORD_BYTES;

// Explicit vectors stay wide under the sanitizers, which check each access and stop vectorising.
constexpr uint32_t LANES = 8;
typedef uint32_t Words __attribute__((vector_size(LANES * XB_WORD_BYTES), aligned(XB_WORD_BYTES)));
typedef float Floats __attribute__((vector_size(sizeof(Words))));

// Writes or compares whole tiles, and moves `buffer` past them. A comparison stops before the first
// tile that has a wrong word, so it is always the kernel that finds and counts those.
inline __attribute__((always_inline)) void do_tiles(xb_pattern_arguments &buffer)
{
    constexpr uint32_t tile_words = 1024;
    const uint32_t key = xb_pattern_key(buffer.pattern.transfer, buffer.pattern.first_source);
    const uint32_t flip = buffer.pattern.flip;

    for (; buffer.count > tile_words;
         buffer.words += tile_words, buffer.first += tile_words, buffer.count -= tile_words) {
        Words *const words = reinterpret_cast<Words *>(buffer.words);
        const bool compares = buffer.comparison;
        Words index = Words{0, 1, 2, 3, 4, 5, 6, 7} + uint32_t(buffer.first);
        Words wrong_bits = {};
        Words checksum = {};

        for (uint32_t i = 0; i < tile_words / LANES; i++, index += LANES) {
            Words x = index;

            XB_HASH_IN_PLACE(x, key, 0u);

            // This is xb_pattern_word, for indices below 2^32. RHEL 8's gcc cannot convert a vector
            // to floats, so the integer becomes the mantissa of 2^23, which is then taken away.
            const Words expected = Words(Floats((x >> 12) | 0x4B000000u) - 0x1p23f) ^ flip;

            if (compares)
                wrong_bits |= words[i] ^ expected;
            else
                words[i] = expected;
            checksum += expected;
        }
        for (uint32_t lane = 0; lane < LANES; lane++)
            if (wrong_bits[lane] != 0)
                return;
        for (uint32_t lane = 0; lane < LANES && compares; lane++)
            buffer.comparison->checksum += checksum[lane];
    }
}

#if defined(__x86_64__)
__attribute__((target("avx2"))) inline void do_tiles_with_avx2(xb_pattern_arguments &buffer)
{
    do_tiles(buffer);
}
#endif

// Returns the part of the buffer that is left for the kernel.
inline xb_pattern_arguments do_bulk_of_pattern(xb_pattern_arguments buffer)
{
    if (buffer.count <= KERNEL_WORDS || buffer.first + buffer.count > UINT32_MAX ||
        !xb_is_plain_hash(&buffer.pattern) || buffer.pattern.source_count != 1)
        return buffer;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2")) {
        do_tiles_with_avx2(buffer);
        return buffer;
    }
#endif
    do_tiles(buffer);
    return buffer;
}

#endif
