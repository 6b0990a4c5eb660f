// Gives a captured launch's arguments and buffers their names and types, from the kernel's source.
// OpenCL's driver names the arguments itself, and CUDA's gives only the kernel's symbol.
#ifndef USER_CAPTURE_NAMES_H
#define USER_CAPTURE_NAMES_H

#include "compile/source.h"
#include "user/captured_launch.h"

// What a program's source declares.
typedef struct Declarations Declarations;

// Takes ownership of `source`, which is NULL for a program that has none. `defines` may be NULL.
Declarations *declarations_new(Source *source, GStrv defines);
void declarations_free(Declarations *declarations);

// Fills in every name and type. It also demangles the symbols, and notes an obstacle if a buffer
// holds pointers.
void captured_launch_name(CapturedLaunch *launch, const Declarations *declarations);

#endif
