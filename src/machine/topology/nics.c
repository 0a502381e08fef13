#include "machine/topology/nics.h"

#include <arpa/inet.h>
#include <dirent.h>
#include <limits.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "machine/topology/pcie.h"

enum { PORT_ACTIVE = 4, MOST_PORTS = 8, SIMULATED_GB_PER_S = 50 };

static struct xb_path folder_of(const char *name)
{
    return xb_path("%s/sys/class/infiniband/%s", xb_sysfs_root(), name);
}

/* The device's path under /sys/devices, from its root bus on; empty if it is on no PCI bus. */
static struct xb_path bus_path(const char *link)
{
    char path[PATH_MAX];
    const char *devices = realpath(link, path) ? strstr(path, "/sys/devices/") : NULL;
    const char *bus = devices ? strstr(devices, "/pci") : NULL;

    return xb_path("%s", bus ? bus : "");
}

static bool is_active(const char *port)
{
    uint64_t state = 0;

    return xb_sysfs_number(port, "state", NULL, &state) && state == PORT_ACTIVE;
}

static bool read_port(const char *folder, struct xb_nic *nic)
{
    for (int port = 1; port <= MOST_PORTS; port++) {
        const struct xb_path path = xb_path("%s/ports/%d", folder, port);

        if (!is_active(path.text))
            continue;
        /* The file reads like "400 Gb/sec (4X NDR)". */
        nic->gb_per_s = strtod(xb_sysfs_line(path.text, "rate", NULL).text, NULL) / CHAR_BIT;
        return true;
    }
    return false;
}

/* Returns false if none of the NIC's ports is active. */
static bool read_nic(const struct xb_machine *machine, const char *name, struct xb_nic *nic)
{
    const struct xb_path folder = folder_of(name);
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
    return read_port(folder.text, nic);
}

static void keep(struct xb_machine *machine, const struct xb_nic *nic, bool has_active_port,
                 const regex_t *filter)
{
    if (regexec(filter, nic->name, 0, NULL, 0) != 0)
        return;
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

static void find(struct xb_machine *machine, const regex_t *filter)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder_of("").text, &entries, NULL, versionsort);

    for (int e = 0; e < count; e++) {
        struct xb_nic nic;

        if (entries[e]->d_name[0] != '.')
            keep(machine, &nic, read_nic(machine, entries[e]->d_name, &nic), filter);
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
            .node = n * nodes / count, .gb_per_s = SIMULATED_GB_PER_S, .simulated = true};

        xb_format(nic.name, sizeof nic.name, "sim_%d", n);
        keep(machine, &nic, true, filter);
    }
}

/* A greater value is nearer. Buses and bridges in common count first, and then a common node. */
static int proximity_of(const struct xb_machine *machine, int gpu, const struct xb_nic *nic)
{
    const int same_node = machine->gpu_node[gpu] == nic->node;

    if (machine->gpus.simulated || nic->pci_address[0] == '\0')
        return same_node;

    const struct xb_path a = bus_path(xb_pci_folder(machine->gpus.gpus[gpu].pci_address).text);
    const struct xb_path b = bus_path(xb_pci_folder(nic->pci_address).text);
    int shared = 0;

    for (size_t i = 0; a.text[i] != '\0' && a.text[i] == b.text[i]; i++)
        shared += i > 0 && a.text[i] == '/';
    return 2 * shared + same_node;
}

/* Gives each GPU its nearest NIC. Of equally near NICs, it takes the one with the fewest GPUs. */
static void pair_with_gpus(struct xb_machine *machine)
{
    int users[XB_MAX_NICS] = {0};

    for (int gpu = 0; gpu < machine->gpus.count; gpu++) {
        int best = XB_NO_NIC;
        int most = -1;

        for (int n = 0; n < machine->nic_count; n++) {
            const int proximity = proximity_of(machine, gpu, &machine->nics[n]);

            if (best == XB_NO_NIC || proximity > most ||
                (proximity == most && users[n] < users[best])) {
                best = n;
                most = proximity;
            }
        }
        machine->gpu_nic[gpu] = best;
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
        machine->gpu_nic[gpu] = (int)closest.items[gpu];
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
    machine->nic_count = machine->inactive_nic_count = 0;
    if (search->simulated >= 0)
        simulate(machine, search->simulated, &filter);
    else
        find(machine, &filter);
    regfree(&filter);
    pair_with_gpus(machine);
    return apply_closest_nic(machine, search->closest, error);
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
            xb_path("%s/ports/%d", folder_of(nic->name).text, (int)options->port);
        struct xb_gid gid;

        if (!is_active(port.text) ||
            strcmp(xb_sysfs_line(port.text, "link_layer", NULL).text, "Ethernet") != 0 ||
            !xb_choose_gid(read_gid, port.text, options, &gid))
            continue;
        nic->gid = (struct xb_nic_gid){.index = gid.index, .roce_version = gid.roce_version};
        inet_ntop(AF_INET6, gid.bytes, nic->gid.address, sizeof nic->gid.address);
    }
}
