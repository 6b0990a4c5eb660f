// Images and samplers as a kernel's arguments. A sim's data stay in buffers, so that every tool
// works on them. For each launch a buffer is copied into an image, and back if the kernel writes
// it.
#ifndef DEVICE_OPENCL_IMAGES_H
#define DEVICE_OPENCL_IMAGES_H

#include "device/opencl_common.h"

// The objects of one launch, by argument. All zeros is an empty set.
typedef struct {
    cl_mem images[MAX_ARGUMENTS];
    cl_sampler samplers[MAX_ARGUMENTS];
} LaunchImages;

// Makes the image or the sampler for an argument, and gives it to the kernel.
bool opencl_bind_image(const OpenCl *cl, const Operation *operation, cl_uint index,
                       LaunchImages *objects, GError **error);

// Call this once the launch has been queued.
bool opencl_copy_images_back(const OpenCl *cl, const Operation *operation,
                             const LaunchImages *objects, GError **error);

// The driver keeps the objects until the launch is done.
void launch_images_clear(LaunchImages *objects);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LaunchImages, launch_images_clear)

#endif
