#include "compile/nvrtc_build.h"

#include <nvrtc.h>
#include <string.h>

#include "base/dynamic_loading.h"
#include "compile/dialect.h"
#include "compile/disk_cache.h"

// clang-format off
#define NVRTC_FUNCTIONS(X) \
    X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs) \
    X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcCompileProgram) \
    X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN) \
    X(nvrtcGetPTXSize) X(nvrtcGetPTX)
// clang-format on

typedef struct {
    NVRTC_FUNCTIONS(LIBRARY_MEMBER)
    NvrtcTarget target;
} Nvrtc;

// Returns the highest architecture that the library knows, up to the GPU's, or 0 if all are higher.
static int highest_known(const Nvrtc *api, int architecture) {
    int count = 0;
    if (api->nvrtcGetNumSupportedArchs(&count) != NVRTC_SUCCESS)
        return 0;
    g_autofree int *supported = g_new0(int, count);
    api->nvrtcGetSupportedArchs(supported);
    int highest = 0;
    for (int i = 0; i < count; i++)
        highest = supported[i] <= architecture ? MAX(highest, supported[i]) : highest;
    return highest;
}

static bool explain_missing(int architecture, int driver_major, int found_major, GError **error) {
    // The last major version of the toolkit that supports the GPU.
    const int last_major = architecture >= 75 ? 13 : architecture >= 50 ? 12 : 11;
    if (architecture < 35)
        return failure(error, "this GPU (sm_%d) is too old for CUDA Toolkit 11; use opencl",
                       architecture);
    if (found_major > 0)
        return failure(
            error, "this GPU (sm_%d) is too old for CUDA Toolkit %d; install Toolkit %d beside it",
            architecture, found_major, MIN(last_major, driver_major));
    return failure(
        error,
        "there is no NVRTC library for this GPU (sm_%d) and driver; install CUDA Toolkit "
        "%d, or an older one from 11.7 on",
        architecture, MIN(last_major, driver_major));
}

// Loads the library whose highest architecture is nearest to the GPU's, and of those the newest.
static bool load(Nvrtc *best, int architecture, int driver_major, GError **error) {
    static const struct {
        int major;
        const char *file;
    } versions[] = {{13, "libnvrtc.so.13"}, {12, "libnvrtc.so.12"}, {11, "libnvrtc.so.11.2"}};

    *best = (Nvrtc){0};
    int found_major = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(versions) && best->target.architecture != architecture;
         i++) {
        if (versions[i].major > driver_major)
            continue;
        g_autofree char *in_toolkit = g_build_filename(CUDA_LIBRARY_DIR, versions[i].file, NULL);
        GModule *module = library_open(versions[i].file);
        if (!module)
            module = library_open(in_toolkit);
        Nvrtc found = {0};
        Nvrtc *api = &found;
        if (!(module NVRTC_FUNCTIONS(LIBRARY_LOAD)))
            continue;
        found_major = versions[i].major;
        api->nvrtcVersion(&found.target.major, &found.target.minor);
        found.target.architecture = highest_known(api, architecture);
        if (found.target.architecture > best->target.architecture)
            *best = found;
    }
    return best->target.architecture > 0 ||
           explain_missing(architecture, driver_major, found_major, error);
}

bool nvrtc_find(int architecture, int driver_major, NvrtcTarget *target, GError **error) {
    Nvrtc api;
    const bool ok = load(&api, architecture, driver_major, error);
    if (target)
        *target = api.target;
    return ok;
}

static GBytes *compile(const Nvrtc *api, const char *text, const char *const *options, int count,
                       bool is_ptx, GError **error) {
    const char *empty[C_HEADER_COUNT];
    for (size_t i = 0; i < C_HEADER_COUNT; i++)
        empty[i] = "";
    nvrtcProgram program = NULL;
    nvrtcResult result =
        api->nvrtcCreateProgram(&program, text, "kernel.cu", C_HEADER_COUNT, empty, c_headers);
    if (result == NVRTC_SUCCESS)
        result = api->nvrtcCompileProgram(program, count, options);

    GBytes *code = NULL;
    size_t size = 0;
    if (result == NVRTC_SUCCESS &&
        (is_ptx ? api->nvrtcGetPTXSize : api->nvrtcGetCUBINSize)(program, &size) == NVRTC_SUCCESS) {
        char *bytes = g_malloc(size);
        (is_ptx ? api->nvrtcGetPTX : api->nvrtcGetCUBIN)(program, bytes);
        code = g_bytes_new_take(bytes, size);
    } else {
        api->nvrtcGetProgramLogSize(program, &size);
        g_autofree char *log = g_malloc0(size + 1);
        api->nvrtcGetProgramLog(program, log);
        // Drop the log's closing summary, which names a file that does not exist.
        char *summary = g_strrstr(g_strchomp(log), "\n");
        if (summary && strstr(summary, "detected in the compilation"))
            *summary = '\0';
        (void)refusal(error, "\n%s", *log ? g_strchomp(log) : api->nvrtcGetErrorString(result));
    }
    api->nvrtcDestroyProgram(&program);
    return code;
}

