// The kernel of NVSHMEM's gets, and the calls around it. NVSHMEM's headers are not valid C.
#include <nvshmem.h>
#include <nvshmemx.h>
#include <string.h>

#include "programs/nvshmem/pe.h"

namespace
{

// A process can be only one PE.
int *buffer;
size_t buffer_bytes;
__device__ uint64_t elapsed_ns;

__device__ uint64_t read_clock()
{
    uint64_t now;

    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now)::"memory");
    return now;
}

template <xb_get_scope Scope> __global__ void get_kernel(int *words, size_t count, uint64_t gets)
{
    const int peer = 1;
    const uint64_t began = read_clock();

    for (uint64_t get = 0; get < gets; get++) {
        if (Scope == XB_SCOPE_THREAD) {
            nvshmem_int_get_nbi(words, words, count, peer);
            nvshmem_quiet();
            continue;
        }
        if (Scope == XB_SCOPE_WARP)
            nvshmemx_int_get_nbi_warp(words, words, count, peer);
        else
            nvshmemx_int_get_nbi_block(words, words, count, peer);
        __syncthreads();
        if (threadIdx.x == 0)
            nvshmem_quiet();
        __syncthreads();
    }
    if (threadIdx.x == 0)
        elapsed_ns = read_clock() - began;
}

const char *fault(cudaError_t code)
{
    return code == cudaSuccess ? nullptr : cudaGetErrorString(code);
}

} // namespace

static_assert(sizeof(nvshmemx_uniqueid_t) == XB_PE_ID_BYTES, "an id must fit");

const char *xb_pe_make_id(int gpu, void *id)
{
    nvshmemx_uniqueid_t made = NVSHMEMX_UNIQUEID_INITIALIZER;

    if (const char *failure = fault(cudaSetDevice(gpu)))
        return failure;
    if (nvshmemx_get_uniqueid(&made) != 0)
        return "nvshmemx_get_uniqueid failed";
    memcpy(id, &made, sizeof made);
    return nullptr;
}

const char *xb_pe_join(int gpu, int rank, const void *id)
{
    nvshmemx_init_attr_t attributes = NVSHMEMX_INIT_ATTR_INITIALIZER;
    // NVSHMEM keeps a pointer to the id, so the id must outlive this call.
    static nvshmemx_uniqueid_t given;

    memcpy(&given, id, sizeof given);
    if (const char *failure = fault(cudaSetDevice(gpu)))
        return failure;
    if (nvshmemx_set_attr_uniqueid_args(rank, 2, &given, &attributes) != 0 ||
        nvshmemx_init_attr(NVSHMEMX_INIT_WITH_UNIQUEID, &attributes) != 0)
        return "nvshmemx_init_attr failed";
    return nullptr;
}

const char *xb_pe_allocate(size_t bytes)
{
    if (buffer)
        nvshmem_free(buffer);
    buffer = static_cast<int *>(nvshmem_malloc(bytes));
    buffer_bytes = bytes;
    return buffer ? nullptr : "nvshmem_malloc failed; NVSHMEM_SYMMETRIC_SIZE sets its limit";
}

const char *xb_pe_write(const void *from)
{
    if (const char *failure = fault(cudaMemcpy(buffer, from, buffer_bytes, cudaMemcpyDefault)))
        return failure;
    return fault(cudaDeviceSynchronize());
}

const char *xb_pe_read(void *to)
{
    return fault(cudaMemcpy(to, buffer, buffer_bytes, cudaMemcpyDefault));
}

const char *xb_pe_get(xb_get_scope scope, uint32_t threads, uint64_t gets, double *ns)
{
    void (*const kernels[])(int *, size_t, uint64_t) = {
        get_kernel<XB_SCOPE_THREAD>, get_kernel<XB_SCOPE_WARP>, get_kernel<XB_SCOPE_BLOCK>};
    uint64_t elapsed = 0;

    kernels[scope]<<<1, threads>>>(buffer, buffer_bytes / sizeof *buffer, gets);
    if (const char *failure = fault(cudaGetLastError()))
        return failure;

    const cudaError_t code = cudaMemcpyFromSymbol(&elapsed, elapsed_ns, sizeof elapsed);

    *ns = double(elapsed);
    return fault(code);
}
