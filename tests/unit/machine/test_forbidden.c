/* Kernels and containers that refuse calls. Each case runs in a child under a seccomp filter. */
#include "fixture.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "machine/pages/pages.h"

#define BYTES (3 * MIB)

struct refusal {
    int cause;
    size_t count;
    unsigned calls[4];
};

/* What the child saw. cmocka's assertions work only in the parent. */
struct gpu_state {
    bool filtered;
    xb_error error;
    bool all_present;
    double fraction;
    size_t note_count;
    char note[256];
    int node_cpu;
    cpu_set_t before, during, after;
};

static bool forbid(unsigned call, int cause)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (unsigned)cause),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog program = {XB_COUNT(steps), steps};

    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

static bool all_present(void *pages)
{
    unsigned char present[BYTES / 4096];
    bool all = mincore(pages, BYTES, present) == 0;

    for (size_t i = 0; all && i < BYTES / (size_t)sysconf(_SC_PAGESIZE); i++)
        all = present[i] & 1;
    return all;
}

static xb_status record_cpus(void *context, xb_error *error)
{
    (void)error;
    sched_getaffinity(0, sizeof(cpu_set_t), context);
    return XB_OK;
}

static xb_status use_pages(struct gpu_state *seen)
{
    struct xb_machine *machine;
    struct xb_notes notes = {0};
    void *pages;

    XB_TRY(xb_machine_discover(&machine, &seen->error));
    XB_TRY(xb_pages_map_as(machine, &(struct xb_page_request){.node = 0, .bytes = BYTES}, &pages,
                           &seen->error));
    seen->all_present = all_present(pages);
    seen->fraction = xb_pages_locate(machine, 0, pages, BYTES, "source C0", &notes);
    seen->note_count = notes.count;
    xb_format(seen->note, sizeof seen->note, "%s", notes.count > 0 ? notes.items[0] : "");

    /* A node of one CPU, so that a move shows even on a host with one node. */
    const struct xb_cpu cpu = {.id = sched_getcpu()};

    seen->node_cpu = cpu.id;
    machine->nodes[0].cpus = &cpu;
    machine->nodes[0].cpu_count = 1;
    record_cpus(&seen->before, NULL);
    XB_TRY(xb_pages_with_policy(machine, 0, record_cpus, &seen->during, &seen->error));
    return record_cpus(&seen->after, NULL);
}

static struct gpu_state run_under(struct refusal refusal)
{
    struct gpu_state *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int status = -1;

    require(shared != MAP_FAILED);

    const pid_t child = fork();

    require(child >= 0);
    if (child == 0) {
        shared->filtered = true;
        for (size_t i = 0; i < refusal.count; i++)
            shared->filtered &= forbid(refusal.calls[i], refusal.cause);
        if (shared->filtered)
            use_pages(shared);
        _exit(0);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);

    const struct gpu_state seen = *shared;

    munmap(shared, sizeof *shared);
    if (!seen.filtered) {
        print_message("skipped: this kernel has no seccomp filters\n");
        skip();
    }
    return seen;
}

static struct gpu_state without_numa_calls(int cause)
{
    return run_under((struct refusal){
        cause, 4, {SYS_mbind, SYS_set_mempolicy, SYS_get_mempolicy, SYS_move_pages}});
}

static void without_numa_calls_pages_come_unbound_with_a_note(void **state)
{
    static const int causes[] = {EPERM, ENOSYS};

    (void)state;
    for (size_t i = 0; i < XB_COUNT(causes); i++) {
        const struct gpu_state seen = without_numa_calls(causes[i]);

        assert_string_equal(seen.error.message, "");
        assert_true(seen.all_present);
        assert_true(isnan(seen.fraction));
        assert_int_equal(seen.note_count, 1);
        assert_contains(seen.note, strerror(causes[i]));
        assert_contains(seen.note, "not bound to its node, and its placement was not checked");
        assert_null(strstr(seen.note, "C0"));
    }
}

static void unbound_pages_are_first_touched_from_the_node(void **state)
{
    const struct gpu_state seen = without_numa_calls(EPERM);

    (void)state;
    assert_int_equal(CPU_COUNT(&seen.during), 1);
    assert_true(CPU_ISSET((size_t)seen.node_cpu, &seen.during));
    assert_true(CPU_EQUAL(&seen.after, &seen.before));
}

static void forbidden_binding_is_noted_even_if_pages_can_be_found(void **state)
{
    const struct gpu_state seen =
        run_under((struct refusal){EPERM, 3, {SYS_mbind, SYS_set_mempolicy, SYS_move_pages}});

    (void)state;
    assert_string_equal(seen.error.message, "");
    assert_contains(seen.note, "not bound to its node");
}

static void an_older_kernel_gets_its_pages_touched_one_by_one(void **state)
{
    const struct gpu_state seen = run_under((struct refusal){EINVAL, 1, {SYS_madvise}});

    (void)state;
    assert_string_equal(seen.error.message, "");
    assert_true(seen.all_present);
}

static void a_failure_to_fault_pages_in_names_the_node_and_the_cause(void **state)
{
    const struct gpu_state seen = run_under((struct refusal){ENOMEM, 1, {SYS_madvise}});

    (void)state;
    assert_int_equal(seen.error.status, XB_ERROR_MEMORY);
    assert_contains(seen.error.message, "cannot allocate 3 MiB on NUMA node 0");
    assert_contains(seen.error.message, strerror(ENOMEM));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(without_numa_calls_pages_come_unbound_with_a_note),
        FIXTURE_TEST(unbound_pages_are_first_touched_from_the_node),
        FIXTURE_TEST(forbidden_binding_is_noted_even_if_pages_can_be_found),
        FIXTURE_TEST(an_older_kernel_gets_its_pages_touched_one_by_one),
        FIXTURE_TEST(a_failure_to_fault_pages_in_names_the_node_and_the_cause),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
