// Compiles kernel source for an NVIDIA GPU. It needs NVRTC, but neither a driver nor a GPU.
#ifndef DEVICE_NVRTC_BUILD_H
#define DEVICE_NVRTC_BUILD_H

#include "device/source.h"

// `architecture` is 90 for sm_90. `driver_major` is the newest major version of CUDA that the
// driver runs. Says what to install if no NVRTC suits both.
bool nvrtc_available(int architecture, int driver_major, GError **error);

// A cubin, from the disk cache if it is there. PTX would not load on a driver older than NVRTC.
GBytes *nvrtc_build(const Source *source, int architecture, int driver_major, GError **error);

#endif
