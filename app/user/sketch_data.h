// Reads a sketch's declarations of parameters, buffers and views. Each function reads the rest of
// the line after the keyword, and records any error in the declaration's parser.
#ifndef USER_SKETCH_DATA_H
#define USER_SKETCH_DATA_H

#include "user/sketch_declaration.h"

void declare_param(Declaration *declaration);
void declare_buffer(Declaration *declaration, KsRole role); // For `buffer`, `scratch`, `result`.
void declare_random(Declaration *declaration);
void declare_view(Declaration *declaration);

// Returns a heat map of a buffer, or of the first number of its vectors or structs.
SketchView sketch_default_view(const SketchBuffer *buffer);

#endif
