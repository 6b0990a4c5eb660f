#include "device/program_cache.h"

#include <string.h>

#include "base/fault.h"
#include "compile/shipped_kernels.h"

typedef struct {
    const Programs *owner;
    Source *source;
    void *module;
    GHashTable *kernels; // Name to Kernel.
} Program;

struct Programs {
    const DeviceInfo *info;
    void *context;
    const Setup *setup;
    GHashTable *built[2]; // KsProgram to Program: as written, and mirrored.
};

static void program_free(void *data) {
    Program *program = data;
    g_hash_table_unref(program->kernels);
    program->owner->info->backend->unload(program->owner->context, program->module);
    source_free(program->source);
    g_free(program);
}

Programs *programs_new(const DeviceInfo *info, void *context, const Setup *setup) {
    Programs *programs = g_new(Programs, 1);
    *programs = (Programs){info, context, setup};
    for (size_t i = 0; i < G_N_ELEMENTS(programs->built); i++)
        programs->built[i] = g_hash_table_new_full(NULL, NULL, NULL, program_free);
    return programs;
}

void programs_free(Programs *programs) {
    for (size_t i = 0; i < G_N_ELEMENTS(programs->built); i++)
        g_hash_table_unref(programs->built[i]);
    g_free(programs);
}

// The host's own kernels, and any on a device without a compiler, are always as they were built in.
static Source *source_for(const Programs *programs, const KsProgram *program, GError **error) {
    const Setup *setup = programs->setup;
    const bool is_hosts = g_str_has_prefix(program->path, "host/");
    const bool is_fixed = is_hosts || !(programs->info->capabilities & KS_NEEDS_COMPILER);
    Source *source =
        source_set_source(is_fixed ? NULL : setup->source_set, program, setup->defines, error);
    if (source)
        source->is_users |= !is_hosts && setup->is_plugin;
    if (!source || is_fixed)
        return source;
    for (char **define = setup->defines; define && *define; define++) {
        g_auto(GStrv) sides = g_strsplit(*define, "=", 2);
        g_autofree char *line = g_strconcat(sides[0], " ", sides[1] ? sides[1] : "1", NULL);
        source_define(source, line);
        source->is_users = true;
    }
    source->fast_math = setup->fast_math;
    return source;
}

static Program *build(Programs *programs, const KsProgram *program, bool reversed, GError **error) {
    Program *built = g_hash_table_lookup(programs->built[reversed], program);
    g_autoptr(Source) source = built ? NULL : source_for(programs, program, error);
    if (!source && !built)
        error_set_build_fault(error);
    if (!source)
        return built;
    source->is_reversed = reversed;
    void *module = programs->info->backend->build(programs->context, program, source, error);
    if (!module) {
        error_set_build_fault(error);
        if (source->is_users && source_set_has_outdated_files(programs->setup->source_set))
            error_append_line(error, HOW_TO_UPDATE_KERNELS);
        g_prefix_error(error, "%s does not build on %s:%s", program->path, programs->info->id,
                       error && *error && (*error)->message[0] == '\n' ? "" : " ");
        return NULL;
    }
    built = g_new(Program, 1);
    *built = (Program){programs, g_steal_pointer(&source), module,
                       g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    g_hash_table_insert(programs->built[reversed], (void *)program, built);
    return built;
}

bool programs_build(Programs *programs, const KsProgram *program, GError **error) {
    return !program || build(programs, program, false, error);
}

Kernel *programs_kernel(Programs *programs, const KsKernel *wanted, bool reversed, GError **error) {
    const Program *program = build(programs, wanted->program, reversed, error);
    Kernel *known = program ? g_hash_table_lookup(program->kernels, wanted->name) : NULL;
    if (!program || known)
        return known;

    const Source *source = program->source;
    Kernel kernel = {.signature = source_find(source, wanted->name),
                     .can_slice = !source->sees_whole_grid && !source->is_sketch,
                     .is_users = source->is_users,
                     .module = program->module};
    if (!kernel.signature) {
        (void)refusal(error, "%s has no kernel '%s'", wanted->program->path, wanted->name);
        return NULL;
    }
    if (!programs->info->backend->find(programs->context, &kernel, error)) {
        g_prefix_error(error, "%s: kernel %s does not load: ", kernel.signature->place,
                       wanted->name);
        return NULL;
    }
    known = g_memdup2(&kernel, sizeof kernel);
    g_hash_table_insert(program->kernels, kernel.signature->name, known);
    return known;
}

uint32_t programs_max_group_size(Programs *programs, const KsProgram *declared) {
    const Program *program = build(programs, declared, false, NULL);
    uint32_t largest = programs->info->max_group_size;
    for (unsigned i = 0; program && i < program->source->signatures->len; i++) {
        const KsKernel named = {declared,
                                ((Signature *)program->source->signatures->pdata[i])->name};
        const Kernel *kernel = programs_kernel(programs, &named, false, NULL);
        largest = kernel ? MIN(largest, kernel->max_group_size) : largest;
    }
    return largest;
}

static gboolean is_stale(void *declared, void *built, void *programs) {
    g_autoptr(Source) source = source_for(programs, declared, NULL);
    return !source || strcmp(source->text, ((Program *)built)->source->text) != 0;
}

void programs_drop_stale(Programs *programs) {
    for (size_t i = 0; i < G_N_ELEMENTS(programs->built); i++)
        g_hash_table_foreach_remove(programs->built[i], is_stale, programs);
}
