// A stand-in for drivers with faults and limits: a layer that the OpenCL loader puts over a real
// driver when OPENCL_LAYERS names it. FAULTY_DRIVER says how it behaves:
//
//   no-doubles     lacks cl_khr_fp64
//   small-groups   allows no kernel more than 64 items in a group
//   TEXT=OTHER     compiles every program as if it had OTHER in place of TEXT
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <glib.h>
#include <string.h>

// The loader's calls carry no pointer of ours, so the state has to be global.
static cl_icd_dispatch real, layer;

static cl_int get_device_info(cl_device_id device, cl_device_info what, size_t room, void *to,
                              size_t *size_to) {
    const cl_int status = real.clGetDeviceInfo(device, what, room, to, size_to);
    if (status != CL_SUCCESS || !to)
        return status;
    char *doubles = what == CL_DEVICE_EXTENSIONS ? strstr(to, "cl_khr_fp64") : NULL;
    if (doubles && g_strcmp0(g_getenv("FAULTY_DRIVER"), "no-doubles") == 0)
        *doubles = 'x';
    if (what == CL_DEVICE_NAME)
        g_strlcpy(to, "faulty", room);
    return status;
}

static cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what,
                             size_t room, void *to, size_t *size_to) {
    const cl_int status = real.clGetKernelWorkGroupInfo(kernel, device, what, room, to, size_to);
    if (what == CL_KERNEL_WORK_GROUP_SIZE &&
        g_strcmp0(g_getenv("FAULTY_DRIVER"), "small-groups") == 0)
        *(size_t *)to = 64;
    return status;
}

static cl_program create_program(cl_context context, cl_uint count, const char **texts,
                                 const size_t *lengths, cl_int *status) {
    g_auto(GStrv) sides = g_strsplit(g_getenv("FAULTY_DRIVER"), "=", 2);
    g_autoptr(GString) text = g_string_new(texts[0]);
    if (g_strv_length(sides) == 2)
        g_string_replace(text, sides[0], sides[1], 0);
    return real.clCreateProgramWithSource(context, count, (const char **)&text->str, lengths,
                                          status);
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret) {
    if (param_name != CL_LAYER_API_VERSION || param_value_size < sizeof(cl_layer_api_version))
        return CL_INVALID_VALUE;
    *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
    if (param_value_size_ret)
        *param_value_size_ret = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret) {
    *num_entries_ret = MIN(num_entries, sizeof real / sizeof(void *));
    memcpy(&real, target_dispatch, *num_entries_ret * sizeof(void *));
    layer = real;
    layer.clGetDeviceInfo = get_device_info;
    layer.clGetKernelWorkGroupInfo = get_group_info;
    layer.clCreateProgramWithSource = create_program;
    *layer_dispatch_ret = &layer;
    return CL_SUCCESS;
}
