/* GPUs that are on the bus but not offered. A false alarm drains a node, so doubt means hidden. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "machine/machine.h"
#include "machine/topology/pcie.h"

enum { CLASS_DISPLAY = 0x03, CLASS_3D = 0x0302, CLASS_ACCELERATOR = 0x1200 };

static bool exists(const char *folder, const char *file)
{
    return access(xb_path("%s/%s", folder, file).text, F_OK) == 0;
}

/* The last part of the first path that fits; empty if none does. */
static struct xb_path first_match(struct xb_path pattern)
{
    struct xb_path name = {""};
    glob_t found = {0};

    if (glob(pattern.text, 0, NULL, &found) == 0)
        name = xb_path("%s", strrchr(found.gl_pathv[0], '/') + 1);
    globfree(&found);
    return name;
}

/* Only opening it shows what a device cgroup allows. A broken GPU answers with an I/O error. */
static bool may_open(const char *node)
{
    const int descriptor =
        open(xb_path("%s/dev/%s", xb_sysfs_root(), node).text, O_RDWR | O_CLOEXEC | O_NONBLOCK);

    if (descriptor < 0)
        return errno == EIO || errno == ENODEV || errno == ENXIO;
    close(descriptor);
    return true;
}

static bool may_use_nvidia(const char *address)
{
    const char *root = xb_sysfs_root();
    const struct xb_path folder = xb_path("%s/proc/driver/nvidia/gpus/%s", root, address);
    struct xb_text text = {0};
    uint64_t minor = 0;

    xb_sysfs_read(folder.text, "information", &text);

    const char *excluded = strstr(xb_text_string(&text), "GPU Excluded:");
    const bool is_excluded = excluded && excluded[strcspn(excluded, "Y\n")] == 'Y';

    xb_text_free(&text);
    /* CUDA leaves out other GPUs where one has MIG instances. */
    return !is_excluded &&
           !first_match(xb_path("%s/proc/driver/nvidia/capabilities/gpu*/mig/gi*", root)).text[0] &&
           xb_sysfs_number(folder.text, "information", "Device Minor", &minor) &&
           may_open("nvidiactl") && may_open(xb_path("nvidia%d", (int)minor).text);
}

static bool may_use_amd(const char *address)
{
    const struct xb_path node =
        first_match(xb_path("%s/drm/renderD*", xb_pci_folder(address).text));

    return node.text[0] && may_open("kfd") && may_open(xb_path("dri/%s", node.text).text);
}

static const struct maker {
    const char *backend;
    unsigned vendor;
    const char *driver;
    unsigned compute_class; /* which only its cards for computing have */
    bool (*may_use)(const char *address);
    const char *filters[5]; /* variables that can hide its GPUs */
} makers[] = {
    {"cuda",
     XB_PCI_NVIDIA,
     "nvidia",
     CLASS_3D,
     may_use_nvidia,
     {"CUDA_VISIBLE_DEVICES", "NVIDIA_VISIBLE_DEVICES", "CUDA_MPS_PIPE_DIRECTORY"}},
    {"hip",
     XB_PCI_AMD_GPU,
     "amdgpu",
     CLASS_ACCELERATOR,
     may_use_amd,
     {"HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL",
      "AMD_VISIBLE_DEVICES"}},
};

static bool is_filtered(const struct maker *maker, const struct xb_gpu_set *set)
{
    for (size_t f = 0; f < XB_COUNT(maker->filters) && maker->filters[f]; f++) {
        const char *value = getenv(maker->filters[f]);

        /* Only the container toolkits know this word. */
        if (value && !(strcmp(value, "all") == 0 &&
                       (strstr(maker->filters[f], "NVIDIA_") || strstr(maker->filters[f], "AMD_"))))
            return true;
    }
    for (int g = 0; g < set->count; g++)
        if (strstr(set->gpus[g].name, "MIG"))
            return true;
    return set->mapped || set->count + set->other_ranks_gpu_count == XB_MAX_GPUS;
}

