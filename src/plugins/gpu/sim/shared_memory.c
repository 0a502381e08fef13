/* Simulated memory is shared by moving it into a file, which the other process opens in /proc. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "plugins/gpu/driver.h"
#include "plugins/gpu/sim/state.h"

struct ticket {
    int process;
    int descriptor;
    int device;
    uint64_t bytes;
    /* On another host, or once the memory is freed, the path names another file or none. */
    uint64_t volume;
    uint64_t inode;
};

_Static_assert(sizeof(struct ticket) <= XB_FABRIC_HANDLE_BYTES, "a ticket must fit");

void sim_unshare(struct sim_allocation *allocation)
{
    if (allocation->is_lent)
        close(allocation->descriptor);
    allocation->is_lent = false;
}

simError_t sim_move_to_file(void *data, size_t bytes, int *descriptor)
{
    if (!sim_expose(data, bytes))
        return simErrorInvalidValue;
    sim_unshare(sim_find(data));
    *descriptor = memfd_create("sim-memory", MFD_CLOEXEC);

    bool moved = *descriptor >= 0;

    for (size_t done = 0; moved && done < bytes;) {
        const ssize_t written = write(*descriptor, (char *)data + done, bytes - done);

        moved = written > 0;
        done += (size_t)written;
    }
    moved = moved && mmap(data, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, *descriptor,
                          0) == data;
    sim_conceal();
    if (!moved && *descriptor >= 0)
        close(*descriptor);
    return moved ? simSuccess : simErrorMemoryAllocation;
}

simError_t sim_lend(void *data, size_t bytes, void *handle)
{
    struct sim_allocation *allocation = sim_find(data);
    struct stat file;

    if (!allocation || allocation->freed || allocation->kind != SIM_DEVICE ||
        allocation->is_borrowed)
        return simErrorInvalidValue;
    if (!allocation->is_lent) {
        const simError_t code = sim_move_to_file(data, bytes, &allocation->descriptor);

        if (code != simSuccess)
            return code;
        allocation->is_lent = true;
    }
    if (fstat(allocation->descriptor, &file) != 0)
        return simErrorInvalidValue;

    const struct ticket ticket = {
        getpid(), allocation->descriptor, allocation->device, bytes, file.st_dev, file.st_ino};

    memcpy(handle, &ticket, sizeof ticket);
    return simSuccess;
}

/* The lender's GPU is none of this process's, so it stands in as a card beyond them, on a link. */
static int stand_in_for(int device)
{
    const int spare = XB_MAX_GPUS - sim.model.device_count;

    if (spare == 0)
        return (sim_current + 1) % XB_MAX_GPUS;

    const int stand_in = XB_MAX_GPUS - 1 - device % spare;

    sim.model.cards[stand_in] = stand_in;
    return stand_in;
}

simError_t sim_borrow(void *data, size_t bytes, const void *handle)
{
    struct ticket ticket;
    struct stat file;
    char path[64];

    memcpy(&ticket, handle, sizeof ticket);
    xb_format(path, sizeof path, "/proc/%d/fd/%d", ticket.process, ticket.descriptor);
    if (ticket.process == getpid() || ticket.bytes != bytes || stat(path, &file) != 0 ||
        file.st_dev != ticket.volume || file.st_ino != ticket.inode || !sim_expose(data, bytes))
        return simErrorInvalidValue;

    struct sim_allocation *allocation = sim_find(data);
    const int descriptor = open(path, O_RDWR | O_CLOEXEC);

    allocation->is_borrowed =
        descriptor >= 0 &&
        mmap(data, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, descriptor, 0) == data;
    allocation->lender = stand_in_for(ticket.device);
    sim_conceal();
    if (descriptor >= 0)
        close(descriptor);
    return allocation->is_borrowed ? simSuccess : simErrorInvalidValue;
}

simError_t sim_lend_whole(void *data, void *handle)
{
    const struct sim_allocation *allocation = sim_find(data);

    return allocation && allocation->data == data ? sim_lend(data, allocation->bytes, handle)
                                                  : simErrorInvalidValue;
}

simError_t sim_borrow_whole(const void *handle, void **data)
{
    struct ticket ticket;
    void *mapped = NULL;

    memcpy(&ticket, handle, sizeof ticket);

    simError_t code = sim_allocate(SIM_DEVICE, ticket.bytes, &mapped);

    if (code != simSuccess)
        return code;
    code = sim_borrow(mapped, ticket.bytes, handle);
    if (code == simSuccess)
        *data = mapped;
    else
        sim_free(mapped, false);
    return code;
}
