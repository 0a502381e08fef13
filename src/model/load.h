/*
 * What the kernels of `load` and its check agree on.
 *
 * The buffer holds XB_PATTERN_COUNTING, whose bias the kernels are not given. A memory load sums
 * how far each word that it reads lies above its index. A compute load takes the operands of its
 * multiply-adds from the first two words, and sums how far they have raised its accumulators.
 * Either sum is a known multiple of the operations only if every one was really done.
 */
#ifndef XB_MODEL_LOAD_H
#define XB_MODEL_LOAD_H

enum {
    XB_LOAD_ITEM_BYTES = 16,    /* what one operation of a memory load reads */
    XB_FLOPS_PER_FMA = 2,       /* a compute load counts floating-point operations */
    XB_LOAD_ADDEND_MASK = 0xFF, /* the bits of the bias that each multiply-add adds */
};

#endif
