/* Ranks that share a host, and see the same cores or GPUs, divide those among themselves. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "engine/ranks/bootstrap.h"
#include "machine/sysfs.h"

enum resource { CORES, GPUS, RESOURCES };

struct visibility {
    char host[256];
    uint64_t sees[RESOURCES]; /* a digest; 0 if the rank keeps all that it sees */
};

/* Returns a hash, made odd so that it is never 0, and frees the text. */
static uint64_t digest(struct xb_text *text)
{
    const uint64_t hash = xb_hash_bytes(XB_HASH_START, text->data, text->length);

    xb_text_free(text);
    return hash << 1 | 1;
}

static uint64_t visible_cpus(const struct xb_machine *machine)
{
    struct xb_text text = {0};

    for (int n = 0; n < machine->node_count; n++)
        for (int c = 0; c < machine->nodes[n].cpu_count; c++)
            xb_text_printf(&text, "%d,", machine->nodes[n].cpus[c].id);
    return digest(&text);
}

/* A device cgroup can give two ranks different GPUs under the same numbers, so the files count. */
static uint64_t visible_gpus(void)
{
    static const char *const variables[] = {"CUDA_VISIBLE_DEVICES", "NVIDIA_VISIBLE_DEVICES",
                                            "HIP_VISIBLE_DEVICES",  "ROCR_VISIBLE_DEVICES",
                                            "AMD_VISIBLE_DEVICES",  "GPU_DEVICE_ORDINAL"};
    static const char *const devices[] = {"nvidia[0-9]*", "dri/renderD*"};
    struct xb_text text = {0};

    for (size_t v = 0; v < XB_COUNT(variables); v++) {
        const char *value = getenv(variables[v]);

        if (value)
            xb_text_printf(&text, "%s=%s\n", variables[v], value);
    }
    for (size_t d = 0; d < XB_COUNT(devices); d++) {
        glob_t found = {0};

        glob(xb_path("%s/dev/%s", xb_sysfs_root(), devices[d]).text, 0, NULL, &found);
        for (size_t f = 0; f < found.gl_pathc; f++)
            if (access(found.gl_pathv[f], R_OK | W_OK) == 0)
                xb_text_printf(&text, "%s\n", found.gl_pathv[f]);
        globfree(&found);
    }
    return digest(&text);
}

static struct visibility visibility_of(const struct xb_settings *settings,
                                       const struct xb_machine *machine)
{
    struct visibility visibility = {0};

    xb_format(visibility.host, sizeof visibility.host, "%s", machine->host);
    if (settings->share_host)
        visibility.sees[CORES] = visible_cpus(machine);
    if (settings->share_host && settings->gpus.map.count == 0)
        visibility.sees[GPUS] = visible_gpus();
    return visibility;
}

static struct xb_local_rank local_rank_for(const struct xb_comm *comm,
                                           const struct visibility *visibilities,
                                           enum resource resource)
{
    const struct visibility *own = &visibilities[comm->facts.rank];
    struct xb_local_rank local_rank = {0};

    for (int r = 0; r < comm->facts.size && own->sees[resource] != 0; r++) {
        if (visibilities[r].sees[resource] == own->sees[resource] &&
            strcmp(visibilities[r].host, own->host) == 0) {
            local_rank.index += r < comm->facts.rank;
            local_rank.count++;
        }
    }
    return local_rank;
}

static void note_binding(struct xb_machine *machine)
{
    int cores = 0;
    int cpus = 0;

    for (int n = 0; n < machine->node_count; n++) {
        cores += machine->nodes[n].core_count;
        cpus += machine->nodes[n].cpu_count;
    }
    if (cores == 1 && cpus < sysconf(_SC_NPROCESSORS_ONLN))
        xb_note(&machine->notes, "this rank is bound to a single core, which its CPU threads must "
                                 "share: try the launcher's --bind-to none or --cpu-bind=none");
}

xb_status xb_partition_host(struct xb_comm *comm, xb_status status,
                            const struct xb_settings *settings, struct xb_machine *machine,
                            struct xb_local_rank *gpu_local_rank, xb_error *error)
{
    struct visibility *visibilities = calloc((size_t)comm->facts.size, sizeof *visibilities);

    if (status == XB_OK && !visibilities)
        status = XB_OUT_OF_MEMORY(error);
    status = xb_comm_agree(comm, status, NULL, error);
    if (status == XB_OK && visibilities) {
        const struct visibility own = visibility_of(settings, machine);

        status = xb_comm_allgather(comm, &own, sizeof own, visibilities, error);
    }
    if (status == XB_OK && visibilities) {
        const struct xb_local_rank core_local_rank = local_rank_for(comm, visibilities, CORES);

        *gpu_local_rank = local_rank_for(comm, visibilities, GPUS);
        if (core_local_rank.count == 1)
            note_binding(machine);
        status = xb_comm_agree(comm, xb_machine_divide_cores(machine, core_local_rank, error), NULL,
                               error);
    }
    free(visibilities);
    return status;
}

enum { MOST_DEVICES = 64 };
_Static_assert(XB_MAX_GPUS <= MOST_DEVICES && XB_MAX_STORAGE_PATHS <= MOST_DEVICES, "all must fit");

/* A digest of the host and the name of each card or drive that a rank uses; 0 after the last. */
struct devices {
    uint64_t digests[MOST_DEVICES];
};

static uint64_t device_digest(const struct xb_machine *machine, const char *name)
{
    struct xb_text text = {0};

    xb_text_printf(&text, "%s %s", machine->host, name);
    return digest(&text);
}

static bool overlap(const struct devices *a, const struct devices *b)
{
    for (int i = 0; i < MOST_DEVICES && a->digests[i]; i++)
        for (int j = 0; j < MOST_DEVICES && b->digests[j]; j++)
            if (a->digests[i] == b->digests[j])
                return true;
    return false;
}

xb_status xb_find_shared_devices(struct xb_comm *comm, struct xb_machine *machine, xb_error *error)
{
    struct xb_gpu_set *set = &machine->gpus;
    struct {
        struct devices cards, drives;
    } own = {0}, *all = calloc((size_t)comm->facts.size, sizeof *all);
    xb_status status = xb_comm_agree(comm, all ? XB_OK : XB_OUT_OF_MEMORY(error), NULL, error);
    bool shares_a_drive = false;

    /* Each rank has a simulator of its own. */
    for (int g = 0; g < set->count && !set->simulated; g++)
        own.cards.digests[g] = device_digest(machine, set->gpus[g].pci_address);
    for (int s = 0, drives = 0; s < machine->storage_count; s++)
        if (machine->storage[s].device[0])
            own.drives.digests[drives++] = device_digest(machine, machine->storage[s].device);
    if (status == XB_OK && all)
        status = xb_comm_allgather(comm, &own, sizeof own, all, error);
    for (int r = 0; status == XB_OK && all && r < comm->facts.size; r++) {
        set->shared_with_ranks |= r != comm->facts.rank && overlap(&own.cards, &all[r].cards);
        shares_a_drive |= r != comm->facts.rank && overlap(&own.drives, &all[r].drives);
    }
    if (shares_a_drive)
        xb_note(&machine->notes, "ranks on one host have storage paths on the same drive, and "
                                 "share its rate when they use it at once");
    free(all);
    return status;
}
