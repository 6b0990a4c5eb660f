#include "simt/module.h"

#include "compile/mangling.h"
#include "simt/decoder.h"
#include "simt/unsupported.h"

static void free_program(void *program) {
    program_free(program);
}

// A whole program's kernel goes by the name of its signature, if it has one, and not by its symbol.
static void add_kernel(SimtModule *module, const Source *source, const char *symbol,
                       Program *program) {
    g_autofree char *demangled = source->main_file ? demangle(symbol) : NULL;
    g_autofree char *short_name = demangled ? demangled_short_name(demangled, false) : NULL;
    if (short_name)
        program->name = g_intern_string(short_name);
    for (unsigned i = 0; demangled && i < source->signatures->len; i++) {
        const Signature *signature = source->signatures->pdata[i];
        if (g_strcmp0(signature->symbol, demangled) == 0)
            symbol = program->name = g_intern_string(signature->name);
    }
    g_hash_table_insert(module->programs, (char *)symbol, program);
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
        add_kernel(module, source, symbol->name, program);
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
    if (source->main_file || check_supported(source, error))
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

Region *simt_module_variable(const SimtModule *module, const char *name) {
    const Symbols *symbols = module->symbols;
    for (unsigned i = 0; i < symbols->variables->len; i++) {
        const Variable variable = g_array_index(symbols->variables, Variable, i);
        g_autofree char *demangled = demangle(variable.symbol->name);
        if (g_str_equal(demangled, name))
            return address_space_find(symbols->space, variable.address);
    }
    return NULL;
}
