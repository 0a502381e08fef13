#include "machine/topology/nics.h"

#include <arpa/inet.h>
#include <dirent.h>
#include <limits.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "machine/topology/main_fabric.h"
#include "machine/topology/nic_port.h"
#include "machine/topology/pcie.h"

enum { SIMULATED_GB_PER_S = 50 };

/* The device's path under /sys/devices, from its root bus on; empty if it is on no PCI bus. */
static struct xb_path bus_path(const char *link)
{
    char path[PATH_MAX];
    const char *devices = realpath(link, path) ? strstr(path, "/sys/devices/") : NULL;
    const char *bus = devices ? strstr(devices, "/pci") : NULL;

    return xb_path("%s", bus ? bus : "");
}

static void locate_nic(const struct xb_machine *machine, const char *name, struct xb_nic *nic)
{
    const struct xb_path folder = xb_nic_folder(name);
    const struct xb_path device = xb_path("%s/device", folder.text);
    const struct xb_path bus = bus_path(device.text);
    const char *last = strrchr(bus.text, '/');
    uint64_t id;

    *nic = (struct xb_nic){0};
    xb_format(nic->name, sizeof nic->name, "%s", name);
    if (last && strchr(last, ':') && strlen(last) <= sizeof nic->pci_address)
        xb_format(nic->pci_address, sizeof nic->pci_address, "%s", last + 1);
    if (xb_sysfs_number(device.text, "numa_node", NULL, &id))
        nic->node = XB_GREATER(xb_machine_nearest_memory(machine, (int)id), 0);
}

static void keep(struct xb_machine *machine, const struct xb_nic *nic, bool has_active_port)
{
    if (!has_active_port) {
        if (machine->inactive_nic_count < XB_MAX_NICS)
            machine->inactive_nics[machine->inactive_nic_count++] = *nic;
        return;
    }
    if (machine->nic_count < XB_MAX_NICS)
        machine->nics[machine->nic_count++] = *nic;
    else
        xb_note(&machine->notes, "only the first %d NICs are used; nic_filter chooses others",
                XB_MAX_NICS);
}

static void add_nic(struct xb_machine *machine, const struct xb_nic_search *search,
                    const char *name)
{
    struct xb_nic nic;

    locate_nic(machine, name, &nic);

    const bool is_active = xb_read_nic_port(&nic, search->port);

    if (is_active && nic.port.use == XB_NIC_DATA && xb_find_nic_file(name) == XB_NIC_FILE_LACKING)
        nic.port.use = XB_NIC_NO_DEVICE_FILE;
    keep(machine, &nic, is_active);
}

static void find(struct xb_machine *machine, const struct xb_nic_search *search,
                 const regex_t *filter)
{
    struct dirent **entries = NULL;
    const int count = scandir(xb_nic_folder("").text, &entries, NULL, versionsort);

    for (int e = 0; e < count; e++) {
        const char *name = entries[e]->d_name;

        if (name[0] != '.' && regexec(filter, name, 0, NULL, 0) == 0)
            add_nic(machine, search, name);
        free(entries[e]);
    }
    free((void *)entries);
}

/* As with simulated GPUs, the first NICs are attached to the first node. */
static void simulate(struct xb_machine *machine, int count, const regex_t *filter)
{
    const int nodes = xb_machine_memory_nodes(machine);

    for (int n = 0; n < count; n++) {
        struct xb_nic nic = {
            .node = n * nodes / count, .port.gb_per_s = SIMULATED_GB_PER_S, .simulated = true};

        xb_format(nic.name, sizeof nic.name, "sim_%d", n);
        if (regexec(filter, nic.name, 0, NULL, 0) == 0)
            keep(machine, &nic, true);
    }
}

/*
 * A greater value is nearer. Buses and bridges in common count first, and then a common node. A NIC
 * with Data Direct reaches GPUs from that function, which may be on another bus than its own.
 */
static int proximity_of(const struct xb_machine *machine, int gpu, const struct xb_nic *nic)
{
    const int same_node = machine->gpu_node[gpu] == nic->node;
    const char *address = nic->data_direct[0] ? nic->data_direct : nic->pci_address;

    if (machine->gpus.simulated || address[0] == '\0')
        return same_node;

    const struct xb_path a = bus_path(xb_pci_folder(machine->gpus.gpus[gpu].pci_address).text);
    const struct xb_path b = bus_path(xb_pci_folder(address).text);
    int shared = 0;

    for (size_t i = 0; a.text[i] != '\0' && a.text[i] == b.text[i]; i++)
        shared += i > 0 && a.text[i] == '/';
    return 2 * shared + same_node;
}

