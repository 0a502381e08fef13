#include "cli/dialect/transferbench_help.h"

#include "cli/help/help.h"

#define BANNER_COLUMNS 109

static const char usage[] =
    "Usage: TransferBench config <N>\n"
    "  config: one of\n"
    "    - the name of a file of config lines, which TransferBench help explains\n"
    "    - the name of a preset, from the list below\n"
    "    - cmdline, with N and then one config line\n"
    "    - dryrun, the same, to list the transfers and run nothing\n"
    "  N     : the bytes in each transfer, a multiple of 4 that may end in K, M or G.\n"
    "          The default is 256M, and 0 sweeps over sizes\n";

static const char guide[] =
    "# Config lines\n"
    "# A line is one test, and its transfers run at the same time. A transfer adds up its\n"
    "# sources, and writes the result to each of its destinations.\n"
    "#\n"
    "#   Simple:    COUNT SUB_EXECUTORS (SOURCES->EXECUTOR->DESTINATIONS) ...\n"
    "#   Advanced: -COUNT (SOURCES->EXECUTOR->DESTINATIONS SUB_EXECUTORS BYTES) ...\n"
    "#\n"
    "# An executor is a letter and an index:\n"
    "#   C  CPU threads on a NUMA node     G  blocks of a GPU kernel\n"
    "#   D  a GPU's DMA engine             B  batched DMA           T  blocks of bulk copies\n"
    "# A memory is a letter and an index, and several are run together, as in G0G1:\n"
    "#   by NUMA node:  C pinned, B coherent, D non-coherent, K uncached, H unpinned\n"
    "#   by GPU:        G device, F fine-grained, U uncached, M managed, P nearest pinned host\n"
    "#   N is no memory. An index of * stands for every device.\n"
    "# BYTES of 0 takes the size on the command line.\n"
    "# A line that starts with # is a comment, and one that starts with ## is also printed.\n"
    "\n"
    "## GPU 0 copies to GPU 1 with 4 blocks\n"
    "1 4 (G0->G0->G1)\n"
    "## The same by DMA\n"
    "1 1 (G0->D0->G1)\n"
    "## Both ways at once, each with its own blocks and bytes\n"
    "-2 (G0->G0->G1 4 1M) (G1->G1->G0 8 2M)\n"
    "## GPU 0 fills its own memory\n"
    "1 32 (N0->G0->G0)\n"
    "## Two CPU threads read\n"
    "1 2 (C0->C0->N0)\n"
    "## GPU 0 copies to itself and to GPU 1\n"
    "1 16 (G0->G0->G0G1)\n";

static void print_preset_list(void)
{
    puts("\nAvailable presets:");
    for (size_t p = 0; xb_preset_name(p); p++) {
        xb_preset *preset = NULL;
        xb_error error;
        const bool opened = xb_preset_open(xb_preset_name(p), &preset, &error) == XB_OK;

        printf(" %-20s - %s\n", xb_preset_name(p),
               opened ? xb_preset_describe(preset, XB_PRESET_SUMMARY) : error.message);
        xb_preset_close(preset);
    }
}

void print_dialect_usage(void)
{
    printf("TransferBench v1.70.02 (Single-node mode) [xferbench %s]\n", xb_version());
    for (int column = 0; column < BANNER_COLUMNS; column++)
        putchar('=');
    printf("\n%s", usage);
    print_preset_list();
    puts("\nEnvironment variables:");
    for (size_t row = 0; xb_setting_describe(row, XB_SETTING_KEY); row++)
        printf(" %-20s - %s\n", xb_setting_describe(row, XB_SETTING_VARIABLE),
               xb_setting_describe(row, XB_SETTING_HELP));
}

void print_dialect_help(void)
{
    fputs(guide, stdout);
}
