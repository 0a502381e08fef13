/* An imitation of libcuda, whose devices have every attribute that its version knows. */
#ifndef XB_TESTS_FAKE_DRIVER_H
#define XB_TESTS_FAKE_DRIVER_H

struct fake_driver {
    int is_absent; /* it cannot be opened, as before anything has loaded it */
    int version;
    int last_attribute; /* later ones are refused */
    int refusals;
    unsigned active_primaries; /* a bit for each device whose primary context exists */
    int *current;              /* the device of the thread's current context, or NULL for none */
};

extern struct fake_driver fake_driver;

#endif