/* Gives each GPU the nearest of the NICs. Of equally near ones, it takes that with fewest GPUs. */
static void pair_with_gpus(struct xb_machine *machine, uint64_t nics)
{
    int users[XB_MAX_NICS] = {0};

    for (int n = 0; n < machine->nic_count; n++)
        machine->nics[n].data_direct_gpus = 0;
    for (int gpu = 0; gpu < machine->gpus.count; gpu++) {
        int best = XB_NO_NIC;
        int most = -1;

        for (uint64_t left = nics; left; left &= left - 1) {
            const int n = __builtin_ctzll(left);
            const int proximity = proximity_of(machine, gpu, &machine->nics[n]);

            if (best == XB_NO_NIC || proximity > most ||
                (proximity == most && users[n] < users[best])) {
                best = n;
                most = proximity;
            }
        }
        if (gpu >= machine->given_gpu_nics)
            machine->gpu_nic[gpu] = best;
        /* From further off, Data Direct would have to cross the CPU, as the NIC itself does. */
        for (struct xb_nic *nic = machine->nics; nic < machine->nics + machine->nic_count; nic++)
            if (nic->data_direct[0] && proximity_of(machine, gpu, nic) >= most)
                nic->data_direct_gpus |= xb_gpu_bit(gpu);
        if (best != XB_NO_NIC)
            users[best]++;
    }
}

static xb_status apply_closest_nic(struct xb_machine *machine, struct xb_integer_list closest,
                                   xb_error *error)
{
    if (closest.count > 0 && (machine->nic_count == 0 || machine->gpus.count == 0)) {
        xb_note(&machine->notes, "closest_nic (CLOSEST_NIC) has no effect: there is no %s",
                machine->nic_count == 0 ? "NIC" : "GPU");
        return XB_OK;
    }
    for (int gpu = 0; gpu < machine->gpus.count && (size_t)gpu < closest.count; gpu++) {
        if (closest.items[gpu] >= machine->nic_count)
            return XB_FAIL(
                error, XB_ERROR_INPUT,
                "closest_nic (CLOSEST_NIC) gives GPU %d NIC %d, but the last %sNIC is %d", gpu,
                (int)closest.items[gpu], machine->inactive_nic_count > 0 ? "active " : "",
                machine->nic_count - 1);
        machine->gpu_nic[machine->given_gpu_nics++] = (int)closest.items[gpu];
    }
    return XB_OK;
}

xb_status xb_machine_add_nics(struct xb_machine *machine, const struct xb_nic_search *search,
                              xb_error *error)
{
    regex_t filter;
    const int fault =
        regcomp(&filter, search->filter[0] ? search->filter : ".", REG_EXTENDED | REG_NOSUB);

    if (fault != 0) {
        char why[128];

        regerror(fault, &filter, why, sizeof why);
        return XB_FAIL(error, XB_ERROR_INPUT,
                       "nic_filter (TB_NIC_FILTER): '%s' is not a regular expression: %s",
                       search->filter, why);
    }
    machine->nic_count = machine->inactive_nic_count = machine->given_gpu_nics = 0;
    if (search->simulated >= 0)
        simulate(machine, search->simulated, &filter);
    else
        find(machine, search, &filter);
    regfree(&filter);
    pair_with_gpus(machine, xb_choose_main_fabric(machine));
    return apply_closest_nic(machine, search->closest, error);
}

void xb_machine_pair_nics(struct xb_machine *machine)
{
    uint64_t nics = 0;

    for (int n = 0; n < machine->nic_count; n++)
        if (machine->nics[n].port.use == XB_NIC_DATA || machine->nics[n].port.use == XB_NIC_FAULTY)
            nics |= xb_nic_bit(n);
    if (nics)
        pair_with_gpus(machine, nics);
}

/* The type of an empty entry cannot be read. One of another network namespace reads as zeros. */
static bool read_gid(const void *port, int index, struct xb_gid *gid)
{
    static const uint8_t zeros[sizeof gid->bytes];
    const struct xb_path type =
        xb_sysfs_line(port, xb_path("gid_attrs/types/%d", index).text, NULL);

    *gid = (struct xb_gid){.index = index, .roce_version = strstr(type.text, "v2") ? 2 : 1};
    return type.text[0] &&
           inet_pton(AF_INET6, xb_sysfs_line(port, xb_path("gids/%d", index).text, NULL).text,
                     gid->bytes) == 1 &&
           memcmp(gid->bytes, zeros, sizeof zeros) != 0;
}

void xb_machine_find_gids(struct xb_machine *machine, const struct xb_rdma_options *options)
{
    for (int n = 0; n < machine->nic_count; n++) {
        struct xb_nic *nic = &machine->nics[n];
        const struct xb_path port =
            xb_path("%s/ports/%d", xb_nic_folder(nic->name).text, (int)options->port);
        struct xb_gid gid;

        if (!xb_port_is_active(port.text) ||
            strcmp(xb_sysfs_line(port.text, "link_layer", NULL).text, "Ethernet") != 0 ||
            !xb_choose_gid(read_gid, port.text, options, &gid))
            continue;
        nic->gid = (struct xb_nic_gid){.index = gid.index, .roce_version = gid.roce_version};
        inet_ntop(AF_INET6, gid.bytes, nic->gid.address, sizeof nic->gid.address);
    }
}
