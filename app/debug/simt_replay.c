#include "debug/simt_replay.h"

#include <string.h>

#include "simt/layout.h"

// The outcome of building one text. One of `module` and `error` is NULL.
typedef struct {
    char *text;
    SimtModule *module;
    GError *error;
} Build;

struct SimtModules {
    PtxPurpose purpose;
    AddressSpace *space;
    ThreadPool *pool;
    GHashTable *builds; // From a program's path, and its precision, to its latest Build.
    bool keeps_variables;
};

static void build_free(void *data) {
    Build *build = data;
    g_free(build->text);
    g_clear_pointer(&build->module, simt_module_free);
    g_clear_error(&build->error);
    g_free(build);
}

SimtModules *simt_modules_new(PtxPurpose purpose) {
    SimtModules *modules = g_new(SimtModules, 1);
    *modules = (SimtModules){purpose, address_space_new(1), NULL,
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, build_free)};
    return modules;
}

void simt_modules_free(SimtModules *modules) {
    g_hash_table_unref(modules->builds);
    address_space_free(modules->space);
    g_clear_pointer(&modules->pool, thread_pool_free);
    g_free(modules);
}

void simt_modules_keep_variables(SimtModules *modules, bool keeps) {
    modules->keeps_variables = keeps;
}

static const SimtModule *module_for(SimtModules *modules, const KsProgram *program,
                                    const Source *source, GError **error) {
    g_autofree char *key = g_strdup_printf("%s %d", program->path, program->is_in_doubles);
    Build *build = g_hash_table_lookup(modules->builds, key);
    if (!build || !g_str_equal(build->text, source->text)) {
        build = g_new0(Build, 1);
        build->text = g_strdup(source->text);
        build->module = simt_module_build(source, modules->purpose, modules->space, &build->error);
        g_hash_table_insert(modules->builds, g_steal_pointer(&key), build);
    }
    if (build->error)
        g_propagate_error(error, g_error_copy(build->error));
    return build->module;
}

// A variable that the device does not know by that name keeps what earlier dry runs left in it.
static void copy_variables(const SimtModule *module, Device *device, const Kernel *kernel) {
    const Symbols *symbols = module->symbols;
    for (unsigned i = 0; i < symbols->variables->len; i++) {
        const Variable variable = g_array_index(symbols->variables, Variable, i);
        const Region *region = address_space_find(symbols->space, variable.address);
        if (region->space == SPACE_GLOBAL && !variable.holds_addresses)
            device_read_variable(device, kernel, variable.symbol->name, region->bytes,
                                 region->size);
    }
}

static void set_recorded_variables(const SimtModule *module, const Operands *operands) {
    for (size_t i = 0; i < operands->job->argument_count; i++) {
        const IndirectBuffer *indirect = job_indirect_buffer(operands->job, i);
        const Region *variable = indirect && indirect->variable
                                     ? simt_module_variable(module, indirect->variable)
                                     : NULL;
        GBytes *contents =
            variable ? operands->at[operands_find(operands, indirect->buffer)].before : NULL;
        if (variable && variable->size == g_bytes_get_size(contents))
            memcpy(variable->bytes, g_bytes_get_data(contents, NULL), variable->size);
    }
}

static void bind_arguments(SimtReplay *replay, const AddressSpace *space, const Operands *operands,
                           const Signature *signature) {
    static const uint64_t null_pointer = 0; // For a buffer that is empty.
    const Job *job = operands->job;
    for (unsigned i = 0; i < operands->count; i++)
        replay->addresses[i] = dry_run_add_buffer(replay->run, operands->at[i].before);
    for (size_t i = 0; i < job->argument_count; i++) {
        const int operand = operands_find(operands, job_buffer(job, i));
        replay->arguments[i] = (void *)job->arguments[i].value;
        replay->sizes[i] = job->arguments[i].size;
        const IndirectBuffer *indirect = job_indirect_buffer(job, i);
        if (indirect && !indirect->variable) {
            job_set_pointer(job, indirect, replay->addresses[operand]);
            address_space_find(space, replay->addresses[operand])->declaration = (ArrayDeclaration){
                indirect->buffer->name, {0, (uint32_t)type_size(indirect->buffer->type)}};
        } else if (job_buffer(job, i)) {
            replay->arguments[i] =
                operand < 0 ? (void *)&null_pointer : &replay->addresses[operand];
        } else if (g_array_index(signature->parameters, KernelParameter, i).is_local) {
            replay->arguments[i] = NULL;
            replay->sizes[i] = *(const uint32_t *)job->arguments[i].value;
        }
    }
}

bool simt_replay_bind(SimtReplay *replay, const SimtModule *module, const Signature *signature,
                      const Operands *operands, uint32_t max_group_size, GError **error) {
    const Job *job = operands->job;
    const Program *program = simt_module_kernel(module, job->kernel.name, error);
    if (!program)
        return false;
    replay->run = dry_run_new(module);
    bind_arguments(replay, module->symbols->space, operands, signature);
    replay->plan =
        (LaunchPlan){{module, program, signature, .dynamic_shared_size = job->grid.shared_bytes},
                     replay->arguments,
                     replay->sizes,
                     signature->parameters->len,
                     MAX_SHARED_SIZE};
    Grid *grid = &replay->plan.grid;
    memcpy(grid->group_size, job->grid.group, sizeof grid->group_size);
    fit_group(grid->group_size, max_group_size);
    for (int axis = 0; axis < 3; axis++)
        grid->group_count[axis] = (job->grid.size[axis] - 1) / grid->group_size[axis] + 1;
    return true;
}

bool simt_replay_prepare(SimtReplay *replay, SimtModules *modules, const Operands *operands,
                         GError **error) {
    const Job *job = operands->job;
    Device *device = operands->buffer_set->device;
    const Kernel *kernel = device_kernel(device, &job->kernel, error);
    const SimtModule *module =
        kernel ? module_for(modules, job->kernel.program, kernel->source, error) : NULL;
    if (!module)
        return false;
    if (!modules->pool)
        modules->pool = thread_pool_new(thread_pool_size());
    if (!modules->keeps_variables)
        copy_variables(module, device, kernel);
    set_recorded_variables(module, operands);
    if (!simt_replay_bind(replay, module, kernel->signature, operands, kernel->max_group_size,
                          error))
        return false;
    replay->plan.pool = modules->pool;
    return true;
}

void simt_replay_clear(SimtReplay *replay) {
    g_clear_pointer(&replay->run, dry_run_free);
}

bool simt_replay_followed_pointer(const SimtReplay *replay, const KernelFault *fault) {
    return fault->text && fault->is_outside_all_arrays &&
           dry_run_holds_pointer(replay->run, fault->address);
}

bool job_can_be_replayed(const Job *job) {
    for (size_t i = 0; i < job->argument_count; i++)
        if (job_buffer(job, i) == &ks_canvas)
            return false;
    return job->kind == OPERATION_LAUNCH && !is_host_program(job->kernel.program);
}
