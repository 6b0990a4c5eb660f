#include "compile/program_build.h"

#include <string.h>

#include "base/fault.h"
#include "base/system.h"
#include "compile/build_folder.h"
#include "compile/clang_build.h"
#include "compile/disk_cache.h"
#include "compile/instrument_ir.h"
#include "compile/vector_components.h"
#include "io/file.h"

enum { MAX_FILE_SIZE = 16 << 20 };

#define CLANG_FLAGS                                                                        \
    "-std=c++17 -w -Wno-c++11-narrowing -Wno-register -Wno-reserved-user-defined-literal " \
    "-fno-color-diagnostics -fno-crash-diagnostics -ferror-limit=5 "
#define CLANG_CUDA                                                                              \
    CLANG_FLAGS "-x cuda -nocudainc -nocudalib --cuda-path=/nonexistent --cuda-gpu-arch=sm_75 " \
                "-Xclang -target-sdk-version=11.0 -U_FORTIFY_SOURCE "
#define CLANG_DEVICE                                                \
    CLANG_CUDA "--cuda-device-only -S -fno-finite-loops -gdwarf-2 " \
               "-fdebug-compilation-dir=. " CLANG_PTX_VERSION
// A crash or a wrong call is traced back to its line, so every call keeps its frame.
#define HOST_FLAGS "-O2 -fPIC -fno-optimize-sibling-calls -fno-strict-aliasing -gdwarf-4 -g1"

// runtime/runtime.cpp follows the host's allocations.
#define LINKER_FLAGS                                                                    \
    "-Bsymbolic,--no-undefined,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free," \
    "--wrap=_Znam,--wrap=_ZdaPv,--wrap=_ZdlPv,--wrap=_ZdaPvm,--wrap=_ZdlPvm"

static char *read_text(const char *path, GError **error) {
    g_autoptr(GBytes) bytes = file_read(path, MAX_FILE_SIZE, error);
    if (!bytes)
        g_prefix_error(error, "%s: ", path);
    return bytes ? g_strndup(g_bytes_get_size(bytes) > 0 ? g_bytes_get_data(bytes, NULL) : "",
                             g_bytes_get_size(bytes))
                 : NULL;
}

bool is_program_file(const char *path) {
    g_autofree char *text = has_extension(path, ".cu") && g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                ? read_text(path, NULL)
                                : NULL;
    if (!text || g_regex_match_simple("^\\s*//:", text, G_REGEX_RAW | G_REGEX_MULTILINE, 0))
        return false;
    g_autoptr(GArray) tokens = tokens_scan(text);
    for (const Token *token = (Token *)tokens->data; token->length > 0; token++)
        if ((token_is(token, "int") || token_is(token, "auto")) && token_is(token + 1, "main") &&
            token_is(token + 2, "("))
            return true;
    return false;
}

char *nvcc_find(void) {
    char *on_path = g_find_program_in_path("nvcc");
    return on_path ? on_path : g_find_program_in_path("/usr/local/cuda/bin/nvcc");
}

// The build with clang.

#define ON_DEVICE(file)                                                                          \
    "#pragma once\n#pragma clang force_cuda_host_device begin\n"                                 \
    "#pragma clang attribute push(__attribute__((nodebug)), apply_to = hasType(functionType))\n" \
    "#include \"prelude/" file "\"\n#pragma clang attribute pop\n"                               \
    "#pragma clang force_cuda_host_device end\n"

