// The kernel of `gather` and `scatter`. Its threads stride over the words of the packed buffer, so
// they all have work and their accesses coalesce, whatever the size of a block.
#include "plugins/gpu/kernels/stream_batch.cuh"

namespace
{

constexpr int UNROLL = 4;

// A word of the packed buffer, or a distance between two. Adding these needs no division.
struct Position {
    uint32_t block;
    uint32_t word;

    __device__ Position(uint32_t words = 0, uint32_t block_words = 1)
        : block(words / block_words), word(words % block_words)
    {
    }

    __device__ void advance(Position step, uint32_t block_words)
    {
        const bool carries = word + step.word >= block_words;

        block += step.block + carries;
        word += step.word - (carries ? block_words : 0);
    }
};

template <class Word>
__global__ void __launch_bounds__(XB_LARGEST_BLOCK, 1) blocks_kernel(xb_blocks_arguments arguments)
{
    const Word *source = in_global_memory(reinterpret_cast<const Word *>(arguments.source));
    Word *destination = in_global_memory(reinterpret_cast<Word *>(arguments.destination));
    const uint32_t *places = in_global_memory(arguments.places);
    const uint32_t block_words = arguments.block_bytes / sizeof(Word);
    Position step(gridDim.x * blockDim.x, block_words);
    Position next(blockIdx.x * blockDim.x + threadIdx.x, block_words);

    // The steps of a huge grid would otherwise wrap round to the start.
    step.block = XB_LESSER(step.block, arguments.blocks);
    while (next.block < arguments.blocks) {
        Position at[UNROLL];
        uint32_t place[UNROLL];
        Word words[UNROLL];

#pragma unroll
        for (int u = 0; u < UNROLL; u++) {
            at[u] = next;
            place[u] = places[XB_LESSER(next.block, arguments.blocks - 1)];
            // A faulty link may damage the table, which must show as wrong data in this buffer.
            place[u] = XB_LESSER(place[u], arguments.blocks * XB_PLACES_PER_BLOCK - 1);
            next.advance(step, block_words);
        }
#pragma unroll
        for (int u = 0; u < UNROLL; u++) {
            const uint64_t from = arguments.gathers ? place[u] : at[u].block;

            words[u] = at[u].block < arguments.blocks
                           ? load_plain(source + from * block_words + at[u].word)
                           : Word{};
        }
#pragma unroll
        for (int u = 0; u < UNROLL; u++) {
            const uint64_t to = arguments.gathers ? at[u].block : place[u];

            if (at[u].block < arguments.blocks)
                store_plain(destination + to * block_words + at[u].word, words[u]);
        }
    }
}

} // namespace

rt_error xb_launch_blocks(const xb_blocks_launch *blocks, bool only_load, rt_stream stream)
{
    const auto kernel =
        blocks->word_bytes == sizeof(uint4) ? blocks_kernel<uint4> : blocks_kernel<uint32_t>;

    return only_load ? load(kernel, 0)
                     : launch(kernel, blocks->grid, XB_LARGEST_BLOCK, 0, stream, blocks->arguments);
}
