/*
 * Preloaded into ranks under ASan. Open MPI unloads its components before the leak check, which
 * then reads the process's maps again for each stack frame in them. That doubles a short run.
 */
#include <dlfcn.h>

__attribute__((visibility("default"))) int dlclose(void *handle)
{
    (void)handle;
    return 0;
}