// runtime/prelude.h has declared all that most of the toolkit's headers would.
static bool write_stand_in_headers(const char *folder, GError **error) {
    static const char *const headers[][2] = {
        {"cuda.h", "#define CUDA_VERSION CUDART_VERSION\n"},
        {"cuda_runtime.h", ""},
        {"cuda_runtime_api.h", ""},
        {"cuda_profiler_api.h", ""},
        {"device_launch_parameters.h", ""},
        {"device_functions.h", ""},
        {"device_atomic_functions.h", ""},
        {"driver_types.h", ""},
        {"driver_functions.h", ""},
        {"builtin_types.h", ""},
        {"vector_types.h", ""},
        {"vector_functions.h", ""},
        {"math_functions.h", ""},
        {"omp.h", "#include \"../runtime/omp.h\"\n"},
        {"cuda_fp16.h", ON_DEVICE("simt_half.h")},
        {"cooperative_groups.h", ON_DEVICE("simt_groups.h")},
        {"cooperative_groups/reduce.h", "#include <cooperative_groups.h>\n"},
        {"cooperative_groups/scan.h", "#include <cooperative_groups.h>\n"}};
    // A toolkit's own copies of these would not build beside our declarations.
    static const char *const missing[] = {"cublas.h",
                                          "cublas_v2.h",
                                          "cufft.h",
                                          "curand.h",
                                          "curand_kernel.h",
                                          "cusparse.h",
                                          "cusolverDn.h",
                                          "cudnn.h",
                                          "mma.h",
                                          "nvrtc.h",
                                          "cub/cub.cuh",
                                          "thrust/device_vector.h",
                                          "thrust/host_vector.h"};
    bool ok = true;
    for (size_t i = 0; ok && i < G_N_ELEMENTS(missing); i++) {
        g_autofree char *path = g_build_filename("include", missing[i], NULL);
        g_autofree char *text = g_strdup_printf("#include <%s is not supported>\n", missing[i]);
        ok = write_in(folder, path, text, error);
    }
    for (size_t i = 0; ok && i < G_N_ELEMENTS(headers); i++) {
        g_autofree char *path = g_build_filename("include", headers[i][0], NULL);
        ok = write_in(folder, path, headers[i][1], error);
    }
    return ok;
}

// On the device every function is inlined, as NVIDIA's compiler would. A pragma does that, and must
// end in the file that it begins in. So that file includes the user's, through a macro.
static const char device_file[] =
    "#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)\n"
    "#include KS_PROGRAM\n"
    "#pragma clang attribute pop\n";

// The kernels are checked and counted as they are written, as in clang_build.c.
static bool instrument(const char *clang, const char *folder, PtxPurpose purpose, GError **error) {
    g_autofree char *ir = read_in(folder, "program.ptx", error);
    g_autofree char *narrowed = ir ? access_vector_components(ir) : NULL;
    g_autofree char *instrumented = ir ? instrument_ir(narrowed, purpose != PTX_TO_CHECK) : NULL;
    return ir && write_in(folder, "program.ll", instrumented, error) &&
           compiler_finish(compiler_start(folder, NULL, clang,
                                          "-S -w " CLANG_FROM_IR CLANG_CUDA_TARGET, "@program.ll",
                                          "-o", "@program.ptx", NULL),
                           folder, error);
}

#define WITH_OUR_HEADERS \
    "-isystem", "@include", "-isystem", "@kernels", "-include", "@runtime/prelude.h"

static bool write_clang_headers(const char *folder, GError **error) {
    return write_embedded(folder, "kernels/prelude", error) &&
           write_stand_in_headers(folder, error) &&
           write_in(folder, "device.cu", device_file, error);
}

static Compiler start_device_code(const char *clang, const char *folder,
                                  const ProgramRecipe *recipe) {
    g_autofree char *program = g_strdup_printf("-DKS_PROGRAM=\"%s\"", recipe->path);
    return compiler_start(folder, recipe->options, clang,
                          recipe->purpose != PTX_TO_RUN ? CLANG_DEVICE CLANG_TO_IR
                                                        : CLANG_DEVICE "-O2 -gline-tables-only",
                          WITH_OUR_HEADERS, "-iquote", ".", program, "@device.cu", "-o",
                          "@program.ptx", NULL);
}