static bool is_in_container(void)
{
    return exists(xb_sysfs_root(), ".dockerenv") || exists(xb_sysfs_root(), "run/.containerenv") ||
           exists(xb_sysfs_root(), ".singularity.d") ||
           exists(xb_sysfs_root(), "run/secrets/kubernetes.io") || getenv("container") ||
           getenv("KUBERNETES_SERVICE_HOST");
}

/* A card that also drives displays may be too old to compute, unless one just like it does. */
static bool is_missed(const struct maker *maker, const struct xb_gpu_set *set, const char *address)
{
    const struct xb_path folder = xb_pci_folder(address);

    if (xb_pci_id(folder.text, "vendor") != maker->vendor)
        return false;
    for (int g = 0; g < set->other_ranks_gpu_count; g++)
        if (strcmp(set->other_ranks_gpus[g], address) == 0)
            return false;

    const unsigned class_id = xb_pci_id(folder.text, "class") >> 8;
    bool computes = class_id == maker->compute_class;
    uint64_t virtual_functions = 0;

    for (int g = 0; g < set->count; g++) {
        const char *offered = set->gpus[g].pci_address;

        if (strcmp(offered, address) == 0)
            return false;
        computes |=
            class_id >> 8 == CLASS_DISPLAY &&
            xb_pci_id(folder.text, "device") == xb_pci_id(xb_pci_folder(offered).text, "device");
    }
    xb_sysfs_number(folder.text, "sriov_numvfs", NULL, &virtual_functions);
    return computes && virtual_functions == 0 && !exists(folder.text, "physfn");
}

static bool is_kept_for_another_driver(const char *folder)
{
    struct xb_text name = {0};
    const bool kept = xb_sysfs_read(folder, "driver_override", &name) && name.length > 0 &&
                      strcmp(name.data, "(null)") != 0;

    xb_text_free(&name);
    return kept;
}

/* False if it is hidden. */
static bool explain(const struct maker *maker, const char *excuse, struct xb_lost_gpu *lost)
{
    const struct xb_path folder = xb_pci_folder(lost->pci_address);
    struct xb_path driver = {""};

    if (readlink(xb_path("%s/driver", folder.text).text, driver.text, sizeof driver.text - 1) < 0) {
        const bool is_unbound = errno == ENOENT;

        xb_format(lost->reason, sizeof lost->reason, "no driver is bound to it");
        return is_unbound && !is_in_container() && !is_kept_for_another_driver(folder.text);
    }

    const char *slash = strrchr(driver.text, '/');

    xb_format(lost->reason, sizeof lost->reason,
              "the %s driver has it, but the %s back end does not offer it%s%s", maker->driver,
              maker->backend, excuse ? ": " : "", excuse ? excuse : "");
    return strcmp(slash ? slash + 1 : driver.text, maker->driver) == 0 &&
           maker->may_use(lost->pci_address);
}

void xb_machine_find_lost_gpus(struct xb_machine *machine, const char *backend, const char *excuse)
{
    const struct maker *maker = NULL;
    glob_t functions = {0};

    for (size_t m = 0; m < XB_COUNT(makers); m++)
        maker = strcmp(backend, makers[m].backend) == 0 ? &makers[m] : maker;
    /* A container may have been given the device nodes, but not the driver's libraries. */
    if (!maker || is_filtered(maker, &machine->gpus) || (excuse && is_in_container()))
        return;
    glob(xb_pci_folder("*").text, 0, NULL, &functions);
    for (size_t f = 0; f < functions.gl_pathc && machine->lost_gpu_count < XB_MAX_GPUS; f++) {
        struct xb_lost_gpu lost;

        xb_format(lost.pci_address, sizeof lost.pci_address, "%s",
                  strrchr(functions.gl_pathv[f], '/') + 1);
        if (is_missed(maker, &machine->gpus, lost.pci_address) && explain(maker, excuse, &lost))
            machine->lost_gpus[machine->lost_gpu_count++] = lost;
    }
    globfree(&functions);
}
