// Reads a sketch's declarations of data. Each function takes the rest of the line after the
// keyword.
#ifndef USER_SKETCH_DATA_H
#define USER_SKETCH_DATA_H

#include "user/sketch_declaration.h"

void declare_param(Declaration *declaration);
void declare_buffer(Declaration *declaration, KsRole role); // `buffer`, `scratch` or `result`.
void declare_view(Declaration *declaration);

#endif
