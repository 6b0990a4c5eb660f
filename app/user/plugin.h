// Loads a sim from a shared library.
#ifndef USER_PLUGIN_H
#define USER_PLUGIN_H

#include "base/error.h"
#include "kernelscope/sim.h"

// Whether the path names a plug-in, going by its extension.
bool is_plugin_path(const char *path);

// Returns the library's sim. Refuses a library that has no sim, an incomplete one, or one built for
// another version of the interface. A plug-in stays loaded until the process ends.
const KsSim *plugin_load(const char *path, GError **error);

#endif
