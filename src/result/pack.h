/*
 * Carrying plain structs, and what they point to, between ranks of one release. One function walks
 * a struct in both directions: it gives each pointer to a call below, and stores what comes back.
 */
#ifndef XB_RESULT_PACK_H
#define XB_RESULT_PACK_H

#include "result/result.h"

/* To pack, start it zeroed and send its text. To unpack, set the other three. */
struct xb_parcel {
    struct xb_text text;
    struct xb_arena *arena; /* its `failed` is also set if the bytes end too soon */
    const char *next;
    const char *end;
};

/* Packing, these return their argument. Unpacking, they return a copy in the arena. NULL stays
 * NULL. */
void *xb_carry(struct xb_parcel *parcel, const void *items, size_t count, size_t item_size);
const char *xb_carry_string(struct xb_parcel *parcel, const char *text);

/* Unpacked notes are the caller's to free. */
void xb_carry_notes(struct xb_parcel *parcel, struct xb_notes *notes);

/* Carries the row itself and all that it points to. To unpack, give it any row. */
void xb_carry_test(struct xb_parcel *parcel, struct xb_test_result *test);

#endif