typedef enum { GPU_CUBIN, GPU_PTX, SIMT_PTX, SIMT_UNOPTIMISED_PTX } Output;

static GBytes *build(Nvrtc api, const Source *source, Output output, GError **error) {
    const bool is_ptx = output != GPU_CUBIN;
    const bool is_unoptimised = output == SIMT_UNOPTIMISED_PTX;
    g_autofree char *text = dialect_whole_text(source, DIALECT_CUDA);
    g_autofree char *architecture_flag =
        g_strdup_printf("--gpu-architecture=%s_%d%s", is_ptx ? "compute" : "sm",
                        api.target.architecture, !is_ptx && nvrtc_has_wgmma(api.target) ? "a" : "");
    // C++17 has hexadecimal floats, and is the default only from NVRTC 12 on.
    const char *options[13] = {
        architecture_flag, "--std=c++17", "--device-as-default-execution-space",
        is_unoptimised ? "--device-debug" : "--generate-line-info", "--disable-warnings"};
    int count = 5;
    if (source->is_cuda_c) {
        options[count++] = "--include-path=" CUDA_INCLUDE_DIR;
        options[count++] = "--include-path=" CUDA_INCLUDE_DIR "/cccl";
    } else {
        // "Expression has no effect" reveals a vector literal that was not translated.
        options[count++] = "--diag-error=174";
    }
    if (output == SIMT_PTX || is_unoptimised)
        options[count++] = "-DKS_SIMT";
    if (source->fast_math)
        options[count++] = "--use_fast_math";
    const int major = api.target.major;
    const int minor = api.target.minor;
    // A user is waiting for this build, so use every core.
    if (source->is_user_code && 100 * major + minor >= 1202)
        options[count++] = "--split-compile=0";
    // We have our own cache, and the one in NVRTC 13.0 can overlook --use_fast_math.
    if (100 * major + minor >= 1209)
        options[count++] = "--no-cache";
    g_autofree char *flags = g_strjoinv(" ", (char **)options);
    g_autofree char *target = g_strdup_printf("NVRTC %d.%d %s", major, minor, flags);

    GBytes *code = cache_load(target, text);
    if (!code) {
        code = compile(&api, text, options, count, is_ptx, error);
        if (code)
            cache_store(target, text, code);
    }
    return code;
}

GBytes *nvrtc_build(const Source *source, int architecture, int driver_major, GError **error) {
    Nvrtc api;
    return load(&api, architecture, driver_major, error)
               ? build(api, source, api.target.architecture == architecture ? GPU_CUBIN : GPU_PTX,
                       error)
               : NULL;
}

// No driver is involved, so any version of NVRTC will do.
static bool load_for_simt(Nvrtc *api, GError **error) {
    enum { SIMT_ARCHITECTURE = 75 };
    return load(api, SIMT_ARCHITECTURE, INT_MAX, error);
}

char *nvrtc_ptx_compiler(void) {
    Nvrtc api;
    return load_for_simt(&api, NULL)
               ? g_strdup_printf("NVRTC %d.%d", api.target.major, api.target.minor)
               : NULL;
}

char *nvrtc_build_ptx(const Source *source, bool is_unoptimised, GError **error) {
    Nvrtc api;
    g_autoptr(GBytes) ptx =
        load_for_simt(&api, error)
            ? build(api, source, is_unoptimised ? SIMT_UNOPTIMISED_PTX : SIMT_PTX, error)
            : NULL;
    return ptx ? g_strndup(g_bytes_get_data(ptx, NULL), g_bytes_get_size(ptx)) : NULL;
}
