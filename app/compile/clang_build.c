#include "compile/clang_build.h"

#include <string.h>
#include <sys/resource.h>

#include "compile/dialect.h"
#include "compile/disk_cache.h"
#include "compile/instrument_ir.h"
#include "compile/vector_components.h"
#include "io/file.h"

enum { OLDEST_CLANG = 14, NEWEST_CLANG = 40 };
enum { CONFINED_SECONDS = 20, CONFINED_MEMORY = 1 << 30, CONFINED_OUTPUT = 32 << 20 };

typedef struct {
    const char *path;
    bool is_confined; // As in Source.
} Clang;

#define COMMON_FLAGS \
    "-S -w -fno-finite-loops -fno-crash-diagnostics -fno-color-diagnostics -ferror-limit=5 "
#define LINE_TABLES "-gline-tables-only -gdwarf-2 -fdebug-compilation-dir=. "
#define CUDA_FLAGS                                                                         \
    "-x cuda --cuda-device-only -nocudainc -nocudalib -nostdinc --cuda-path=/nonexistent " \
    "-std=c++17 "                                                                          \
    "--cuda-gpu-arch=sm_75 -Wno-c++11-narrowing -Wno-register -fno-exceptions "            \
    "-fno-rtti " LINE_TABLES CLANG_PTX_VERSION
#define OPENCL_TARGET "-target nvptx64-unknown-nvidiacl -march=sm_75 " CLANG_PTX_VERSION
// Newer versions of clang define __CUDA_ARCH__ for OpenCL C too, which would select code for CUDA.
#define OPENCL_FLAGS                                                                               \
    "-x cl -cl-std=CL1.2 -U__CUDA_ARCH__ -Xclang "                                                 \
    "-cl-ext=+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics " OPENCL_TARGET LINE_TABLES \
    "-Xclang -mlink-builtin-bitcode -Xclang "

char *clang_find(void) {
    for (int version = NEWEST_CLANG; version >= OLDEST_CLANG; version--) {
        g_autofree char *name = g_strdup_printf("clang-%d", version);
        char *path = g_find_program_in_path(name);
        if (path)
            return path;
    }
    return g_find_program_in_path("clang");
}

const char *clang_find_libclc(void) {
#define LIBCLC_IN(folder) folder "/clc/nvptx64--nvidiacl.bc"
    static const char *const paths[] = {LIBCLC_IN("/usr/lib"), LIBCLC_IN("/usr/share"),
                                        LIBCLC_IN("/usr/lib64")};
#undef LIBCLC_IN
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        if (g_file_test(paths[i], G_FILE_TEST_EXISTS))
            return paths[i];
    return NULL;
}

// Keeps the errors of clang's log, each with its line of source. Its notes mostly list the
// overloads in our preludes, and neither its summary nor the dump after a crash names a file of the
// user's.
static char *errors_in(const char *log) {
    g_autoptr(GRegex) heading =
        g_regex_new("^(\\S.*: (note|(fatal )?error): |\\d+ errors? generated|In file included)",
                    G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(log, "\n", 0);
    GString *errors = g_string_new(NULL);
    bool keeps = true;
    size_t added = 0;
    for (char **line = lines; *line && !g_str_has_prefix(*line, "PLEASE submit"); line++) {
        if (g_regex_match(heading, *line, 0, NULL))
            keeps = strstr(*line, "error: ") ||
                    (strstr(*line, ": note: ") && !g_str_has_prefix(*line, "kernels/prelude/"));
        // The mark under a line moves along with it.
        const size_t was_added = added;
        added = g_str_has_prefix(*line, ADDED_LINKAGE "__global__") ? strlen(ADDED_LINKAGE) : 0;
        if (keeps && **line)
            g_string_append_printf(errors, "\n%s",
                                   *line + added + MIN(was_added, strspn(*line, " ")));
    }
    return g_string_free(errors, FALSE);
}

static void confine(G_GNUC_UNUSED void *data) {
    setrlimit(RLIMIT_DATA, &(struct rlimit){CONFINED_MEMORY, CONFINED_MEMORY});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){CONFINED_OUTPUT, CONFINED_OUTPUT});
    setrlimit(RLIMIT_CPU, &(struct rlimit){CONFINED_SECONDS, CONFINED_SECONDS});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

// Describes a virtual file system that has only the input. No way of writing an #include can then
// reach another file.
static const char only_the_input[] =
    "{'version': 0, 'fallthrough': false, 'overlay-relative': true, 'roots': "
    "[{'type': 'file', 'name': 'input', 'external-contents': 'input'}]}";

