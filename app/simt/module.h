// A module is one compiled file of kernels, loaded and ready to launch.
#ifndef SIMT_MODULE_H
#define SIMT_MODULE_H

#include "compile/ptx_build.h"
#include "simt/symbols.h"

// Other modules may read the fields.
typedef struct {
    Symbols *symbols;
    GHashTable *programs; // From a kernel's name to its Program.
    Source source;        // Only its text and its language, for messages.
} SimtModule;

// Loads PTX that was compiled from `source`. Its variables go into `space`, which must outlive it.
SimtModule *simt_module_load(const char *ptx, const Source *source, AddressSpace *space,
                             GError **error);

// Compiles `source`, and loads the result. A refusal names the line that is at fault.
SimtModule *simt_module_build(const Source *source, PtxPurpose purpose, AddressSpace *space,
                              GError **error);

void simt_module_free(SimtModule *module);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SimtModule, simt_module_free)

// Returns a kernel, which the module owns, or NULL and a refusal.
const Program *simt_module_kernel(const SimtModule *module, const char *name, GError **error);

// Returns the __device__ or __constant__ variable with that demangled name, or NULL.
Region *simt_module_variable(const SimtModule *module, const char *name);

#endif
