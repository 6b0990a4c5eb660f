#include "device/opencl_common.h"

bool opencl_check(cl_int status, const char *call, GError **error) {
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY)
        return refusal(error, "the device is out of memory; choose a smaller size");
    if (status == CL_INVALID_ARG_SIZE)
        return refusal(error, "an argument has another size in the kernel than in its launch");
    if (status == CL_INVALID_WORK_GROUP_SIZE)
        return refusal(error, "the kernel does not allow its launch's work-group size");
    return status == CL_SUCCESS || failure(error, "%s gave OpenCL error %d", call, status);
}

char *opencl_device_text(cl_device_id device, cl_device_info what) {
    size_t size = 0;
    clGetDeviceInfo(device, what, 0, NULL, &size);
    g_autofree char *text = g_malloc0(size + 1);
    clGetDeviceInfo(device, what, size, text, NULL);
    return g_utf8_make_valid(g_strstrip(text), -1);
}

bool opencl_has_extension(cl_device_id device, const char *extension) {
    g_autofree char *all = opencl_device_text(device, CL_DEVICE_EXTENSIONS);
    g_auto(GStrv) names = split_words(all);
    return g_strv_contains((const char *const *)names, extension);
}

cl_uint opencl_find_platforms(cl_platform_id platforms[MAX_PLATFORMS]) {
    cl_uint count = 0;
    return clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) == CL_SUCCESS
               ? MIN(count, MAX_PLATFORMS)
               : 0;
}

char *opencl_platform_names(void) {
    cl_platform_id platforms[MAX_PLATFORMS];
    GString *names = g_string_new(NULL);
    for (cl_uint i = 0, count = opencl_find_platforms(platforms); i < count; i++) {
        char name[128] = "";
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", name);
    }
    return g_string_free(names, FALSE);
}
