// The stream kernel's inner step, on its own so that its assembly is quick to make.
#include "plugins/gpu/kernels/stream_tile.cuh"

__global__ void __launch_bounds__(1024, 1) probe(const xb_kernel_job *job, uint32_t *checksum)
{
    Mover<XB_SHAPE_COPY, false> copier(*job);
    Mover<XB_SHAPE_READ, false> reader(*job);

    copier.move<uint4, 2>(threadIdx.x * sizeof(uint4), blockDim.x);
    reader.move<uint4, 2>(threadIdx.x * sizeof(uint4), blockDim.x);
    publish_stores(false, threadIdx.x == 0);
    *checksum = reader.checksum;
}
