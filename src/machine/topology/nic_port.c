#include "machine/topology/nic_port.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PORT_ACTIVE = 4, MOST_PORTS = 8, NODE_TYPE_CA = 1, BRIDGE_FUNCTIONS = 4 };

struct xb_path xb_nic_folder(const char *name)
{
    return xb_path("%s/sys/class/infiniband/%s", xb_sysfs_root(), name);
}

bool xb_port_is_active(const char *folder)
{
    uint64_t state = 0;

    return xb_sysfs_number(folder, "state", NULL, &state) && state == PORT_ACTIVE;
}

static struct xb_path port_folder(const struct xb_nic *nic, int number)
{
    return xb_path("%s/ports/%d", xb_nic_folder(nic->name).text, number);
}

/* Returns 0 if no port is active. */
static int find_active_port(const struct xb_nic *nic, int preferred)
{
    if (xb_port_is_active(port_folder(nic, preferred).text))
        return preferred;
    for (int number = 1; number <= MOST_PORTS; number++)
        if (xb_port_is_active(port_folder(nic, number).text))
            return number;
    return 0;
}

/*
 * A subnet's prefix is the first half of each port's first GID. Most sites leave it at fe80:: in
 * all their subnets, so the LID of the subnet's one master manager is taken as well.
 */
static void read_subnet(const char *port, struct xb_nic_fabric *fabric)
{
    xb_format(fabric->subnet_prefix, sizeof fabric->subnet_prefix, "%.*s",
              (int)strlen("fe80:0000:0000:0000"), xb_sysfs_line(port, "gids/0", NULL).text);
    fabric->sm_lid = (uint16_t)strtoul(xb_sysfs_line(port, "sm_lid", NULL).text, NULL, 0);
}

static struct xb_path function_folder(const struct xb_nic *nic, int function)
{
    return xb_pci_folder(
        xb_path("%.*s.%d", (int)strcspn(nic->pci_address, "."), nic->pci_address, function).text);
}

/*
 * HGX boards from B200 on manage their NVLink switches through a ConnectX with four functions.
 * NVIDIA marks some of those in their vital product data, which only root may read, and which is
 * slow to read. The boards' IDs, here of B200 and B300, are open to all.
 */
static bool manages_switches(const struct xb_nic *nic)
{
    static const char mark[] = "SMDL=SW_MNG";
    const struct xb_path board = xb_sysfs_line(xb_nic_folder(nic->name).text, "board_id", NULL);
    struct xb_text data = {0};
    bool is_marked = false;

    if (strcmp(board.text, "MT_0000001121") == 0 || strcmp(board.text, "NVD0000000079") == 0)
        return true;
    if (!xb_sysfs_exists(function_folder(nic, BRIDGE_FUNCTIONS - 1).text, "vpd"))
        return false;
    for (int function = 0; function < BRIDGE_FUNCTIONS && !is_marked; function++)
        is_marked = xb_sysfs_read(function_folder(nic, function).text, "vpd", &data) &&
                    memmem(xb_text_string(&data), data.length, mark, strlen(mark));
    xb_text_free(&data);
    return is_marked;
}

bool xb_read_nic_port(struct xb_nic *nic, int preferred)
{
    const int active = find_active_port(nic, preferred);
    const struct xb_path folder = port_folder(nic, XB_GREATER(active, 1));
    const struct xb_path layer = xb_sysfs_line(folder.text, "link_layer", NULL);
    struct xb_nic_port *port = &nic->port;
    uint64_t node_type = NODE_TYPE_CA;

    port->number = XB_GREATER(active, 1);
    if (strcmp(layer.text, "InfiniBand") == 0)
        port->fabric.link_layer = XB_LINK_LAYER_INFINIBAND;
    else if (strcmp(layer.text, "Ethernet") == 0)
        port->fabric.link_layer = XB_LINK_LAYER_ETHERNET;
    /* EFA has a link layer of its own. iWARP and usNIC are on Ethernet, but no channel adapters. */
    (void)xb_sysfs_number(xb_nic_folder(nic->name).text, "node_type", NULL, &node_type);
    if (strcmp(layer.text, "Unknown") == 0 || node_type != NODE_TYPE_CA)
        port->use = XB_NIC_NO_RC;
    else if (port->fabric.link_layer == XB_LINK_LAYER_INFINIBAND && manages_switches(nic))
        port->use = XB_NIC_MANAGES_SWITCHES;
    if (active == 0)
        return false;
    if (port->fabric.link_layer == XB_LINK_LAYER_INFINIBAND)
        read_subnet(folder.text, &port->fabric);
    /* The file reads like "400 Gb/sec (4X NDR)". */
    port->gb_per_s = strtod(xb_sysfs_line(folder.text, "rate", NULL).text, NULL) / CHAR_BIT;
    return true;
}

static enum xb_nic_file examine_file(const char *uverbs)
{
    const struct xb_path path = xb_path("%s/dev/infiniband/%s", xb_sysfs_root(), uverbs);
    struct stat file;

    if (access(path.text, R_OK | W_OK) != 0 || stat(path.text, &file) != 0)
        return XB_NIC_FILE_LACKING;
    return S_ISCHR(file.st_mode) || !xb_sysfs_root()[0] ? XB_NIC_FILE_OPENS : XB_NIC_FILE_STORED;
}

enum xb_nic_file xb_find_nic_file(const char *name)
{
    const struct xb_path class = xb_path("%s/sys/class/infiniband_verbs", xb_sysfs_root());
    DIR *folder = opendir(class.text);
    enum xb_nic_file found = XB_NIC_FILE_LACKING;

    if (!folder)
        return xb_sysfs_root()[0] ? XB_NIC_FILE_STORED : XB_NIC_FILE_LACKING;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        const struct xb_path device = xb_path("%s/%s", class.text, entry->d_name);

        if (strcmp(xb_sysfs_line(device.text, "ibdev", NULL).text, name) == 0)
            found = examine_file(entry->d_name);
    }
    closedir(folder);
    return found;
}
