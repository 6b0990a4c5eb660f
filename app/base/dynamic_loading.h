// Loads a driver's functions at run time, so that the program starts on machines without it.
#ifndef BASE_DYNAMIC_LOADING_H
#define BASE_DYNAMIC_LOADING_H

#include <gmodule.h>

// A table of functions is a struct, and a list of them is a macro that applies its argument to each
// name. The vendor's header may map a name to a versioned one, and these use the result.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the second `name` is being declared.
#define LIBRARY_MEMBER(name) __typeof__(name) *name;
#define LIBRARY_QUOTE(name) #name
#define LIBRARY_LOAD(name) &&g_module_symbol(module, LIBRARY_QUOTE(name), (void **)&api->name)

// A library stays loaded for good: drivers keep threads of their own.
#define library_open(name) g_module_open((name), G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL)

#endif
