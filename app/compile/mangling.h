// A C++ compiler encodes a function's parameter types in its symbol, so that add(float*, int)
// becomes _Z3addPfi. That is called mangling. nvcc and clang mangle static and anonymous names
// differently, so a program's kernels and variables are identified by their demangled names.
#ifndef COMPILE_MANGLING_H
#define COMPILE_MANGLING_H

#include "base/error.h"

// Returns a name such as "void space::reduce<float>(float*, int)", for the caller to free. A symbol
// that is not mangled is copied.
char *demangle(const char *symbol);

// Returns the "reduce" of such a name, or with `keeps_template`, its "reduce<float>". The caller
// frees it.
char *demangled_short_name(const char *demangled, bool keeps_template);

// Returns the types of its parameters, for the caller to free. A C symbol has none.
GStrv demangled_parameters(const char *demangled);

// Returns a table from each demangled name in compiled code to its symbol, for the caller to unref.
GHashTable *mangled_symbols_in(GBytes *code);

#endif
