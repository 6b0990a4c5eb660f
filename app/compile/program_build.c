#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for nftw.
#include "compile/program_build.h"

#include <ftw.h>
#include <gio/gio.h>
#include <string.h>

#include "base/fault.h"
#include "base/system.h"
#include "compile/clang_build.h"
#include "compile/instrument_ir.h"
#include "compile/vector_components.h"
#include "io/file.h"

enum { MAX_FILE_SIZE = 16 << 20, MAX_LOG_LINES = 40 };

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

// Running the compilers.

// Starts a compiler with `flags`, the user's options if there is a `recipe`, and then the arguments
// up to a NULL. One that begins with '@' is a path within `folder`.
G_GNUC_NULL_TERMINATED static GSubprocess *start(const char *folder, const ProgramRecipe *recipe,
                                                 const char *compiler, const char *flags, ...) {
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(words, g_strdup(compiler));
    g_auto(GStrv) split = split_words(flags);
    for (char **word = split; *word; word++)
        g_ptr_array_add(words, g_strdup(*word));
    for (char **define = recipe ? recipe->defines : NULL; define && *define; define++)
        g_ptr_array_add(words, g_strconcat("-D", *define, NULL));
    for (char **path = recipe ? recipe->include_folders : NULL; path && *path; path++)
        g_ptr_array_add(words, g_strconcat("-I", *path, NULL));
    va_list arguments;
    va_start(arguments, flags);
    for (const char *word; (word = va_arg(arguments, const char *));)
        g_ptr_array_add(words,
                        *word == '@' ? g_build_filename(folder, word + 1, NULL) : g_strdup(word));
    va_end(arguments);
    g_ptr_array_add(words, NULL);
    return g_subprocess_newv((const char *const *)words->pdata,
                             G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE,
                             NULL);
}

// Keeps the messages about the user's files, each with its lines of source.
static char *errors_in(const char *log, const char *folder) {
    g_auto(GStrv) lines = g_strsplit(log, "\n", 0);
    GString *errors = g_string_new(NULL);
    bool keeps = true;
    unsigned kept = 0;
    for (char **line = lines; *line && kept < MAX_LOG_LINES; line++) {
        if (g_regex_match_simple(
                "^(In file included|\\d+ errors? (generated|detected)|clang.*: error: linker)",
                *line, G_REGEX_RAW, 0))
            keeps = false;
        else if (g_regex_match_simple("^\\S.*: (note|(fatal )?error)", *line, G_REGEX_RAW, 0))
            keeps = strstr(*line, "error") ||
                    !(g_str_has_prefix(*line, folder) || g_str_has_prefix(*line, "/usr/"));
        if (keeps && **line) {
            g_string_append_printf(errors, "\n%s", *line);
            kept++;
        }
    }
    return g_string_free(errors, FALSE);
}

// Waits for a compiler, and frees it. An error that is already set is kept.
static bool finish(GSubprocess *started, const char *folder, GError **error) {
    g_autoptr(GSubprocess) process = started;
    g_autoptr(GBytes) output = NULL;
    const bool has_run =
        process && g_subprocess_communicate(process, NULL, NULL, &output, NULL, NULL);
    if (*error || (has_run && g_subprocess_get_successful(process)))
        return !*error;
    g_autofree char *log = has_run && g_bytes_get_size(output) > 0
                               ? g_strndup(g_bytes_get_data(output, NULL), g_bytes_get_size(output))
                               : g_strdup("the compiler could not be run");
    g_autofree char *errors = errors_in(log, folder);
    return refusal(error, "%s", errors);
}

static bool write_in(const char *folder, const char *name, const char *text, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_mkdir_with_parents(parent, 0700);
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

static char *read_in(const char *folder, const char *name, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, error);
    return text;
}

static bool write_embedded(const char *folder, const char *embedded, GError **error) {
    g_auto(GStrv) names = embedded_files(embedded);
    bool ok = true;
    for (char **name = names; ok && *name; name++) {
        g_autofree char *path = g_build_filename(embedded, *name, NULL);
        ok = write_in(folder, path, embedded_text(path), error);
    }
    return ok;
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
           finish(start(folder, NULL, clang, "-S -w " CLANG_FROM_IR CLANG_CUDA_TARGET,
                        "@program.ll", "-o", "@program.ptx", NULL),
                  folder, error);
}

#define WITH_OUR_HEADERS \
    "-isystem", "@include", "-isystem", "@kernels", "-include", "@runtime/prelude.h"

