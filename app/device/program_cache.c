#include "device/program_cache.h"

#include <string.h>

#include "base/fault.h"
#include "compile/shipped_kernels.h"

typedef struct {
    const ProgramCache *owner;
    Source *source;
    void *module;
    GHashTable *kernels; // From a name to its Kernel.
} Program;

struct ProgramCache {
    const DeviceInfo *info;
    void *context;
    const Setup *setup;
    GHashTable *built[2]; // From a KsProgram to its Program: in normal order, and reversed.
};

static void program_free(void *data) {
    Program *program = data;
    g_hash_table_unref(program->kernels);
    program->owner->info->backend->unload(program->owner->context, program->module);
    source_free(program->source);
    g_free(program);
}

ProgramCache *program_cache_new(const DeviceInfo *info, void *context, const Setup *setup) {
    ProgramCache *cache = g_new(ProgramCache, 1);
    *cache = (ProgramCache){info, context, setup};
    for (size_t i = 0; i < G_N_ELEMENTS(cache->built); i++)
        cache->built[i] = g_hash_table_new_full(NULL, NULL, NULL, program_free);
    return cache;
}

void program_cache_free(ProgramCache *cache) {
    for (size_t i = 0; i < G_N_ELEMENTS(cache->built); i++)
        g_hash_table_unref(cache->built[i]);
    g_free(cache);
}

bool is_host_program(const KsProgram *program) {
    return g_str_has_prefix(program->path, "host/");
}

// The user's edits and build options do not apply to the host's own kernels, or without a compiler.
static bool is_fixed(const ProgramCache *cache, const KsProgram *program) {
    return is_host_program(program) || !(cache->info->capabilities & KS_NEEDS_COMPILER);
}

static void add_options(const Setup *setup, Source *source) {
    for (char **define = setup->defines; define && *define; define++) {
        source_define_option(source, *define);
        source->is_user_code = true;
    }
    source->fast_math |= setup->fast_math;
}

// Returns a program's source with the user's edits and build options.
static Source *source_for(const ProgramCache *cache, const KsProgram *program, GError **error) {
    const Setup *setup = cache->setup;
    const SourceSet *own =
        setup->sketch_sources ? g_hash_table_lookup(setup->sketch_sources, program) : NULL;
    const Source *recorded =
        setup->recorded_sources ? g_hash_table_lookup(setup->recorded_sources, program) : NULL;
    Source *source = recorded ? source_copy(recorded)
                              : source_set_source(own                        ? own
                                                  : is_fixed(cache, program) ? NULL
                                                                             : setup->source_set,
                                                  program, setup->defines, error);
    if (source)
        source->is_user_code |= !is_host_program(program) && setup->is_plugin;
    if (source && !is_fixed(cache, program))
        add_options(setup, source);
    return source;
}

// Returns the module of the first fallback that compiles, and puts its source in `*source`. Or
// NULL.
static void *build_fallback(const ProgramCache *cache, const KsProgram *program, Source **source) {
    for (SourceFallback kind = 0; kind < FALLBACK_COUNT && !is_fixed(cache, program); kind++) {
        g_autoptr(Source) other = source_set_fallback(cache->setup->source_set, program, kind);
        if (!other)
            continue;
        add_options(cache->setup, other);
        other->is_reversed = (*source)->is_reversed;
        void *module = cache->info->backend->build(cache->context, program, other, NULL);
        if (!module)
            continue;
        if (kind == FALLBACK_BUILT_IN)
            log_error("%s runs without your edits, as it does not build with the headers in '%s', "
                      "which an earlier version wrote",
                      program->path, cache->setup->source_set->folder);
        source_free(*source);
        *source = g_steal_pointer(&other);
        return module;
    }
    return NULL;
}

static Program *build(ProgramCache *cache, const KsProgram *program, bool reversed,
                      GError **error) {
    Program *built = g_hash_table_lookup(cache->built[reversed], program);
    g_autoptr(Source) source = built ? NULL : source_for(cache, program, error);
    if (!source && !built)
        error_set_build_fault(error);
    if (!source)
        return built;
    source->is_reversed = reversed;
    void *module = cache->info->backend->build(cache->context, program, source, error);
    if (!module && (module = build_fallback(cache, program, &source)))
        g_clear_error(error);
    if (!module) {
        error_set_build_fault(error);
        if (source->is_user_code && source_set_has_outdated_files(cache->setup->source_set))
            error_append_line(error, HOW_TO_UPDATE_KERNELS);
        g_prefix_error(error, "%s does not build on %s:%s", program->path, cache->info->id,
                       error && *error && (*error)->message[0] == '\n' ? "" : " ");
        return NULL;
    }
    built = g_new(Program, 1);
    *built = (Program){cache, g_steal_pointer(&source), module,
                       g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    g_hash_table_insert(cache->built[reversed], (void *)program, built);
    return built;
}

bool program_cache_build(ProgramCache *cache, const KsProgram *program, GError **error) {
    return !program || build(cache, program, false, error);
}

Kernel *program_cache_kernel(ProgramCache *cache, const KsKernel *wanted, bool reversed,
                             GError **error) {
    const Program *program = build(cache, wanted->program, reversed, error);
    Kernel *known = program ? g_hash_table_lookup(program->kernels, wanted->name) : NULL;
    if (!program || known)
        return known;

    const Source *source = program->source;
    Kernel kernel = {.signature = source_find(source, wanted->name),
                     .can_slice = !source->reads_grid_size && !source->is_sketch,
                     .is_user_code = source->is_user_code,
                     .source = source,
                     .module = program->module};
    if (!kernel.signature) {
        (void)refusal(error, "%s has no kernel '%s'", wanted->program->path, wanted->name);
        return NULL;
    }
    if (!cache->info->backend->find(cache->context, &kernel, error)) {
        g_prefix_error(error, "%s: kernel %s does not load: ", kernel.signature->place,
                       wanted->name);
        return NULL;
    }
    known = g_memdup2(&kernel, sizeof kernel);
    g_hash_table_insert(program->kernels, kernel.signature->name, known);
    return known;
}

uint32_t program_cache_max_group_size(ProgramCache *cache, const KsProgram *declared) {
    const Program *program = build(cache, declared, false, NULL);
    uint32_t max_size = cache->info->max_group_size;
    for (unsigned i = 0; program && i < program->source->signatures->len; i++) {
        const KsKernel named = {declared,
                                ((Signature *)program->source->signatures->pdata[i])->name};
        const Kernel *kernel = program_cache_kernel(cache, &named, false, NULL);
        max_size = kernel ? MIN(max_size, kernel->max_group_size) : max_size;
    }
    return max_size;
}

static gboolean is_stale(void *declared, void *built, void *cache) {
    g_autoptr(Source) source = source_for(cache, declared, NULL);
    return !source || strcmp(source->text, ((Program *)built)->source->text) != 0;
}

void program_cache_drop_stale(ProgramCache *cache) {
    for (size_t i = 0; i < G_N_ELEMENTS(cache->built); i++)
        g_hash_table_foreach_remove(cache->built[i], is_stale, cache);
}