// The host's code is given an empty file in place of its kernels, which lets both be built at once.
static bool build_with_clang(const char *clang, const char *folder, const ProgramRecipe *recipe,
                             GError **error) {
    if (!write_clang_headers(folder, error) || !write_in(folder, "empty", "", error))
        return false;
    const bool as_written = recipe->purpose != PTX_TO_RUN;
    const Compiler runtime = compiler_start(folder, NULL, clang, CLANG_FLAGS "-c -fPIC",
                                            "@runtime/runtime.cpp", "-o", "@runtime.o", NULL);
    const Compiler device = start_device_code(clang, folder, recipe);
    const Compiler host = compiler_start(
        folder, recipe->options, clang, CLANG_CUDA "--cuda-host-only -c -MMD " HOST_FLAGS,
        WITH_OUR_HEADERS, "-Xclang", "-fcuda-include-gpubinary", "-Xclang", "@empty", "-MF",
        "@program.d", recipe->path, "-o", "@program.o", NULL);
    compiler_finish(host, folder, error);
    compiler_finish(device, folder, error);
    return compiler_finish(runtime, folder, error) &&
           (!as_written || instrument(clang, folder, recipe->purpose, error)) &&
           compiler_finish(
               compiler_start(folder, recipe->more_files, clang,
                              HOST_FLAGS " -w --driver-mode=g++ -shared -pthread -Wl," LINKER_FLAGS,
                              "@program.o", "@runtime.o", "-o", "@program", NULL),
               folder, error);
}

// The builds with nvcc.

// nvcc leaves its PTX among the files that it keeps, under the name of the source file.
static bool build_with_nvcc(const char *nvcc, const char *folder, const ProgramRecipe *recipe,
                            GError **error) {
    g_autofree char *host_flags = g_strdelimit(g_strdup(HOST_FLAGS), " ", ',');
    const Compiler runtime =
        compiler_start(folder, NULL, nvcc, "-c -w -Xcompiler -fPIC -DKS_HAS_TOOLKIT",
                       "@runtime/runtime.cpp", "-o", "@runtime.o", NULL);
    compiler_finish(compiler_start(folder, recipe->options, nvcc,
                                   "-c -w -x cu -arch=compute_75 -MMD --keep",
                                   recipe->purpose == PTX_TO_CHECK ? "-G" : "-lineinfo",
                                   "-Xcompiler", host_flags, "--keep-dir", "@.", "-MF",
                                   "@program.d", recipe->path, "-o", "@program.o", NULL),
                    folder, error);
    if (!compiler_finish(runtime, folder, error))
        return false;
    g_autofree char *name = g_path_get_basename(recipe->path);
    g_autofree char *kept = g_strdup_printf("%.*s.ptx", (int)(strlen(name) - strlen(".cu")), name);
    g_autofree char *ptx = read_in(folder, kept, error);
    return ptx && write_in(folder, "program.ptx", ptx, error) &&
           compiler_finish(compiler_start(folder, recipe->more_files, nvcc,
                                          "-w -O2 -Xcompiler -fPIC -shared -cudart none "
                                          "--no-device-link -Xlinker " LINKER_FLAGS,
                                          "@program.o", "@runtime.o", "-o", "@program", NULL),
                           folder, error);
}

// Returns the options for the libraries whose headers the program's own file names.
static char *libraries_for(const char *path) {
    static const char *const libraries[][2] = {
        {"<cublas", "-lcublas"},     {"<cufft", "-lcufft"},
        {"<curand.h", "-lcurand"},   {"<cusparse", "-lcusparse"},
        {"<cusolver", "-lcusolver"}, {"<cudnn", "-lcudnn"},
        {"<cuda.h", "-lcuda"},       {"<omp.h", "-Xcompiler -fopenmp"}};
    g_autofree char *text = read_text(path, NULL);
    GString *options = g_string_new(NULL);
    for (size_t i = 0; text && i < G_N_ELEMENTS(libraries); i++)
        if (strstr(g_strdelimit(text, "\"", '<'), libraries[i][0]))
            g_string_append_printf(options, " %s", libraries[i][1]);
    return g_string_free(options, FALSE);
}