static bool write_into(const char *folder, const char *name, const char *text, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

static void refuse_build(const char *log, bool is_confined, GError **error) {
    g_autofree char *errors = errors_in(log);
    if (is_confined && !strstr(errors, " error: "))
        (void)refusal(error, "the compiler gave up; it gets %d s, %s of memory and %s of output",
                      CONFINED_SECONDS, format_bytes(CONFINED_MEMORY).text,
                      format_bytes(CONFINED_OUTPUT).text);
    else
        (void)refusal(error, "%s", *errors ? errors : "clang has crashed");
}

static char *run_clang_in(const char *folder, Clang clang, const char *flags, const char *text,
                          GError **error) {
    g_autofree char *all_flags = g_strconcat(COMMON_FLAGS, flags, NULL);
    g_auto(GStrv) words = split_words(all_flags);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *program = g_canonicalize_filename(clang.path, NULL);
    g_autofree char *input = g_build_filename(folder, "input", NULL);
    g_autofree char *output = g_build_filename(folder, "output", NULL);
    g_strv_builder_add(builder, program);
    g_strv_builder_addv(builder, (const char **)words);
    g_strv_builder_add_many(builder, "-o", output, NULL);
    if (clang.is_confined)
        g_strv_builder_add_many(builder, "-ivfsoverlay", "files", NULL);
    g_strv_builder_add(builder, input);
    g_auto(GStrv) command = g_strv_builder_end(builder);

    g_autofree char *log = NULL;
    char *result = NULL;
    int status = 0;
    if (!write_into(folder, "input", text, error) ||
        (clang.is_confined && !write_into(folder, "files", only_the_input, error)) ||
        !g_spawn_sync(clang.is_confined ? folder : NULL, command, NULL,
                      G_SPAWN_LEAVE_DESCRIPTORS_OPEN, clang.is_confined ? confine : NULL, NULL,
                      NULL, &log, &status, error))
        return NULL;
    if (status != 0)
        refuse_build(log, clang.is_confined, error);
    else
        g_file_get_contents(output, &result, NULL, error);
    return result;
}

// Runs clang on a text, and returns its output.
static char *run_clang(Clang clang, const char *flags, const char *text, GError **error) {
    g_autofree char *folder = g_dir_make_tmp("kernelscope-XXXXXX", error);
    char *output = folder ? run_clang_in(folder, clang, flags, text, error) : NULL;
    if (folder)
        remove_tree(folder);
    return output;
}

static char *build_as_written(Clang clang, const char *flags, bool is_opencl, PtxPurpose purpose,
                              const char *text, GError **error) {
    g_autofree char *to_ir = g_strconcat(flags, CLANG_TO_IR, NULL);
    g_autofree char *ir = run_clang(clang, to_ir, text, error);
    g_autofree char *narrowed = ir ? access_vector_components(ir) : NULL;
    g_autofree char *instrumented = ir ? instrument_ir(narrowed, purpose != PTX_TO_CHECK) : NULL;
    const char *from_ir = is_opencl ? CLANG_FROM_IR OPENCL_TARGET : CLANG_FROM_IR CLANG_CUDA_TARGET;
    return ir ? run_clang(clang, from_ir, instrumented, error) : NULL;
}

char *clang_build(const char *clang, const Source *source, PtxPurpose purpose, GError **error) {
    const bool as_written = purpose != PTX_TO_RUN;
    const char *libclc = source->is_cuda_c ? NULL : clang_find_libclc();
    g_autofree char *text = dialect_text_for_clang(source, libclc ? DIALECT_OPENCL : DIALECT_CUDA);

    // clang 14's quick table of built-in functions lacks vload_half() and its relatives.
    const bool needs_header =
        g_regex_match_simple("v(load|store)a?_half", source->text, G_REGEX_RAW, 0);
    g_autofree char *flags =
        g_strconcat(libclc ? OPENCL_FLAGS : CUDA_FLAGS, libclc,
                    needs_header ? " -cl-no-stdinc -Xclang -finclude-default-header" : "", NULL);
    g_autofree char *clang_version = file_version(clang);
    g_autofree char *libclc_version = file_version(libclc);
    g_autofree char *our_version =
        file_version(as_written ? "/proc/self/exe" : NULL); // For instrument_ir().
    g_autofree char *target =
        g_strdup_printf("%s %s %s %s %d %d %s", clang, clang_version, libclc_version, our_version,
                        purpose, source->is_confined, flags);
    g_autoptr(GBytes) cached = cache_load(target, text);
    if (cached)
        return g_strndup(g_bytes_get_data(cached, NULL), g_bytes_get_size(cached));

    g_autofree char *optimising = g_strconcat(flags, " -O2", NULL);
    const Clang compiler = {clang, source->is_confined};
    char *ptx = as_written ? build_as_written(compiler, flags, libclc != NULL, purpose, text, error)
                           : run_clang(compiler, optimising, text, error);
    g_autoptr(GBytes) fresh = ptx ? g_bytes_new_static(ptx, strlen(ptx)) : NULL;
    if (fresh)
        cache_store(target, text, fresh);
    return ptx;
}
