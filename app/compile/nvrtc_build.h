// Compiles kernel source for an NVIDIA GPU. It needs NVRTC, but neither a driver nor a GPU.
#ifndef COMPILE_NVRTC_BUILD_H
#define COMPILE_NVRTC_BUILD_H

#include "compile/source.h"

typedef struct {
    int major, minor; // NVRTC's version.
    int architecture; // That it builds for: the GPU's, or if it is too old to know that, a lower
                      // one.
} NvrtcTarget;

// `architecture` is 90 for sm_90. `driver_major` is the newest major version of CUDA that the
// driver runs. Says what to install if no NVRTC suits both. `target` may be NULL.
bool nvrtc_find(int architecture, int driver_major, NvrtcTarget *target, GError **error);

// A cubin, from the disk cache if it is there, as PTX would not load on a driver older than NVRTC.
// For a GPU that is newer than NVRTC it is PTX, which the driver then compiles.
GBytes *nvrtc_build(const Source *source, int architecture, int driver_major, GError **error);

#endif