// The linker sends the program's calls of the wrapped functions to runtime/capture_gpu.cpp.
static bool build_for_gpu_with(const char *nvcc, const char *folder, const ProgramRecipe *recipe,
                               const char *more_flags, GError **error) {
    g_autofree char *libraries = libraries_for(recipe->path);
    g_autofree char *flags =
        g_strconcat("-w -O2 -lineinfo -arch=native -Xlinker --wrap=cudaLaunchKernel,"
                    "--wrap=__cudaLaunchKernel,--wrap=__cudaRegisterVar -ldl",
                    libraries, more_flags, NULL);
    const Compiler capture = compiler_start(folder, NULL, nvcc, "-c -w", "@runtime/capture_gpu.cpp",
                                            "-o", "@capture.o", NULL);
    compiler_finish(compiler_start(folder, recipe->options, nvcc, flags, "-x", "cu", "-c",
                                   recipe->path, "-o", "@program.o", NULL),
                    folder, error);
    return compiler_finish(capture, folder, error) &&
           compiler_finish(compiler_start(folder, recipe->more_files, nvcc, flags, "@program.o",
                                          "@capture.o", "-o", "@program", NULL),
                           folder, error);
}

// A kernel that launches another needs relocatable code, which makes other kernels slower.
static bool build_for_gpu(const char *nvcc, const char *folder, const ProgramRecipe *recipe,
                          GError **error) {
    g_autoptr(GError) why = NULL;
    if (build_for_gpu_with(nvcc, folder, recipe, "", &why))
        return true;
    if (strstr(why->message, "requires separate compilation"))
        return build_for_gpu_with(nvcc, folder, recipe, " -rdc=true -lcudadevrt", error);
    g_propagate_error(error, g_steal_pointer(&why));
    return false;
}

// The user's source.

static void add_file(GHashTable *files, const char *path) {
    char *text = g_hash_table_contains(files, path) ? NULL : read_text(path, NULL);
    if (text)
        g_hash_table_insert(files, g_strdup(path), text);
}

// The compiler has listed the files that it read, as a rule for make.
static Source *read_source(const char *folder, const char *path) {
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    add_file(files, path);
    g_autofree char *rule = read_in(folder, "program.d", NULL);
    g_auto(GStrv) words = NULL;
    if (rule)
        g_shell_parse_argv(rule, NULL, &words, NULL);
    for (char **word = words; word && *word; word++)
        if (!g_str_has_prefix(*word, folder) && !strstr(*word, "/bin/../"))
            add_file(files, g_str_has_prefix(*word, "./") ? *word + 2 : *word);
    return source_of_cuda_program(path, files);
}

