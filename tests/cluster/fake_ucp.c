/* A UCX whose version is 1 and the number in FAKE_UCX_MINOR. */
#include <stdlib.h>

void ucp_get_version(unsigned *major, unsigned *minor, unsigned *release);

void ucp_get_version(unsigned *major, unsigned *minor, unsigned *release)
{
    const char *given = getenv("FAKE_UCX_MINOR");

    *major = 1;
    *minor = given ? (unsigned)strtoul(given, NULL, 10) : 0;
    *release = 0;
}
