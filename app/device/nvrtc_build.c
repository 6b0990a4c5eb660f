#include "device/nvrtc_build.h"

#include <nvrtc.h>
#include <string.h>

#include "device/cache.h"
#include "device/dialect.h"
#include "device/library.h"

// clang-format off
#define NVRTC_FUNCTIONS(X) \
    X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs) \
    X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcCompileProgram) \
    X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN)
// clang-format on

typedef struct {
    NVRTC_FUNCTIONS(LIBRARY_MEMBER)
} Nvrtc;

static bool supports(const Nvrtc *api, int architecture) {
    int count = 0;
    if (api->nvrtcGetNumSupportedArchs(&count) != NVRTC_SUCCESS)
        return false;
    g_autofree int *supported = g_new0(int, count);
    api->nvrtcGetSupportedArchs(supported);
    for (int i = 0; i < count; i++)
        if (supported[i] == architecture)
            return true;
    return false;
}

static bool load(Nvrtc *api, int architecture, int driver_major, GError **error) {
    static const struct {
        int major;
        const char *file;
    } versions[] = {{13, "libnvrtc.so.13"}, {12, "libnvrtc.so.12"}, {11, "libnvrtc.so.11.2"}};

    for (size_t i = 0; i < G_N_ELEMENTS(versions); i++) {
        if (versions[i].major > driver_major)
            continue;
        g_autofree char *in_toolkit = g_build_filename(CUDA_LIBRARY_DIR, versions[i].file, NULL);
        GModule *module = library_open(versions[i].file);
        if (!module)
            module = library_open(in_toolkit);
        if (module NVRTC_FUNCTIONS(LIBRARY_LOAD) && supports(api, architecture))
            return true;
    }
    return failure(error,
                   "no NVRTC library suits this GPU (sm_%d) and driver; install a CUDA "
                   "Toolkit that supports the GPU, of version %d or older",
                   architecture, driver_major);
}

bool nvrtc_available(int architecture, int driver_major, GError **error) {
    Nvrtc api;
    return load(&api, architecture, driver_major, error);
}

static GBytes *compile(const Nvrtc *api, const char *text, const char *const *options, int count,
                       GError **error) {
    // NVRTC lacks these. What a kernel wants of them is built in, or in the prelude.
    static const char *const headers[] = {
        "stdio.h",  "cstdio",         "stdlib.h",
        "cstdlib",  "stdint.h",       "cstdint",
        "math.h",   "cmath",          "float.h",
        "cfloat",   "limits.h",       "climits",
        "assert.h", "cassert",        "stddef.h",
        "cuda.h",   "cuda_runtime.h", "device_launch_parameters.h"};
    const char *empty[G_N_ELEMENTS(headers)];
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        empty[i] = "";
    nvrtcProgram program = NULL;
    nvrtcResult result =
        api->nvrtcCreateProgram(&program, text, "kernel.cu", G_N_ELEMENTS(headers), empty, headers);
    if (result == NVRTC_SUCCESS)
        result = api->nvrtcCompileProgram(program, count, options);

    GBytes *cubin = NULL;
    size_t size = 0;
    if (result == NVRTC_SUCCESS && api->nvrtcGetCUBINSize(program, &size) == NVRTC_SUCCESS) {
        char *bytes = g_malloc(size);
        api->nvrtcGetCUBIN(program, bytes);
        cubin = g_bytes_new_take(bytes, size);
    } else {
        api->nvrtcGetProgramLogSize(program, &size);
        g_autofree char *log = g_malloc0(size + 1);
        api->nvrtcGetProgramLog(program, log);
        char *summary = g_strrstr(g_strchomp(log), "\n"); // It names a file that does not exist.
        if (summary && strstr(summary, "detected in the compilation"))
            *summary = '\0';
        (void)refusal(error, "\n%s", *log ? g_strchomp(log) : api->nvrtcGetErrorString(result));
    }
    api->nvrtcDestroyProgram(&program);
    return cubin;
}

GBytes *nvrtc_build(const Source *source, int architecture, int driver_major, GError **error) {
    Nvrtc api;
    g_autofree char *text = dialect_whole_text(source, DIALECT_CUDA, error);
    if (!text || !load(&api, architecture, driver_major, error))
        return NULL;

    g_autofree char *machine = g_strdup_printf("--gpu-architecture=sm_%d", architecture);
    const char *options[12] = {machine, "--device-as-default-execution-space",
                               "--generate-line-info", "--disable-warnings"};
    int count = 4;
    if (source->is_cuda_c) {
        options[count++] = "--include-path=" CUDA_INCLUDE_DIR;
        options[count++] = "--include-path=" CUDA_INCLUDE_DIR "/cccl";
    } else { // "Has no effect": a vector literal that we did not see.
        options[count++] = "--diag-error=174";
    }
    if (source->fast_math)
        options[count++] = "--use_fast_math";
    int major = 0;
    int minor = 0;
    api.nvrtcVersion(&major, &minor);
    if (source->is_users && 100 * major + minor >= 1202) // Someone is waiting, so use every core.
        options[count++] = "--split-compile=0";
    if (100 * major + minor >= 1209) // We have our own, and 13.0's can overlook --use_fast_math.
        options[count++] = "--no-cache";
    g_autofree char *flags = g_strjoinv(" ", (char **)options);
    g_autofree char *target = g_strdup_printf("NVRTC %d.%d %s", major, minor, flags);

    GBytes *cubin = cache_load(target, text);
    if (!cubin) {
        cubin = compile(&api, text, options, count, error);
        if (cubin)
            cache_store(target, text, cubin);
    }
    return cubin;
}
