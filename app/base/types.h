// What the host knows about element types and shapes.
#ifndef BASE_TYPES_H
#define BASE_TYPES_H

#include "base/text.h"
#include "kernelscope/sim.h"

// As kernels spell it: "uint".
const char *type_name(KsType type);

const char *role_name(KsRole role);

// As NumPy spells it: "<u4". Bits are stored as bytes.
const char *type_numpy_name(KsType type);

// In bytes. Bits count as one.
size_t type_size(KsType type);

// The type that a kernel means by "uint" or "uint32_t". KS_STRUCT for anything but a plain number.
KsType type_from_name(const char *name);

// The shape in whole elements of type_numpy_name(): a row of bits becomes its padded bytes.
KsShape shape_as_stored(KsType type, KsShape shape);

// A double, so that an absurd shape gives an absurd size and not an overflow.
double shape_bytes(KsType type, KsShape shape);

// As Python writes a tuple: "(2, 64)".
char *shape_text(KsShape shape);

#endif
