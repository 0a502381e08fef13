/* reference-cuda DEVICE_BYTES LINK_BYTES: bare cudaMemcpyAsync on GPU 0, timed by events.
 * With no arguments it only starts the runtime, so that its caller can take the time and memory. */
#include "reference.h"

#include <cuda_runtime_api.h>
#include <string.h>

struct copy {
    void *dst, *src;
    size_t bytes;
    cudaStream_t stream;
};

static void check(cudaError_t status)
{
    require(status == cudaSuccess, cudaGetErrorString(status));
}

static void enqueue(struct copy copy)
{
    check(cudaMemcpyAsync(copy.dst, copy.src, copy.bytes, cudaMemcpyDefault, copy.stream));
}

/* Times one copy. An untimed one keeps the GPU busy while it is queued, so that its time, like
 * xferbench's, leaves out the submission. Any opposing copies outlast both. */
static void measure(const char *name, struct copy timed, const struct copy *opposing)
{
    cudaEvent_t start = NULL;
    cudaEvent_t end = NULL;
    double ns[PASSES];

    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    for (int pass = 0; pass < PASSES; pass++) {
        float ms = 0;

        for (int i = 0; opposing && i < 4; i++)
            enqueue(*opposing);
        enqueue(timed);
        check(cudaEventRecord(start, timed.stream));
        enqueue(timed);
        check(cudaEventRecord(end, timed.stream));
        check(cudaDeviceSynchronize());
        check(cudaEventElapsedTime(&ms, start, end));
        ns[pass] = (double)ms * 1e6;
    }
    check(cudaEventDestroy(start));
    check(cudaEventDestroy(end));
    print_rate(name, timed.bytes, ns);
}

int main(int argc, char **argv)
{
    require(argc == 1 || argc == 3, "usage: reference-cuda [DEVICE_BYTES LINK_BYTES]");
    check(cudaFree(NULL));
    if (argc == 1)
        return 0;

    struct copy local = {.bytes = positive(argv[1])};
    struct copy up = {.bytes = positive(argv[2])};
    struct copy down = up;

    require(local.bytes % up.bytes == 0, "DEVICE_BYTES must be a multiple of LINK_BYTES");
    check(cudaMalloc(&local.src, local.bytes));
    check(cudaMalloc(&local.dst, local.bytes));
    check(cudaMallocHost(&up.src, up.bytes));
    check(cudaMallocHost(&down.dst, down.bytes));
    check(cudaStreamCreateWithFlags(&up.stream, cudaStreamNonBlocking));
    check(cudaStreamCreateWithFlags(&down.stream, cudaStreamNonBlocking));
    local.stream = up.stream;
    up.dst = local.src;
    down.src = local.dst;
    write_pattern(up.src, up.bytes);
    for (size_t at = 0; at < local.bytes; at += up.bytes)
        enqueue((struct copy){(char *)local.src + at, up.src, up.bytes, up.stream});

    measure("copy", local, NULL);
    measure("up", up, NULL);
    measure("down", down, NULL);
    measure("up-opposed", up, &down);
    measure("down-opposed", down, &up);
    require(memcmp(up.src, down.dst, up.bytes) == 0, "the data came back changed");
    return 0;
}