// Says which part of CUDA is missing, if that is what the compiler's errors come from. Errors in
// our own stand-in headers are then left out.
static void name_missing_feature(GError **error) {
    static const char *const features[][2] = {
        {"cuBLAS", "cublas"},
        {"cuFFT", "cufft"},
        {"cuRAND", "curand"},
        {"cuSPARSE", "cusparse"},
        {"cuSOLVER", "cusolver"},
        {"cuDNN", "cudnn"},
        {"Thrust", "thrust/"},
        {"CUB", "cub/"},
        {"libcu++", "cuda/"},
        {"NVRTC", "nvrtc"},
        {"NVTX", "nvtx|nvToolsExt"},
        {"tensor cores", "mma\\.h"},
        {"textures or surfaces",
         "(?<=template named ')(texture|surface)'|(tex|surf)([123]D|Cubemap)|"
         "cuda(Texture|Surface|Array|Channel|Resource(Desc|Type)|MallocArray)"},
        {"graphs", "cudaGraph[_A-Z]"},
        {"launches from a kernel", "(?<=reference to __global__ function ')"},
        {"cudaDeviceSynchronize in a kernel, which CUDA has dropped too",
         "cudaDeviceSynchronize'\\n.*cudaDeviceSynchronize *\\( *\\)"},
        {"memory that processes share", "cudaIpc"},
        {"access policies for the L2 cache", "cudaAccessPolicy|persistingL2"},
        {"shuffles and votes that have no mask, which CUDA has dropped; use __shfl_sync and the "
         "like",
         "__(shfl(_up|_down|_xor)?|ballot|any|all)'"},
        {"graphics interop", "cudaGraphics|cuda_gl_"},
        {"__managed__ variables, but has cudaMallocManaged",
         "__managed__|__cudaRegisterManagedVar"},
        {"the driver API", "cu(Init|Device|Ctx|Mem|Module)|CU(device|context|module|result)"}};
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++) {
        g_autofree char *pattern =
            g_strdup_printf("(error: [^'\\n]*'|undefined reference to .)(%s)", features[i][1]);
        if (g_regex_match_simple(pattern, (*error)->message, G_REGEX_RAW, 0)) {
            g_autofree char *line = g_strdup_printf("simt does not support %s.", features[i][0]);
            if (strstr((*error)->message, " is not supported"))
                *(*error)->message = '\0';
            error_append_line(error, line);
            return;
        }
    }
}

static bool build_in(const char *folder, const ProgramRecipe *recipe, GError **error) {
    g_autofree char *clang = recipe->is_for_gpu ? NULL : clang_find();
    g_autofree char *nvcc = nvcc_find();
    if (!clang && !nvcc)
        return failure(error, recipe->is_for_gpu
                                  ? "\na program needs nvcc to run on a GPU; use --device simt"
                                  : "\nthere is no compiler; install clang 14 or later");
    if (!write_embedded(folder, "runtime", error))
        return false;
    if (recipe->is_for_gpu)
        return build_for_gpu(nvcc, folder, recipe, error);
    const bool ok = clang ? build_with_clang(clang, folder, recipe, error)
                          : build_with_nvcc(nvcc, folder, recipe, error);
    if (!ok)
        name_missing_feature(error);
    return ok;
}

ProgramBuild *program_build(ProgramRecipe recipe, GError **error) {
    // A compiler would take these first characters for an option, or for a file of options.
    g_autofree char *path = g_strconcat(strchr("-@", *recipe.path) ? "./" : "", recipe.path, NULL);
    recipe.path = path;
    if (strpbrk(path, "\"\n")) {
        (void)refusal(error, "a program's path cannot hold a double quote or a line break");
        return NULL;
    }
    g_autoptr(ProgramBuild) build = g_new0(ProgramBuild, 1);
    if (!(build->folder = g_dir_make_tmp("kernelscope-XXXXXX", error)))
        return NULL;
    GError *why = NULL;
    if (!build_in(build->folder, &recipe, &why)) {
        g_propagate_prefixed_error(error, why, "%s does not build:", path);
        error_set_build_fault(error);
        return NULL;
    }
    build->binary = g_build_filename(build->folder, "program", NULL);
    if (recipe.is_for_gpu)
        return g_steal_pointer(&build);
    build->source = read_source(build->folder, path);
    build->ptx = read_in(build->folder, "program.ptx", error);
    return build->ptx ? g_steal_pointer(&build) : NULL;
}

// A program's kernels alone.

