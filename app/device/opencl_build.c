#include "device/opencl_build.h"

#include <string.h>

#include "compile/dialect.h"
#include "compile/disk_cache.h"
#include "compile/tokenizer.h"

typedef struct {
    cl_program program;
    GPtrArray *kernels;
} Module;

static cl_program from_binary(const OpenCl *cl, GBytes *binary, const char *options) {
    size_t size = 0;
    const unsigned char *bytes = g_bytes_get_data(binary, &size);
    cl_program program =
        clCreateProgramWithBinary(cl->context, 1, &cl->device, &size, &bytes, NULL, NULL);
    if (program && clBuildProgram(program, 1, &cl->device, options, NULL, NULL) != CL_SUCCESS)
        g_clear_pointer(&program, clReleaseProgram);
    return program;
}

static gboolean append_source_location(const GMatchInfo *match, GString *log, void *text) {
    g_autofree char *number = g_match_info_fetch(match, 1);
    const char *at = text;
    for (guint64 line = g_ascii_strtoull(number, NULL, 10); line > 1 && strchr(at, '\n'); line--)
        at = strchr(at, '\n') + 1;
    g_autofree char *place = token_place(text, &(Token){at, 0});
    g_string_append(log, place);
    return FALSE;
}

// Rewrites the locations in a build log as "file:line". NVIDIA's compiler ignores #line, and counts
// lines through the whole text.
static char *with_source_locations(const char *log, const char *text) {
    g_autoptr(GRegex) place = g_regex_new("<kernel>:(\\d+)", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(place, log, -1, 0, 0, append_source_location, (void *)text, NULL);
}

// Removes the last line of PoCL's build log, which only names the device.
static char *without_summary(char *log) {
    char *summary = strstr(log, "\nDevice ");
    if (summary && strstr(summary, "failed to build"))
        *summary = '\0';
    return g_strchomp(log);
}

static cl_program from_source(const OpenCl *cl, const char *text, const char *options,
                              GError **error) {
    cl_int status = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(cl->context, 1, &text, NULL, &status);
    if (!opencl_check(status, "clCreateProgramWithSource", error))
        return NULL;
    status = clBuildProgram(program, 1, &cl->device, options, NULL, NULL);
    if (status == CL_SUCCESS)
        return program;

    size_t size = 0;
    clGetProgramBuildInfo(program, cl->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    g_autofree char *log = g_malloc0(size + 1);
    clGetProgramBuildInfo(program, cl->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    g_autofree char *message = with_source_locations(without_summary(log), text);
    if (*message)
        (void)refusal(error, "\n%s", message);
    else
        (void)refusal(error, "OpenCL error %d", status);
    clReleaseProgram(program);
    return NULL;
}

static void store_binary(cl_program program, const char *target, const char *text) {
    size_t size = 0;
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    void *bytes = g_malloc(size);
    g_autoptr(GBytes) binary = g_bytes_new_take(bytes, size);
    if (size > 0 &&
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL) == CL_SUCCESS)
        cache_store(target, text, binary);
}

static void release_kernel(void *kernel) {
    clReleaseKernel(kernel);
}

void *opencl_build(void *context, G_GNUC_UNUSED const KsProgram *program, const Source *source,
                   GError **error) {
    const OpenCl *cl = context;
    g_autofree char *text = dialect_whole_text(source, DIALECT_OPENCL);
    g_autofree char *recorded = source->options ? g_strjoinv(" ", source->options) : g_strdup("");
    g_autofree char *options =
        g_strconcat(strstr(recorded, "-cl-std=") ? "" : "-cl-std=CL1.2 ", "-w ",
                    source->fast_math ? "-cl-fast-relaxed-math " : "", recorded, NULL);
    g_autofree char *target = g_strjoin(" ", cl->info.name, cl->info.driver, options, NULL);
    g_autoptr(GBytes) binary = cache_load(target, text);
    Module module = {.program = binary ? from_binary(cl, binary, options) : NULL};
    if (!module.program) {
        module.program = from_source(cl, text, options, error);
        if (!module.program)
            return NULL;
        // To return a binary, PoCL compiles every kernel once more, which is too slow after an
        // edit. PoCL has a cache of its own.
        if (cl->info.is_gpu || !source->is_user_code)
            store_binary(module.program, target, text);
    }
    module.kernels = g_ptr_array_new_with_free_func(release_kernel);
    return g_memdup2(&module, sizeof module);
}

void opencl_unload(G_GNUC_UNUSED void *context, void *module) {
    Module *built = module;
    g_ptr_array_unref(built->kernels);
    clReleaseProgram(built->program);
    g_free(built);
}

bool opencl_find(void *context, Kernel *kernel, GError **error) {
    const OpenCl *cl = context;
    const Module *module = kernel->module;
    cl_int status = CL_SUCCESS;
    kernel->handle = clCreateKernel(module->program, kernel->signature->name, &status);
    if (!opencl_check(status, "clCreateKernel", error))
        return false;
    g_ptr_array_add(module->kernels, kernel->handle);
    cl_uint count = 0;
    if (!TRY(clGetKernelInfo, kernel->handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL))
        return false;
    if (kernel->signature->symbol && count != kernel->signature->parameters->len)
        return refusal(error, "kernel %s takes %u arguments, and was recorded with %u",
                       kernel->signature->name, count, kernel->signature->parameters->len);
    size_t max_group_size = 0;
    cl_ulong shared_size = 0;
    const bool ok = TRY(clGetKernelWorkGroupInfo, kernel->handle, cl->device,
                        CL_KERNEL_WORK_GROUP_SIZE, sizeof max_group_size, &max_group_size, NULL) &&
                    TRY(clGetKernelWorkGroupInfo, kernel->handle, cl->device,
                        CL_KERNEL_LOCAL_MEM_SIZE, sizeof shared_size, &shared_size, NULL);
    kernel->shared_size = (uint32_t)MIN(shared_size, UINT32_MAX);
    kernel->max_group_size = (uint32_t)max_group_size;
    return ok;
}
