// Prints a profile, as a table for each kernel or as JSON.
#ifndef CLI_PROFILE_OUTPUT_H
#define CLI_PROFILE_OUTPUT_H

#include <jansson.h>

#include "debug/profiler.h"

// Prints each kernel's counts, unless they are wanted `only_as_json`, and returns them as an array.
json_t *profile_print_kernels(const Profiler *profiler, bool only_as_json);

#endif
