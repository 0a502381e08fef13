/*
 * Preloaded into ranks under ASan. Open MPI leaks as it starts and ends, often through libc or
 * hwloc. Telling those leaks from ours by their stacks needs the slow unwinder and the symbolizer,
 * which would be most of a short run. So the leak check ignores what Open MPI allocates in those
 * calls, and in the threads that they start. None of xferbench's code runs there.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default")))

/* Weak, since the shell that starts a rank has no sanitizer. */
__attribute__((weak)) void __lsan_disable(void);
__attribute__((weak)) void __lsan_enable(void);

EXPORTED int MPI_Init(int *argc, char ***argv);
EXPORTED int MPI_Init_thread(int *argc, char ***argv, int required, int *provided);
EXPORTED int MPI_Finalize(void);

static _Thread_local bool is_in_open_mpi;

static void enter_open_mpi(void)
{
    is_in_open_mpi = true;
    if (__lsan_disable)
        __lsan_disable();
}

static int leave_open_mpi(int code)
{
    is_in_open_mpi = false;
    if (__lsan_enable)
        __lsan_enable();
    return code;
}

/* The plug-in's libraries are not in the global scope, so the search starts from the caller. */
static void *find_from(const void *caller, const char *name)
{
    Dl_info place;

    if (!dladdr(caller, &place))
        abort();
    return dlsym(dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD), name);
}

int MPI_Init(int *argc, char ***argv)
{
    int (*real)(int *, char ***);

    enter_open_mpi();
    *(void **)&real = find_from(__builtin_return_address(0), "PMPI_Init");
    return leave_open_mpi(real(argc, argv));
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    int (*real)(int *, char ***, int, int *);

    enter_open_mpi();
    *(void **)&real = find_from(__builtin_return_address(0), "PMPI_Init_thread");
    return leave_open_mpi(real(argc, argv, required, provided));
}

int MPI_Finalize(void)
{
    int (*real)(void);

    enter_open_mpi();
    *(void **)&real = find_from(__builtin_return_address(0), "PMPI_Finalize");
    return leave_open_mpi(real());
}

struct thread_start {
    void *(*run)(void *);
    void *argument;
};

static void *run_open_mpi_thread(void *given)
{
    const struct thread_start start = *(struct thread_start *)given;

    free(given);
    enter_open_mpi();

    void *result = start.run(start.argument);

    leave_open_mpi(0);
    return result;
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attr, void *(*routine)(void *),
                            void *arg)
{
    int (*real)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

    *(void **)&real = dlsym(RTLD_NEXT, "pthread_create");
    if (!is_in_open_mpi)
        return real(thread, attr, routine, arg);

    struct thread_start *start = malloc(sizeof *start);

    if (!start)
        abort();
    *start = (struct thread_start){routine, arg};
    return real(thread, attr, run_open_mpi_thread, start);
}

/* Open MPI unloads its components before the leak check, whose suppressions name them. */
EXPORTED int dlclose(void *handle)
{
    (void)handle;
    return 0;
}
