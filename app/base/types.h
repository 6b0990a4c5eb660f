// The names and sizes of the element types of buffers, and the sizes of shapes and of grids.
#ifndef BASE_TYPES_H
#define BASE_TYPES_H

#include "base/text.h"
#include "kernelscope/sim.h"

// Returns the type's name as kernels spell it, such as "uint".
const char *type_name(KsType type);

// Returns the name of a buffer's role, such as "scratch".
const char *role_name(KsRole role);

// Returns the type's name as NumPy spells it, such as "<u4". KS_BITS is stored as bytes.
const char *type_numpy_name(KsType type);

// Returns the size of an element in bytes. It is 1 for KS_BITS, and 0 for KS_STRUCT and KS_BUFFER.
size_t type_size(KsType type);

// Returns the type that a kernel means by a name such as "uint" or "uint32_t". Anything but a
// scalar number gives KS_STRUCT.
KsType type_from_name(const char *name);

// Returns the shape in elements of type_numpy_name(): a row of bits becomes its padded bytes, and
// other types keep their shape.
KsShape shape_as_stored(KsType type, KsShape shape);

// Returns the size of an array in bytes. It is a double, so that an absurd shape cannot overflow.
double shape_bytes(KsType type, KsShape shape);

// Formats a shape as a Python tuple, such as "(2, 64)". The caller frees the result.
char *shape_text(KsShape shape);

// Returns how many dimensions a grid has, without any last ones of size 1.
unsigned grid_dimensions(const KsGrid *grid);

// Appends one of `sizes` for each of the grid's dimensions, as in "32×8".
void grid_append_sizes(GString *text, const uint32_t sizes[3], const KsGrid *grid);

#endif
