/* A made-up cluster, which answers each round of a netcheck with figures. */
#ifndef XB_TESTS_NETWORK_MODEL_H
#define XB_TESTS_NETWORK_MODEL_H

#include "analysis/network/network.h"
#include "unit.h"

/* What a sound 400 Gb/s NIC reaches. */
#define GOOD 48.5

/* In GB/s, where 0 makes transfers fail. */
struct model_nic {
    double sends;
    double receives;
    double to_gpu;
    double to_host;
    double delay_us;
    bool corrupts;
};

struct model {
    struct xb_result *result;
    struct xb_network *network;
    int nics_per_host;
    struct model_nic *nics;
    double noise;     /* the largest fraction that any figure loses */
    double stalls;    /* the chance that a figure is a third of what it should be */
    double backplane; /* what all transfers share, or 0 */
    double trunk;     /* what the transfers between the two halves of the hosts share, or 0 */
    int bad_way[2];   /* two hosts that reach each other at a quarter of the rate, if they differ */
    int unlucky_host; /* whose figures are a tenth in every survey, unless it is 0 */
    uint32_t busy[2]; /* from the first of these rounds to the second, so are all figures */
    uint32_t last_round; /* after which the run is cut short, or 0 */
    uint64_t seed;
};

/* Hosts "node0000" and so on, each with NICs "mlx5_0" and so on, and a GPU for each. */
struct model model_of(int hosts, int nics);
/* Hosts without NICs or GPUs. */
struct model model_by_mpi(int hosts);

struct model_nic *model_nic(struct model *model, int host, int nic);
struct xb_network_port *model_port(struct model *model, int host, int nic);
void model_slow(struct model *model, int host, int nic, double gb_per_s);

/* Runs every round, and judges. Returns the number of rounds. */
uint32_t model_run(struct model *model);

/*
 * Checks the verdict, and the findings as "3 fail nic; network warn congestion", and that exactly
 * the hosts of failures are drained.
 */
void model_expect(const struct model *model, xb_health verdict, const char *findings);

/* A whole report, to free(). */
char *model_report(const struct xb_result *result, const char *format);

void model_free(struct model *model);

#endif
