#include "device/opencl_images.h"

static const size_t origin[3] = {0};

static const KernelParameter *parameter_of(const Operation *operation, cl_uint index) {
    return &g_array_index(operation->kernel->signature->parameters, KernelParameter, index);
}

// Integers of 8 and 16 bits are read as floats from 0 to 1, unless the kernel uses that image with
// read_imageui() or one of its relatives.
static cl_image_format format_for(const Operation *operation, cl_uint index) {
    static const cl_channel_type types[][2] = {[KS_I8] = {CL_SNORM_INT8, CL_SIGNED_INT8},
                                               [KS_U8] = {CL_UNORM_INT8, CL_UNSIGNED_INT8},
                                               [KS_I16] = {CL_SNORM_INT16, CL_SIGNED_INT16},
                                               [KS_U16] = {CL_UNORM_INT16, CL_UNSIGNED_INT16},
                                               [KS_I32] = {CL_SIGNED_INT32, CL_SIGNED_INT32},
                                               [KS_U32] = {CL_UNSIGNED_INT32, CL_UNSIGNED_INT32},
                                               [KS_F32] = {CL_FLOAT, CL_FLOAT},
                                               [KS_F64] = {0}};
    const ImageShape shape = operation->images[index];
    const char *text = operation->kernel->source->text;
    g_autofree char *own_use =
        g_strdup_printf("_imageu?i\\s*\\(\\s*%s\\b", parameter_of(operation, index)->name);
    const bool is_integer = !g_regex_match_simple("_imagef\\s*\\(", text, G_REGEX_RAW, 0) ||
                            g_regex_match_simple(own_use, text, G_REGEX_RAW, 0);
    return (cl_image_format){shape.channels == 1   ? CL_R
                             : shape.channels == 2 ? CL_RG
                                                   : CL_RGBA,
                             types[shape.type][is_integer]};
}

static bool bind_sampler(const OpenCl *cl, const Operation *operation, cl_uint index,
                         cl_sampler *sampler, GError **error) {
    static const cl_addressing_mode modes[SAMPLER_ADDRESSING + 1] = {
        CL_ADDRESS_NONE, [SAMPLER_CLAMP_TO_EDGE] = CL_ADDRESS_CLAMP_TO_EDGE,
        [SAMPLER_CLAMP] = CL_ADDRESS_CLAMP, [SAMPLER_REPEAT] = CL_ADDRESS_REPEAT,
        [SAMPLER_MIRROR] = CL_ADDRESS_MIRRORED_REPEAT};
    const uint32_t flags = *(const uint32_t *)operation->arguments[index];
    cl_int status = CL_SUCCESS;
    *sampler =
        clCreateSampler(cl->context, flags & SAMPLER_NORMALISED, modes[flags & SAMPLER_ADDRESSING],
                        flags & SAMPLER_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &status);
    return opencl_check(status, "clCreateSampler", error) &&
           TRY(clSetKernelArg, operation->kernel->handle, index, sizeof(cl_sampler), sampler);
}

typedef struct {
    cl_mem buffer;
    size_t offset;
} Pixels;

// A buffer between guard zones is a sub-buffer. PoCL crashes on a copy between one of those and an
// image, so the copy goes through the whole buffer.
static Pixels pixels_of(const Operation *operation, cl_uint index) {
    cl_mem own = *(cl_mem *)operation->arguments[index];
    Pixels whole = {0};
    clGetMemObjectInfo(own, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &whole.buffer, NULL);
    clGetMemObjectInfo(own, CL_MEM_OFFSET, sizeof whole.offset, &whole.offset, NULL);
    return whole.buffer ? whole : (Pixels){own};
}

// An image that is only written is filled too, as the kernel may leave some pixels as they are.
bool opencl_bind_image(const OpenCl *cl, const Operation *operation, cl_uint index,
                       LaunchImages *objects, GError **error) {
    const KernelParameter *parameter = parameter_of(operation, index);
    if (parameter->is_sampler)
        return bind_sampler(cl, operation, index, &objects->samplers[index], error);
    const ImageShape shape = operation->images[index];
    const cl_image_format format = format_for(operation, index);
    const cl_image_desc description = {CL_MEM_OBJECT_IMAGE2D, shape.width, shape.height};
    cl_int status = CL_SUCCESS;
    cl_mem *image = &objects->images[index];
    *image = clCreateImage(cl->context, parameter->is_const ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE,
                           &format, &description, NULL, &status);
    if (status == CL_IMAGE_FORMAT_NOT_SUPPORTED || status == CL_INVALID_IMAGE_SIZE)
        return refusal(error,
                       "%s has no image of the %s of '%s'; every device has float4 and uchar4, up "
                       "to 8192 pixels a side",
                       cl->info.id, status == CL_INVALID_IMAGE_SIZE ? "size" : "type",
                       parameter->name);
    const Pixels pixels = pixels_of(operation, index);
    return opencl_check(status, "clCreateImage", error) &&
           TRY(clEnqueueCopyBufferToImage, cl->compute, pixels.buffer, *image, pixels.offset,
               origin, (size_t[]){shape.width, shape.height, 1}, 0, NULL, NULL) &&
           TRY(clSetKernelArg, operation->kernel->handle, index, sizeof(cl_mem), image);
}

bool opencl_copy_images_back(const OpenCl *cl, const Operation *operation,
                             const LaunchImages *objects, GError **error) {
    for (cl_uint i = 0; i < operation->kernel->signature->parameters->len; i++)
        if (objects->images[i] && !parameter_of(operation, i)->is_const &&
            !TRY(clEnqueueCopyImageToBuffer, cl->compute, objects->images[i],
                 pixels_of(operation, i).buffer, origin,
                 (size_t[]){operation->images[i].width, operation->images[i].height, 1},
                 pixels_of(operation, i).offset, 0, NULL, NULL))
            return false;
    return true;
}

void launch_images_clear(LaunchImages *objects) {
    for (size_t i = 0; i < MAX_ARGUMENTS; i++) {
        g_clear_pointer(&objects->images[i], clReleaseMemObject);
        g_clear_pointer(&objects->samplers[i], clReleaseSampler);
    }
}
