/* Preloaded into a rank, whose MPI_Finalize then never returns. */
#include <unistd.h>

int MPI_Finalize(void);

__attribute__((visibility("default"))) int MPI_Finalize(void)
{
    for (;;)
        pause();
}
