// A build tool. Writes the C file that makes one kernel file a KsProgram: the kernels as C
// functions, and around each a wrapper that unpacks its arguments and loops over the work items.
// The build compiles that file once for each KsCpuLevel, with KS_LEVEL defined as its number.
//
//     wrap_kernels OUTPUT.c SYMBOL PRECISION PATH FOLDER...
//
// PRECISION is `single` for a file that is built once, and otherwise `fp32` or `fp64`.
#include "base/fault.h"
#include "compile/dialect.h"

static char *read_from_folders(const char *path, void *context, char **display_name) {
    for (char **folder = context; *folder; folder++) {
        g_autofree char *file = g_build_filename(*folder, path, NULL);
        char *text = NULL;
        if (g_file_get_contents(file, &text, NULL, NULL)) {
            *display_name = g_steal_pointer(&file);
            return text;
        }
    }
    return NULL;
}

static void append_wrapper(GString *out, const Signature *signature) {
    g_autoptr(GString) call = g_string_new(NULL);
    g_string_append_printf(
        out,
        "__attribute__((flatten)) static void ks_run_%s(const KsItems *ks_items, "
        "void *const *ks_values) {\n",
        signature->name);
    for (unsigned i = 0; i < signature->parameters->len; i++) {
        const KernelParameter *parameter =
            &g_array_index(signature->parameters, KernelParameter, i);
        const char *type = parameter->is_pointer ? "void *" : parameter->type_text;
        g_string_append_printf(out, "    %s const ks_%u = *(%s const *)ks_values[%u];\n", type, i,
                               type, i);
        g_string_append_printf(call, "%sks_%u", i > 0 ? ", " : "", i);
    }
    g_string_append_printf(out, "    KS_FOR_EACH_ITEM(ks_items, %s(%s))\n}\n", signature->name,
                           call->str);
}

static void append_program(GString *out, const char *symbol, const char *precision,
                           const char *path) {
    g_autofree char *reference =
        g_str_equal(precision, "fp32") ? g_strconcat("&", symbol, "_fp64", NULL) : g_strdup("NULL");
    g_string_append_printf(
        out,
        "#if KS_LEVEL == 0\n"
        "#ifdef KS_ONE_LEVEL\n"
        "#define %1$s_1 %1$s_0\n"
        "#define %1$s_2 %1$s_0\n"
        "#else\n"
        "extern const KsCpuKernel %1$s_1[], %1$s_2[];\n"
        "#endif\n"
        "extern const KsProgram %1$s_fp64;\n"
        "const KsProgram %1$s = {\"%2$s\", {%1$s_0, %1$s_1, %1$s_2}, %3$s, %4$d};\n"
        "#endif\n",
        symbol, path, reference, g_str_equal(precision, "fp64"));
}

static bool wrap(const char *output, const char *symbol, const char *precision, const char *path,
                 char **folders, GError **error) {
    g_autoptr(Source) source = source_load(path, read_from_folders, folders, error);
    if (!source)
        return false;
    if (g_str_equal(precision, "fp64"))
        source_define(source, "KS_DOUBLES");
    g_autofree char *body = dialect_translate(source, DIALECT_C);

    g_autoptr(GString) out = g_string_new("#include \"prelude/cpu.h\"\n");
    g_autoptr(GString) table = g_string_new(NULL);
    if (!source->uses_work_groups) {
        g_string_append_printf(out, "%s#line 1 \"wrappers of %s\"\n", body, path);
        for (unsigned i = 0; i < source->signatures->len; i++) {
            const Signature *signature = source->signatures->pdata[i];
            append_wrapper(out, signature);
            g_string_append_printf(table, "{\"%s\", ks_run_%s}, ", signature->name,
                                   signature->name);
        }
    }
    g_string_append_printf(out,
                           "const KsCpuKernel KS_AT_LEVEL(%s, KS_LEVEL)[] = {%s{NULL, NULL}};\n",
                           symbol, table->str);
    append_program(out, symbol, precision, path);
    return g_file_set_contents(output, out->str, -1, error);
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    if (argc < 6) {
        log_error("usage: wrap_kernels OUTPUT.c SYMBOL PRECISION PATH FOLDER...");
        return STATUS_REFUSED;
    }
    return (int)(wrap(argv[1], argv[2], argv[3], argv[4], argv + 5, &error) ? STATUS_DONE
                                                                            : error_report(error));
}
