/*
 * Finding GPUs that are on the PCI bus but that the runtime does not list. A false alarm takes a
 * host out of service, so a GPU that may have been hidden on purpose is not reported.
 */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "machine/machine.h"
#include "machine/topology/pcie.h"

enum { CLASS_DISPLAY = 0x03 };

static bool exists(const char *folder, const char *file)
{
    return access(xb_path("%s/%s", folder, file).text, F_OK) == 0;
}

/* The last component of the first path that matches the pattern; empty if none does. */
static struct xb_path first_match(struct xb_path pattern)
{
    struct xb_path name = {""};
    glob_t found = {0};

    if (glob(pattern.text, 0, NULL, &found) == 0)
        name = xb_path("%s", strrchr(found.gl_pathv[0], '/') + 1);
    globfree(&found);
    return name;
}

/* Only opening a device file shows what the device cgroup allows. A broken GPU gives I/O errors. */
static bool may_open(const char *file)
{
    const int descriptor =
        open(xb_path("%s/dev/%s", xb_sysfs_root(), file).text, O_RDWR | O_CLOEXEC | O_NONBLOCK);

    if (descriptor < 0)
        return errno == EIO || errno == ENODEV || errno == ENXIO;
    close(descriptor);
    return true;
}

static bool may_use_nvidia(const char *address)
{
    const char *root = xb_sysfs_root();
    const struct xb_path folder = xb_path("%s/proc/driver/nvidia/gpus/%s", root, address);
    const bool is_excluded =
        strchr(xb_sysfs_line(folder.text, "information", "GPU Excluded").text, 'Y');
    uint64_t minor = 0;

    /* CUDA leaves out other GPUs where one has MIG instances. */
    return !is_excluded &&
           !first_match(xb_path("%s/proc/driver/nvidia/capabilities/gpu*/mig/gi*", root)).text[0] &&
           xb_sysfs_number(folder.text, "information", "Device Minor", &minor) &&
           may_open("nvidiactl") && may_open(xb_path("nvidia%d", (int)minor).text);
}

static bool may_use_amd(const char *address)
{
    const struct xb_path file =
        first_match(xb_path("%s/drm/renderD*", xb_pci_folder(address).text));

    return file.text[0] && may_open("kfd") && may_open(xb_path("dri/%s", file.text).text);
}

/* Whether the process may use a card that its vendor's driver is bound to. */
static bool may_use(const struct xb_vendor_class *vendor, const char *address)
{
    switch (vendor->id) {
    case XB_VENDOR_NVIDIA:
        return may_use_nvidia(address);
    case XB_VENDOR_AMD:
        return may_use_amd(address);
    case XB_VENDOR_SIMULATOR:
    case XB_VENDORS:
        break;
    }
    return false;
}

/* Whether the back end may list fewer GPUs than the host has, by someone's choice. */
static bool is_filtered(const struct xb_vendor_class *vendor, const struct xb_gpu_set *set)
{
    for (const char *const *variable = vendor->hiding_variables; *variable; variable++) {
        const char *value = getenv(*variable);

        /* Only the container toolkit takes "all" to mean that nothing is hidden. */
        if (value &&
            (strcmp(value, "all") != 0 || strcmp(*variable, vendor->container_variable) != 0))
            return true;
    }
    /* CUDA marks a MIG instance only in its product name. */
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

/*
 * Whether the PCI function is one of the vendor's GPUs that the back end does not list. A card that
 * also drives displays may be too old to compute, so it counts only if a card of the same model is
 * listed.
 */
static bool is_unlisted(const struct xb_vendor_class *vendor, const struct xb_gpu_set *set,
                        const char *address)
{
    const struct xb_path folder = xb_pci_folder(address);

    if (xb_pci_id(folder.text, "vendor") != vendor->pci_vendor)
        return false;
    for (int g = 0; g < set->other_ranks_gpu_count; g++)
        if (strcmp(set->other_ranks_gpus[g], address) == 0)
            return false;

    const unsigned class_id = xb_pci_id(folder.text, "class") >> 8;
    bool computes = class_id == vendor->pci_compute_class;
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
    const struct xb_path name = xb_sysfs_line(folder, "driver_override", NULL);

    return name.text[0] && strcmp(name.text, "(null)") != 0;
}

/* Writes why the GPU cannot be used. Returns false if it may be hidden on purpose instead. */
static bool explain(const struct xb_vendor_class *vendor, const char *why_none,
                    struct xb_missing_gpu *missing)
{
    const struct xb_path folder = xb_pci_folder(missing->pci_address);
    struct xb_path driver = {""};

    if (readlink(xb_path("%s/driver", folder.text).text, driver.text, sizeof driver.text - 1) < 0) {
        const bool is_unbound = errno == ENOENT;

        xb_format(missing->reason, sizeof missing->reason, "no driver is bound to it");
        return is_unbound && !is_in_container() && !is_kept_for_another_driver(folder.text);
    }

    const char *slash = strrchr(driver.text, '/');

    xb_format(missing->reason, sizeof missing->reason,
              "the %s driver has it, but the %s back end does not offer it%s%s",
              vendor->kernel_driver, vendor->backend, why_none ? ": " : "",
              why_none ? why_none : "");
    return strcmp(slash ? slash + 1 : driver.text, vendor->kernel_driver) == 0 &&
           may_use(vendor, missing->pci_address);
}

void xb_machine_find_missing_gpus(struct xb_machine *machine, const char *backend,
                                  const char *why_none)
{
    const struct xb_vendor_class *vendor = xb_vendor_of(backend);
    glob_t functions = {0};

    /* A container may have been given the device files, but not the driver's libraries. */
    if (!xb_vendor_has(backend, XB_VENDOR_IS_REAL) || is_filtered(vendor, &machine->gpus) ||
        (why_none && is_in_container()))
        return;
    glob(xb_pci_folder("*").text, 0, NULL, &functions);
    for (size_t f = 0; f < functions.gl_pathc && machine->missing_gpu_count < XB_MAX_GPUS; f++) {
        struct xb_missing_gpu missing;

        xb_format(missing.pci_address, sizeof missing.pci_address, "%s",
                  strrchr(functions.gl_pathv[f], '/') + 1);
        if (is_unlisted(vendor, &machine->gpus, missing.pci_address) &&
            explain(vendor, why_none, &missing))
            machine->missing_gpus[machine->missing_gpu_count++] = missing;
    }
    globfree(&functions);
}
