#include "user/kernel_file.h"

#include "base/fault.h"
#include "compile/macros.h"
#include "user/sketch.h"
#include "user/sketch_structs.h"

// It is built and parsed as a sketch that declares nothing.
struct KernelFile {
    DeviceRegistry *registry;
    Sketch *sketch;
};

KernelFile *kernel_file_new(DeviceRegistry *registry, const char *name, const char *text,
                            GError **error) {
    g_autoptr(SourceSet) source_set = source_set_of_text(name, text);
    Sketch *sketch = sketch_blank(name);
    sketch->rungs->program = &sketch->program;
    sketch->source = source_set_source(source_set, &sketch->program, NULL, error);
    if (sketch->source)
        sketch->tokens = macros_preprocess(sketch->macros, sketch->source->text, NULL, error);
    if (!sketch->tokens) {
        error_set_build_fault(error);
        sketch_free(sketch);
        return NULL;
    }
    g_hash_table_insert(registry_setup(registry)->sketch_sources, &sketch->program,
                        g_steal_pointer(&source_set));
    return g_memdup2(&(KernelFile){registry, sketch}, sizeof(KernelFile));
}

void kernel_file_free(KernelFile *file) {
    Setup *setup = registry_setup(file->registry);
    g_hash_table_remove(setup->sketch_sources, &file->sketch->program);
    registry_use_source_set(file->registry, setup->source_set); // The program is now stale.
    sketch_free(file->sketch);
    g_free(file);
}

const KsRung *kernel_file_rung(const KernelFile *file) {
    return file->sketch->rungs;
}

const Signature *kernel_file_find(const KernelFile *file, const char *kernel, GError **error) {
    const Source *source = file->sketch->source;
    const Signature *signature = source_find(source, kernel);
    if (signature)
        return signature;
    g_autoptr(GString) names = g_string_new(NULL);
    for (unsigned i = 0; i < source->signatures->len; i++)
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "",
                               ((const Signature *)source->signatures->pdata[i])->name);
    (void)refusal(error, "the source has no kernel '%s'; %s%s", kernel,
                  names->len > 0 ? "it has " : "",
                  names->len > 0 ? names->str
                                 : "a kernel begins with '__global__ void' in CUDA C, and with "
                                   "'kernel void' in OpenCL C");
    return NULL;
}

bool kernel_file_layout(const KernelFile *file, const KernelParameter *parameter,
                        StructLayout *layout) {
    Declaration declaration = {file->sketch, {""}};
    const StructLayout *found = declaration_struct(&declaration, parameter->type_text);
    g_clear_error(&declaration.parser.error);
    if (found)
        *layout = *found;
    g_ptr_array_set_size(file->sketch->layouts, 0);
    return found != NULL;
}
