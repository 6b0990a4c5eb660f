// Lets one kernel work on elements of any type. CUDA C++ would use a template. Here the type is an
// argument, and since it is the same for every thread, testing it costs little beside the loads.
#ifndef LIB_NUMBER_H
#define LIB_NUMBER_H

#include "real.h"

#include "lib/layout.h"

// An integer is in `bits`, and a float or a double in `value`. The other field is 0.
typedef struct {
    ulong bits;
    real value;
} Number;

static inline Number load_number(global const Untyped *data, Span span, size_t index) {
    const size_t i = span.first + index;
    Number number = {0, 0};
    if (span.element == ELEMENT_U8)
        number.bits = ((global const uchar *)data)[i];
    else if (span.element == ELEMENT_U32)
        number.bits = ((global const uint *)data)[i];
    else if (span.element == ELEMENT_I32)
        number.bits = (ulong)(long)((global const int *)data)[i];
    else if (span.element == ELEMENT_REAL)
        number.value = ((global const real *)data)[i];
    else
        number.bits = ((global const ulong *)data)[i];
    return number;
}

static inline void store_number(global Untyped *data, Span span, size_t index, Number number) {
    const size_t i = span.first + index;
    if (span.element == ELEMENT_U32 || span.element == ELEMENT_I32)
        ((global uint *)data)[i] = (uint)number.bits;
    else if (span.element == ELEMENT_REAL)
        ((global real *)data)[i] = number.value;
    else
        ((global ulong *)data)[i] = number.bits;
}

static inline Number add_numbers(Number a, Number b) {
    const Number sum = {a.bits + b.bits, a.value + b.value};
    return sum;
}

static inline bool is_less(Number a, Number b, uint element) {
    return element == ELEMENT_REAL  ? a.value < b.value
           : element == ELEMENT_U64 ? a.bits < b.bits
                                    : (long)a.bits < (long)b.bits;
}

static inline bool is_nonzero(Number number) {
    return number.bits != 0 || number.value != 0;
}

#endif
