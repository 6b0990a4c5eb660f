// Macros that load a library's functions at run time, so that the program still starts on a machine
// without that library (the CUDA driver or NVRTC).
//
// The functions are listed in an X macro, such as `#define FUNCTIONS(X) X(cuInit) X(cuMemAlloc)`. A
// vendor's header may map a name to a versioned one, and these macros use the mapped name.
#ifndef BASE_DYNAMIC_LOADING_H
#define BASE_DYNAMIC_LOADING_H

#include <gmodule.h>

// Inside a struct, FUNCTIONS(LIBRARY_MEMBER) declares a pointer to each function.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the second `name` is being declared.
#define LIBRARY_MEMBER(name) __typeof__(name) *name;

// The expression `true FUNCTIONS(LIBRARY_LOAD)` fills in the struct that `api` points to from the
// GModule `module`. It is false if the library lacks one of the functions.
#define LIBRARY_QUOTE(name) #name
#define LIBRARY_LOAD(name) &&g_module_symbol(module, LIBRARY_QUOTE(name), (void **)&api->name)

// Returns the library as a GModule, or NULL if it cannot be loaded. A library is never unloaded,
// because drivers keep threads of their own.
#define library_open(name) g_module_open((name), G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL)

#endif
