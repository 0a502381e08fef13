/* A bare loop of MPI_Send and MPI_Recv from rank 0 to rank 1, timed up to the acknowledgement. */
#include <limits.h>
#include <mpi.h>
#include <string.h>
#include <sys/mman.h>

#define SAMPLES 50 /* as bench.py asks of xferbench: two processes are noisier than one */
#include "reference.h"

enum { HUGE_PAGE_BYTES = 2 << 20, TAG_DATA = 0, TAG_ACKNOWLEDGEMENT = 1 };

/* Uses the same page size as xferbench, since an MPI pins huge pages far more quickly. */
static void *allocate(size_t bytes)
{
    const size_t whole = (bytes + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    void *buffer = aligned_alloc(HUGE_PAGE_BYTES, whole);

    require(buffer != NULL, "out of memory");
    madvise(buffer, whole, bytes >= HUGE_PAGE_BYTES ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    memset(buffer, 0, whole);
    return buffer;
}

static void send_all(const void *pattern, int bytes)
{
    double ns[PASSES];

    for (int pass = 0; pass < PASSES; pass++) {
        MPI_Barrier(MPI_COMM_WORLD);

        const double start = MPI_Wtime();

        MPI_Send(pattern, bytes, MPI_BYTE, 1, TAG_DATA, MPI_COMM_WORLD);
        MPI_Recv(NULL, 0, MPI_BYTE, 1, TAG_ACKNOWLEDGEMENT, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        ns[pass] = (MPI_Wtime() - start) * 1e9;
    }
    print_rate("send", (size_t)bytes, ns);
}

static void receive_all(const void *pattern, int bytes)
{
    void *buffer = allocate((size_t)bytes);

    for (int pass = 0; pass < PASSES; pass++) {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Recv(buffer, bytes, MPI_BYTE, 0, TAG_DATA, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Send(NULL, 0, MPI_BYTE, 0, TAG_ACKNOWLEDGEMENT, MPI_COMM_WORLD);
    }
    require(memcmp(buffer, pattern, (size_t)bytes) == 0, "the data arrived changed");
    free(buffer);
}

int main(int argc, char **argv)
{
    int rank = 0;
    int size = 0;

    require(argc == 2, "usage: mpirun -np 2 reference-mpi BYTES");

    const size_t bytes = positive(argv[1]);

    require(bytes <= INT_MAX, "BYTES must fit one message");
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    require(size == 2, "it needs exactly two ranks");

    void *pattern = allocate(bytes);

    write_pattern(pattern, bytes);
    (rank == 0 ? send_all : receive_all)(pattern, (int)bytes);
    free(pattern);
    MPI_Finalize();
    return 0;
}
