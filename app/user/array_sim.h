// A sim that is made at run time from arrays in main memory. It draws one of them, and its step, if
// it has one, is a single launch on them. So every tool that serves sims serves that launch too.
#ifndef USER_ARRAY_SIM_H
#define USER_ARRAY_SIM_H

#include "user/kernel_file.h"

typedef struct ArraySim ArraySim;

// Returns a sim without arrays or a launch. It runs on any device, as it has no kernels to build.
ArraySim *array_sim_new(const char *name);
void array_sim_free(ArraySim *arrays);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArraySim, array_sim_free)

// Returns the sim. Its arrays and its launch must be complete before an engine gets it.
const KsSim *array_sim_declaration(const ArraySim *arrays);

typedef struct {
    const char *name;
    KsType type;
    KsShape shape;
    bool is_raw;    // As in KsBuffer.
    bool in_colour; // The last dimension has a pixel's red, green and blue.
    // The sim uploads this whenever it starts. It is borrowed, and must outlive the sim.
    const void *contents;
} HostArray;

// Adds a buffer, of which there may be MAX_ARGUMENTS. The first is the one that is drawn.
bool array_sim_add(ArraySim *arrays, HostArray array, GError **error);

// Makes the step a launch of one of the kernels of `file`, which must outlive the sim. The step
// refuses a grid that the device cannot run as it is.
bool array_sim_set_launch(ArraySim *arrays, const KernelFile *file, const char *kernel, KsGrid grid,
                          GError **error);

// Each of these gives the launch its next argument: the buffer with that index, or a copy of a
// value. The value for a pointer to local memory is its size in bytes, as a uint32_t.
bool array_sim_pass_buffer(ArraySim *arrays, size_t index, GError **error);
bool array_sim_pass_value(ArraySim *arrays, const void *value, size_t size, GError **error);

#endif