// The host's code is given an empty file in place of its kernels, which lets both be built at once.
static bool build_with_clang(const char *clang, const char *folder, const ProgramRecipe *recipe,
                             GError **error) {
    if (!write_embedded(folder, "kernels/prelude", error) ||
        !write_stand_in_headers(folder, error) ||
        !write_in(folder, "device.cu", device_file, error) || !write_in(folder, "empty", "", error))
        return false;
    const bool as_written = recipe->purpose != PTX_TO_RUN;
    g_autofree char *program = g_strdup_printf("-DKS_PROGRAM=\"%s\"", recipe->path);
    GSubprocess *runtime = start(folder, NULL, clang, CLANG_FLAGS "-c -fPIC",
                                 "@runtime/runtime.cpp", "-o", "@runtime.o", NULL);
    GSubprocess *device =
        start(folder, recipe, clang,
              as_written ? CLANG_DEVICE CLANG_TO_IR : CLANG_DEVICE "-O2 -gline-tables-only",
              WITH_OUR_HEADERS, "-iquote", ".", program, "@device.cu", "-o", "@program.ptx", NULL);
    GSubprocess *host =
        start(folder, recipe, clang, CLANG_CUDA "--cuda-host-only -c -MMD " HOST_FLAGS,
              WITH_OUR_HEADERS, "-Xclang", "-fcuda-include-gpubinary", "-Xclang", "@empty", "-MF",
              "@program.d", recipe->path, "-o", "@program.o", NULL);
    finish(host, folder, error);
    finish(device, folder, error);
    return finish(runtime, folder, error) &&
           (!as_written || instrument(clang, folder, recipe->purpose, error)) &&
           finish(start(folder, NULL, clang,
                        "--driver-mode=g++ -shared -pthread -Wl,-Bsymbolic,--no-undefined",
                        "@program.o", "@runtime.o", "-o", "@program", NULL),
                  folder, error);
}

// The builds with nvcc.

// nvcc leaves its PTX among the files that it keeps, under the name of the source file.
static bool build_with_nvcc(const char *nvcc, const char *folder, const ProgramRecipe *recipe,
                            GError **error) {
    g_autofree char *host_flags = g_strdelimit(g_strdup(HOST_FLAGS), " ", ',');
    GSubprocess *runtime = start(folder, NULL, nvcc, "-c -w -Xcompiler -fPIC -DKS_HAS_TOOLKIT",
                                 "@runtime/runtime.cpp", "-o", "@runtime.o", NULL);
    finish(start(folder, recipe, nvcc, "-c -w -x cu -arch=compute_75 -MMD --keep",
                 recipe->purpose == PTX_TO_CHECK ? "-G" : "-lineinfo", "-Xcompiler", host_flags,
                 "--keep-dir", "@.", "-MF", "@program.d", recipe->path, "-o", "@program.o", NULL),
           folder, error);
    if (!finish(runtime, folder, error))
        return false;
    g_autofree char *name = g_path_get_basename(recipe->path);
    g_autofree char *kept = g_strdup_printf("%.*s.ptx", (int)(strlen(name) - strlen(".cu")), name);
    g_autofree char *ptx = read_in(folder, kept, error);
    return ptx && write_in(folder, "program.ptx", ptx, error) &&
           finish(start(folder, NULL, nvcc,
                        "-shared -cudart none --no-device-link -Xlinker -Bsymbolic,--no-undefined",
                        "@program.o", "@runtime.o", "-o", "@program", NULL),
                  folder, error);
}

static bool build_for_gpu(const char *nvcc, const char *folder, const ProgramRecipe *recipe,
                          GError **error) {
    return finish(start(folder, recipe, nvcc, "-w -O2 -lineinfo -x cu -arch=native", recipe->path,
                        "-o", "@program", NULL),
                  folder, error);
}

// The user's source.

static void add_file(Source *source, GString *all, const char *path) {
    char *text = g_hash_table_contains(source->files, path) ? NULL : read_text(path, NULL);
    if (!text)
        return;
    g_autofree char *name = g_strdelimit(g_strdup(path), "\"\\\n", '_');
    g_string_append_printf(all, "\n#line 1 \"%s\"\n%s", name, text);
    g_hash_table_insert(source->files, g_strdup(path), text);
}

// The compiler has listed the files that it read, as a rule for make.
static Source *read_source(const char *folder, const char *path) {
    Source *source = g_new(Source, 1);
    *source = (Source){.signatures = g_ptr_array_new_with_free_func(signature_free),
                       .files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                       .is_cuda_c = true};
    GString *all = g_string_new(NULL);
    add_file(source, all, path);
    g_autofree char *rule = read_in(folder, "program.d", NULL);
    g_auto(GStrv) words = NULL;
    if (rule)
        g_shell_parse_argv(rule, NULL, &words, NULL);
    for (char **word = words; word && *word; word++)
        if (!g_str_has_prefix(*word, folder) && !strstr(*word, "/bin/../"))
            add_file(source, all, g_str_has_prefix(*word, "./") ? *word + 2 : *word);
    source->text = g_string_free(all, FALSE);
    g_autoptr(GArray) tokens = tokens_scan(source->text);
    for (const Token *token = (Token *)tokens->data; token->length > 0; token++) {
        Signature *found =
            token_is(token, "__global__") ? signature_parse(source->text, token) : NULL;
        if (found)
            g_ptr_array_add(source->signatures, found);
    }
    return source;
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
        {"textures or surfaces", "tex(ture|[123]D)|surf(ace|[123]D)|cuda(Texture|Surface|Array|"
                                 "Channel|Resource(Desc|Type)|MallocArray)"},
        {"graphs", "cudaGraph[_A-Z]"},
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
    if (recipe->is_for_gpu)
        return build_for_gpu(nvcc, folder, recipe, error);
    const bool ok = write_embedded(folder, "runtime", error) &&
                    (clang ? build_with_clang(clang, folder, recipe, error)
                           : build_with_nvcc(nvcc, folder, recipe, error));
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

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *place) {
    return remove(path);
}

void program_build_free(ProgramBuild *build) {
    enum { OPEN_FOLDERS = 8 };
    if (build->folder)
        nftw(build->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    g_free(build->folder);
    g_free(build->binary);
    g_free(build->ptx);
    g_clear_pointer(&build->source, source_free);
    g_free(build);
}
