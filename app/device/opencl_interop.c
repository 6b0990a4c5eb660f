#include "device/opencl_interop.h"

#include <CL/cl_gl.h>

typedef __typeof__(clGetGLContextInfoKHR) GlContextInfo;

static bool drives_opengl(cl_device_id device, cl_platform_id platform,
                          const cl_context_properties *properties) {
    GlContextInfo *get_info = (GlContextInfo *)clGetExtensionFunctionAddressForPlatform(
        platform, "clGetGLContextInfoKHR");
    cl_device_id gl_device = NULL;
    return get_info &&
           get_info(properties, CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR, sizeof(cl_device_id),
                    &gl_device, NULL) == CL_SUCCESS &&
           gl_device == device;
}

void opencl_open_shared(OpenCl *cl, cl_platform_id platform, GlHandles gl) {
    const cl_context_properties properties[] = {
        CL_CONTEXT_PLATFORM,
        (cl_context_properties)platform,
        CL_GL_CONTEXT_KHR,
        (cl_context_properties)gl.context,
        gl.is_egl ? CL_EGL_DISPLAY_KHR : CL_GLX_DISPLAY_KHR,
        (cl_context_properties)gl.display,
        0,
    };
    // Check for support first. PoCL creates a shared context without an error, and then exits when
    // the context is used.
    if (!opencl_has_extension(cl->device, "cl_khr_gl_sharing")) {
        cl->why_not_shared = "this driver cannot share with OpenGL";
    } else if (!gl.context || !drives_opengl(cl->device, platform, properties)) {
        cl->why_not_shared = "this device does not draw the window";
    } else {
        cl->why_not_shared = "the driver refused a shared context";
        cl->context = clCreateContext(properties, 1, &cl->device, NULL, NULL, NULL);
        if (cl->context)
            cl->display = clCreateCommandQueue(cl->context, cl->device, 0, NULL);
    }
}

void *opencl_share(void *context, unsigned gl_buffer, GError **error) {
    const OpenCl *cl = context;
    if (!cl->display) {
        (void)failure(error, "%s", cl->why_not_shared);
        return NULL;
    }
    cl_int status = CL_SUCCESS;
    cl_mem shared = clCreateFromGLBuffer(cl->context, CL_MEM_WRITE_ONLY, gl_buffer, &status);
    return opencl_check(status, "clCreateFromGLBuffer", error) ? shared : NULL;
}

void opencl_unshare(G_GNUC_UNUSED void *context, void *shared) {
    clReleaseMemObject(shared);
}

bool opencl_fill_shared(void *context, void *shared, const Memory *memory, const void *host,
                        size_t size, GError **error) {
    const OpenCl *cl = context;
    cl_mem target = shared;
    if (!TRY(clEnqueueAcquireGLObjects, cl->display, 1, &target, 0, NULL, NULL))
        return false;
    const bool copied = memory ? TRY(clEnqueueCopyBuffer, cl->display, memory->handle, target, 0, 0,
                                     size, 0, NULL, NULL)
                               : TRY(clEnqueueWriteBuffer, cl->display, target, CL_TRUE, 0, size,
                                     host, 0, NULL, NULL);
    const cl_int released = clEnqueueReleaseGLObjects(cl->display, 1, &target, 0, NULL, NULL);
    return copied && opencl_check(released, "clEnqueueReleaseGLObjects", error) &&
           TRY(clFinish, cl->display);
}
