// clang compiles OpenCL's `v[i].x = 1` as a load of the whole vector, a change to it, and a store.
// It also loads a whole vector to read `v[i].x`. The checks would then see accesses that the source
// does not have, so this rewrites them, in LLVM's intermediate representation (IR).
#ifndef COMPILE_VECTOR_COMPONENTS_H
#define COMPILE_VECTOR_COMPONENTS_H

// Returns the IR with only those components accessed, for the caller to free.
char *access_vector_components(const char *ir);

#endif
