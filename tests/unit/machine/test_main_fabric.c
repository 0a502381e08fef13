/* Which NICs stay data NICs when one host of a job has a fault. */
#include <ctype.h>
#include <string.h>

#include "machine/topology/main_fabric.h"
#include "unit.h"

enum { MOST_RANKS = 3, MOST_NICS = 5 };

/* A and B are ports of two InfiniBand subnets, and E of Ethernet. A small letter is a slow port. */
static void give_nics(struct xb_machine *machine, const char *layout)
{
    machine->nic_count = (int)strlen(layout);
    for (int n = 0; n < machine->nic_count; n++) {
        const int fabric = toupper(layout[n]);

        machine->nics[n].port = (struct xb_nic_port){
            .fabric = {fabric == 'E' ? XB_LINK_LAYER_ETHERNET : XB_LINK_LAYER_INFINIBAND, fabric,
                       ""},
            .gb_per_s = fabric == layout[n] ? 50 : 12.5};
    }
    xb_choose_main_fabric(machine);
}

static void a_fault_takes_no_healthy_nic_out(void **state)
{
    static const struct {
        char layouts[MOST_RANKS][MOST_NICS + 1];
        char data[MOST_RANKS][MOST_NICS + 1];
    } cases[] = {
        {{"EA", "Ea"}, {"A", "a"}},
        {{"AE", "aE", "AE"}, {"A", "a", "A"}},
        {{"EEA", "eeA"}, {"EE", "ee"}},
        {{"EEEAA", "EEAA", "EEEAA"}, {"EEE", "EE", "EEE"}},
        {{"AABB", "AAB"}, {"AABB", "AAB"}},
        {{"AAAAB", "AB", "AAAAB"}, {"AAAA", "A", "AAAA"}},
        {{"AABB", "AAAA", "AABB"}, {"AABB", "AAAA", "AABB"}},
        {{"AAE", "EEE", "AAE"}, {"AA", "", "AA"}},
        {{"AAE", "E"}, {"AA", "E"}},
    };
    static struct xb_machine machine;
    static struct xb_rank ranks[MOST_RANKS];

    (void)state;
    for (size_t c = 0; c < XB_COUNT(cases); c++) {
        machine.ranks = ranks;
        machine.rank_count = cases[c].layouts[2][0] ? 3 : 2;
        for (int r = 0; r < machine.rank_count; r++) {
            give_nics(&machine, cases[c].layouts[r]);
            ranks[r] = xb_rank_of(&machine);
        }
        for (int r = 0; r < machine.rank_count; r++) {
            char data[MOST_NICS + 1] = "";

            give_nics(&machine, cases[c].layouts[r]);
            xb_follow_main_fabric(&machine);
            for (int n = 0; n < machine.nic_count; n++)
                if (machine.nics[n].port.use == XB_NIC_DATA)
                    data[strlen(data)] = cases[c].layouts[r][n];
            if (strcmp(data, cases[c].data[r]) != 0)
                fail_msg("case %zu: rank %d has the data NICs '%s'", c, r, data);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_fault_takes_no_healthy_nic_out)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
