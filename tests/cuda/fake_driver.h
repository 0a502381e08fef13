/* An imitation of libcuda, whose devices have every attribute that its version knows. */
#ifndef XB_TESTS_FAKE_DRIVER_H
#define XB_TESTS_FAKE_DRIVER_H

struct fake_driver {
    int version;
    int last_attribute; /* later ones are refused */
    int refusals;
};

extern struct fake_driver fake_driver;

#endif
