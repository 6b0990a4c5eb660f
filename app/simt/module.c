#include "simt/module.h"

#include "simt/decoder.h"
#include "simt/unsupported.h"

static void free_program(void *program) {
    program_free(program);
}

SimtModule *simt_module_load(const char *ptx, const Source *source, AddressSpace *space,
                             GError **error) {
    PtxModule *parsed = ptx_parse(ptx, error);
    Symbols *symbols = parsed ? symbols_new(parsed, source, space, error) : NULL;
    if (!symbols)
        return NULL;
    g_autoptr(SimtModule) module = g_new(SimtModule, 1);
    *module = (SimtModule){symbols,
                           g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_program),
                           {g_strdup(source->text), .is_cuda_c = source->is_cuda_c}};
    for (unsigned i = 0; i < parsed->symbols->len; i++) {
        const PtxSymbol *symbol = parsed->symbols->pdata[i];
        if (!symbol->is_kernel || !symbol->statements)
            continue;
        Program *program = decode_kernel(symbols, symbol, error);
        if (!program)
            return NULL;
        g_hash_table_insert(module->programs, (char *)symbol->name, program);
    }
    return g_steal_pointer(&module);
}

SimtModule *simt_module_build(const Source *source, PtxPurpose purpose, AddressSpace *space,
                              GError **error) {
    g_autoptr(GError) why = NULL;
    g_autofree char *ptx = ptx_build(source, purpose, &why);
    SimtModule *module = ptx ? simt_module_load(ptx, source, space, &why) : NULL;
    if (module)
        return module;
    if (ptx)
        g_prefix_error(&why, "\n");
    if (check_supported(source, error))
        g_propagate_error(error, g_steal_pointer(&why));
    return NULL;
}

void simt_module_free(SimtModule *module) {
    g_hash_table_unref(module->programs);
    symbols_free(module->symbols);
    g_free(module->source.text);
    g_free(module);
}

const Program *simt_module_kernel(const SimtModule *module, const char *name, GError **error) {
    const Program *program = g_hash_table_lookup(module->programs, name);
    if (!program)
        (void)refusal(error,
                      "the compiled code has no kernel '%s'; if it is a template, make it a "
                      "__device__ function, and call that from a plain kernel",
                      name);
    return program;
}
