#include "compile/clang_build.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "compile/dialect.h"
#include "compile/disk_cache.h"
#include "compile/instrument_ir.h"
#include "compile/vector_components.h"

enum { OLDEST_CLANG = 14, NEWEST_CLANG = 40 };

#define COMMON_FLAGS \
    "-S -o - -w -fno-finite-loops -fno-crash-diagnostics -fno-color-diagnostics -ferror-limit=5 "
#define LINE_TABLES "-gline-tables-only -gdwarf-2 -fdebug-compilation-dir=. "
#define CUDA_FLAGS                                                                         \
    "-x cuda --cuda-device-only -nocudainc -nocudalib -nostdinc --cuda-path=/nonexistent " \
    "-std=c++17 "                                                                          \
    "--cuda-gpu-arch=sm_75 -Wno-c++11-narrowing -Wno-register -fno-exceptions "            \
    "-fno-rtti " LINE_TABLES CLANG_PTX_VERSION
#define OPENCL_TARGET "-target nvptx64-unknown-nvidiacl -march=sm_75 " CLANG_PTX_VERSION
#define OPENCL_FLAGS                                                                               \
    "-x cl -cl-std=CL1.2 -Xclang "                                                                 \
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

// Runs clang on a text, and returns its output.
static char *run_clang(const char *clang, const char *flags, const char *text, GError **error) {
    g_autofree char *path = NULL;
    const int file = g_file_open_tmp("kernelscope-XXXXXX", &path, error);
    if (file < 0)
        return NULL;
    close(file);
    g_autofree char *all_flags = g_strconcat(COMMON_FLAGS, flags, NULL);
    g_auto(GStrv) words = split_words(all_flags);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, clang);
    for (char **word = words; *word; word++)
        g_strv_builder_add(builder, *word);
    g_strv_builder_add(builder, path);
    g_auto(GStrv) command = g_strv_builder_end(builder);

    g_autofree char *output = NULL;
    g_autofree char *log = NULL;
    int status = 0;
    const bool has_run =
        g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, error) &&
        g_spawn_sync(NULL, command, NULL, G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL, &output, &log,
                     &status, error);
    g_unlink(path);
    if (has_run && status != 0) {
        g_autofree char *errors = errors_in(log);
        (void)refusal(error, "%s", *errors ? errors : "clang has crashed");
    }
    return has_run && status == 0 ? g_steal_pointer(&output) : NULL;
}

static char *build_as_written(const char *clang, const char *flags, bool is_opencl,
                              PtxPurpose purpose, const char *text, GError **error) {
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
    g_autofree char *text =
        dialect_text_for_clang(source, libclc ? DIALECT_OPENCL : DIALECT_CUDA, error);
    if (!text)
        return NULL;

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
    g_autofree char *target = g_strdup_printf("%s %s %s %s %d %s", clang, clang_version,
                                              libclc_version, our_version, purpose, flags);
    g_autoptr(GBytes) cached = cache_load(target, text);
    if (cached)
        return g_strndup(g_bytes_get_data(cached, NULL), g_bytes_get_size(cached));

    g_autofree char *optimising = g_strconcat(flags, " -O2", NULL);
    char *ptx = as_written ? build_as_written(clang, flags, libclc != NULL, purpose, text, error)
                           : run_clang(clang, optimising, text, error);
    g_autoptr(GBytes) fresh = ptx ? g_bytes_new_static(ptx, strlen(ptx)) : NULL;
    if (fresh)
        cache_store(target, text, fresh);
    return ptx;
}
