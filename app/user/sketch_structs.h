// Reads the definition of a struct in a sketch's source, as the compiler will lay it out.
#ifndef USER_SKETCH_STRUCTS_H
#define USER_SKETCH_STRUCTS_H

#include "base/struct_layout.h"
#include "user/sketch_declaration.h"

// Returns the layout of a type such as "Particle" or "struct Particle", which the sketch owns.
// Returns NULL and refuses if there is no such struct, or it has anything but numbers, vectors,
// structs and arrays of those.
const StructLayout *declaration_struct(Declaration *declaration, const char *type);

#endif