// A program that ran on a GPU may use a part of CUDA that only the toolkit's headers have.
static bool build_ptx(const char *folder, const ProgramRecipe *recipe, GError **error) {
    g_autofree char *clang = clang_find();
    g_autofree char *nvcc = nvcc_find();
    g_autoptr(GError) why = NULL;
    if (clang && write_embedded(folder, "runtime", &why) && write_clang_headers(folder, &why) &&
        compiler_finish(start_device_code(clang, folder, recipe), folder, &why))
        return recipe->purpose == PTX_TO_RUN || instrument(clang, folder, recipe->purpose, error);
    if (!nvcc && why)
        name_missing_feature(&why);
    if (!nvcc)
        return refusal(error, "%s", why ? why->message : "\ninstall clang 14 or later");
    const bool is_unoptimised =
        recipe->purpose == PTX_TO_CHECK || recipe->purpose == PTX_TO_TRACE_FAULT;
    return compiler_finish(compiler_start(folder, recipe->options, nvcc,
                                          "-ptx -w -x cu -arch=compute_75",
                                          is_unoptimised ? "-G" : "-lineinfo", recipe->path, "-o",
                                          "@program.ptx", NULL),
                           folder, error);
}

static bool build_cubin(const char *folder, const ProgramRecipe *recipe, int architecture,
                        GError **error) {
    g_autofree char *nvcc = nvcc_find();
    g_autofree char *flags = g_strdup_printf("-cubin -w -x cu -arch=sm_%d", architecture);
    if (!nvcc)
        return refusal(error, "\na program needs nvcc to run on a GPU; use --device simt");
    return compiler_finish(compiler_start(folder, recipe->options, nvcc, flags, recipe->path, "-o",
                                          "@program.cubin", NULL),
                           folder, error);
}

static GBytes *build_kernels_in(const char *folder, const Source *source, PtxPurpose purpose,
                                int architecture, GError **error) {
    g_autofree char *sources = g_strconcat(folder, "/sources/", NULL);
    g_autofree char *path = g_strconcat(sources, source->main_file, NULL);
    const ProgramRecipe recipe = {path, source->options, .purpose = purpose};
    bool ok = true;
    GHashTableIter files;
    g_hash_table_iter_init(&files, source->files);
    for (void *name, *text; ok && g_hash_table_iter_next(&files, &name, &text);)
        ok = write_in(sources, name, text, error);
    ok = ok && (architecture > 0 ? build_cubin(folder, &recipe, architecture, error)
                                 : build_ptx(folder, &recipe, error));
    if (!ok) {
        GString *message = g_string_new((*error)->message);
        g_string_replace(message, sources, "", 0);
        g_free((*error)->message);
        (*error)->message = g_string_free(message, FALSE);
    }
    g_autofree char *built =
        g_build_filename(folder, architecture > 0 ? "program.cubin" : "program.ptx", NULL);
    return ok ? file_read_unprotected(built, SIZE_MAX, error) : NULL;
}

GBytes *program_build_kernels(const Source *source, PtxPurpose purpose, int architecture,
                              GError **error) {
    g_autofree char *clang = clang_find();
    g_autofree char *nvcc = nvcc_find();
    g_autofree char *clang_version = file_version(clang);
    g_autofree char *nvcc_version = file_version(nvcc);
    g_autofree char *our_version = file_version("/proc/self/exe");
    g_autofree char *options = source->options ? g_strjoinv("\n", source->options) : g_strdup("");
    g_autofree char *target =
        g_strdup_printf("%s %s %s %d %d %s %s", clang_version, nvcc_version, our_version, purpose,
                        architecture, source->main_file, options);
    GBytes *code = cache_load(target, source->text);
    g_autofree char *folder = code ? NULL : g_dir_make_tmp("kernelscope-XXXXXX", error);
    if (!folder)
        return code;
    GError *why = NULL;
    if ((code = build_kernels_in(folder, source, purpose, architecture, &why)))
        cache_store(target, source->text, code);
    else
        g_propagate_error(error, why);
    remove_tree(folder);
    return code;
}

void program_build_free(ProgramBuild *build) {
    if (build->folder)
        remove_tree(build->folder);
    g_free(build->folder);
    g_free(build->binary);
    g_free(build->ptx);
    g_clear_pointer(&build->source, source_free);
    g_free(build);
}
