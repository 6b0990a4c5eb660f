#include "user/recorded_kernels.h"

#include <string.h>

#include "compile/mangling.h"

enum { DEFAULT_GROUP = 256, DEFAULT_WIDTH = 16 };

static const RecordedPointer *pointer_at(const RecordedLaunch *launch, size_t index) {
    return &g_array_index(launch->pointers, RecordedPointer, index);
}

// Whether the pointer is a whole argument, and points to its buffer's start.
static bool is_plain(const RecordedLaunch *launch, const RecordedPointer *pointer) {
    return pointer->offset == 0 &&
           g_bytes_get_size(recorded_argument(launch, pointer->argument)->bytes) == sizeof(void *);
}

KsType recorded_argument_type(const RecordedArgument *argument) {
    const KsType type = type_from_name(argument->type);
    return argument->bytes && type_size(type) == g_bytes_get_size(argument->bytes) ? type
                                                                                   : KS_STRUCT;
}

const char *recorded_launch_obstacle(const RecordedLaunch *launch) {
    size_t count = launch->arguments->len;
    for (unsigned i = 0; i < launch->pointers->len; i++)
        count += !is_plain(launch, pointer_at(launch, i));
    for (unsigned i = 0; i < launch->operands->len; i++)
        count += recorded_operand(launch, i)->variable != NULL;
    for (unsigned i = 0; i < launch->arguments->len; i++) {
        GBytes *bytes = recorded_argument(launch, i)->bytes;
        if (bytes && g_bytes_get_size(bytes) > MAX_ARGUMENT_SIZE)
            return "an argument of more than 256 bytes";
    }
    return count > MAX_ARGUMENTS ? "more than 32 arguments and variables" : launch->obstacle;
}

// Sources.

static char *read_source(const char *path, void *source_set, char **display_name) {
    *display_name = source_set_path(source_set, path);
    return g_strdup(g_hash_table_lookup(((const SourceSet *)source_set)->files, path));
}

static Source *load_source(const Recording *recording, const RecordedProgram *program,
                           const SourceSet *source_set, GError **error) {
    if (!g_hash_table_contains(source_set->files, program->source) ||
        strchr(program->source, '/')) {
        (void)refusal(error, "cannot open the recording '%s': it has no " RECORDING_SOURCES "/%s",
                      recording->folder, program->source);
        return NULL;
    }
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    GHashTableIter all;
    g_hash_table_iter_init(&all, source_set->files);
    for (void *name, *text; g_hash_table_iter_next(&all, &name, &text);)
        if (!strchr(name, '/') && !g_str_equal(name, RECORDING_INDEX))
            g_hash_table_insert(files, g_strdup(name), g_strdup(text));
    Source *source = recording->is_cuda ? source_of_cuda_program(program->source, files)
                                        : source_load_recorded(program->source, read_source,
                                                               (void *)source_set, error);
    for (char **define = program->defines; source && *define; define++)
        source_define_option(source, *define);
    for (char **option = program->options; source && !recording->is_cuda && *option; option++)
        source_add_option(source, g_strdup(*option));
    if (source && program->work_dim > 0)
        source_set_work_dim(source, program->work_dim);
    return source;
}

// Signatures. They come from the recording, since macros and templates may hide a kernel's head
// from our parser. Where it does find the kernel, that gives its place and what is const.

static const Signature *find_written(const Source *source, const RecordedLaunch *launch) {
    g_autofree char *name = demangled_short_name(launch->kernel, false);
    const Signature *found = NULL;
    for (unsigned i = 0; i < source->signatures->len; i++) {
        const Signature *signature = source->signatures->pdata[i];
        if (g_str_equal(signature->name, name) &&
            signature->parameters->len == launch->arguments->len)
            found = signature; // A definition follows its declarations.
    }
    return found;
}

static Signature *signature_for(const Source *source, const char *file,
                                const RecordedLaunch *launch) {
    const Signature *written = find_written(source, launch);
    Signature *signature =
        signature_new(demangled_short_name(launch->kernel, true),
                      written ? g_strdup(written->place) : g_strconcat(file, ":1", NULL));
    signature->symbol = g_strdup(launch->kernel);
    for (unsigned i = 0; i < launch->arguments->len; i++) {
        const RecordedArgument *argument = recorded_argument(launch, i);
        const bool is_pointer = strchr(argument->type, '*') != NULL;
        g_autofree char *element = g_strndup(argument->type, strcspn(argument->type, "*"));
        if (g_str_has_suffix(element, " const"))
            element[strlen(element) - strlen(" const")] = '\0';
        const KernelParameter parameter = {
            g_strdup(argument->name),
            g_strdup(element),
            type_from_name(element),
            is_pointer,
            written && g_array_index(written->parameters, KernelParameter, i).is_const,
            .is_local = !argument->bytes};
        g_array_append_val(signature->parameters, parameter);
    }
    return signature;
}

static bool takes_launch(const Signature *signature, const RecordedLaunch *launch) {
    bool is_same = signature->parameters->len == launch->arguments->len;
    for (unsigned i = 0; is_same && i < launch->arguments->len; i++)
        is_same = g_array_index(signature->parameters, KernelParameter, i).is_local ==
                  !recorded_argument(launch, i)->bytes;
    return is_same;
}

// Returns the launch's signature, and adds it to the program's if it is new. Overloads get numbers.
static const Signature *add_signature(GPtrArray *signatures, const Source *source, const char *file,
                                      const RecordedLaunch *launch) {
    for (unsigned i = 0; i < signatures->len; i++)
        if (g_str_equal(((const Signature *)signatures->pdata[i])->symbol, launch->kernel))
            return signatures->pdata[i];
    Signature *signature = signature_for(source, file, launch);
    if (source_find(&(Source){.signatures = signatures}, signature->name)) {
        g_autofree char *taken = signature->name;
        signature->name = g_strdup_printf("%s_%u", taken, signatures->len + 1);
    }
    g_ptr_array_add(signatures, signature);
    return signature;
}

static bool load_program(RecordedKernels *kernels, unsigned index, const SourceSet *source_set,
                         GError **error) {
    const Recording *recording = kernels->recording;
    const RecordedProgram *program = &g_array_index(recording->programs, RecordedProgram, index);
    Source *source = program->source ? load_source(recording, program, source_set, error) : NULL;
    kernels->sources->pdata[index] = source;
    if (!source)
        return !program->source;
    kernels->programs[index].path = program->source;
    g_autofree char *file = recording->is_cuda ? g_strdup(program->source)
                                               : source_set_path(source_set, program->source);
    g_autoptr(GPtrArray) signatures = g_ptr_array_new_with_free_func(signature_free);
    for (unsigned i = 0; i < recording->launches->len; i++) {
        const RecordedLaunch *launch = recorded_launch(recording, i);
        if (launch->program != index)
            continue;
        const Signature *signature = add_signature(signatures, source, file, launch);
        if (!takes_launch(signature, launch))
            return refusal(error,
                           "cannot open the recording '%s': launch %u gives kernel %s other "
                           "kinds of arguments than an earlier one",
                           recording->folder, i + 1, signature->name);
        kernels->kernels[i] = (KsKernel){&kernels->programs[index], signature->name};
    }
    g_ptr_array_unref(source->signatures);
    source->signatures = g_steal_pointer(&signatures);
    return true;
}

static void free_source(void *source) {
    if (source)
        source_free(source);
}

bool recorded_kernels_load(RecordedKernels *kernels, const Recording *recording,
                           const SourceSet *source_set, GError **error) {
    *kernels = (RecordedKernels){recording, g_new0(KsProgram, recording->programs->len),
                                 g_ptr_array_new_with_free_func(free_source),
                                 g_new0(KsKernel, recording->launches->len)};
    g_ptr_array_set_size(kernels->sources, (int)recording->programs->len);
    bool ok = true;
    for (unsigned i = 0; ok && i < recording->programs->len; i++)
        ok = load_program(kernels, i, source_set, error);
    return ok;
}

void recorded_kernels_clear(RecordedKernels *kernels) {
    g_free(kernels->programs);
    g_clear_pointer(&kernels->sources, g_ptr_array_unref);
    g_free(kernels->kernels);
}

// Launches.

// If the driver chose the group, any that divides the grid will do.
static KsGrid grid_for(const RecordedLaunch *launch, const Kernel *kernel) {
    KsGrid grid = launch->grid;
    uint32_t left = MIN(DEFAULT_GROUP, kernel->max_group_size);
    for (int axis = 0; launch->grid.group[0] == 0 && axis < 3; axis++) {
        uint32_t *size = &grid.group[axis];
        *size = axis == 0 && grid.size[1] == 1 ? left : MIN(left, DEFAULT_WIDTH);
        while (grid.size[axis] % *size != 0)
            --*size;
        left /= *size;
    }
    return grid;
}

// The queue would shrink such a group, or split such a grid, and the kernel could notice that.
static bool check_grid(const Kernel *kernel, KsGrid grid, const char *device, GError **error) {
    uint32_t fitted[3] = {grid.group[0], grid.group[1], grid.group[2]};
    fit_group(fitted, kernel->max_group_size);
    if (memcmp(fitted, grid.group, sizeof fitted) != 0)
        return refusal(error, "kernel %s has groups of %u × %u × %u, and %s allows it %u threads",
                       kernel->signature->name, grid.group[0], grid.group[1], grid.group[2], device,
                       kernel->max_group_size);
    return MAX(grid.size[1] / grid.group[1], grid.size[2] / grid.group[2]) <= MAX_GROUPS ||
           refusal(error, "a replay may have %d groups along y and z", MAX_GROUPS);
}

typedef struct {
    KsArgument arguments[MAX_ARGUMENTS];
    IndirectBuffer indirect[MAX_ARGUMENTS];
    size_t count;
    uint32_t writes; // As in a Job.
} Binding;

static void bind_indirect(Binding *binding, IndirectBuffer indirect, bool is_const) {
    binding->indirect[binding->count] = indirect;
    binding->arguments[binding->count] =
        (KsArgument){KS_BUFFER, sizeof indirect, &binding->indirect[binding->count]};
    binding->writes |= (uint32_t)!is_const << binding->count++;
}

static void bind(Binding *binding, const RecordedLaunch *launch, const Signature *signature,
                 const KsBuffer *const *buffers) {
    for (; binding->count < launch->arguments->len; binding->count++) {
        const RecordedArgument *argument = recorded_argument(launch, binding->count);
        binding->arguments[binding->count] =
            argument->bytes
                ? (KsArgument){recorded_argument_type(argument), g_bytes_get_size(argument->bytes),
                               g_bytes_get_data(argument->bytes, NULL)}
                : (KsArgument){KS_U32, sizeof argument->local_bytes, &argument->local_bytes};
    }
    for (unsigned i = 0; i < launch->pointers->len; i++) {
        const RecordedPointer *pointer = pointer_at(launch, i);
        const KsBuffer *const *buffer =
            &buffers[recorded_operand(launch, pointer->operand)->buffer];
        const KernelParameter *parameter =
            &g_array_index(signature->parameters, KernelParameter, pointer->argument);
        const bool is_const = parameter->is_const && parameter->is_pointer;
        if (is_plain(launch, pointer)) {
            binding->arguments[pointer->argument] = (KsArgument){KS_BUFFER, sizeof(void *), buffer};
            binding->writes |= (uint32_t)!is_const << pointer->argument;
        } else {
            bind_indirect(binding,
                          (IndirectBuffer){*buffer, NULL, pointer->argument, pointer->byte,
                                           (uint64_t)pointer->offset},
                          is_const);
        }
    }
    for (unsigned i = 0; i < launch->operands->len; i++) {
        const RecordedOperand *operand = recorded_operand(launch, i);
        if (operand->variable)
            bind_indirect(binding, (IndirectBuffer){buffers[operand->buffer], operand->variable},
                          false);
    }
}

void recorded_kernels_launch(KsRun *run, const RecordedKernels *kernels, size_t index,
                             const KsBuffer *const *buffers) {
    const RecordedLaunch *launch = recorded_launch(kernels->recording, index);
    Device *device = run->buffer_set->device;
    const Kernel *kernel =
        run->error ? NULL : device_kernel(device, &kernels->kernels[index], &run->error);
    if (!kernel)
        return;
    const KsGrid grid = grid_for(launch, kernel);
    Binding binding = {0};
    bind(&binding, launch, kernel->signature, buffers);
    if (!check_grid(kernel, grid, device_info(device)->id, &run->error) ||
        !check_shared_size(device_info(device), kernel, grid, binding.arguments, &run->error))
        return;
    queue_launch(run->queue, &kernels->kernels[index], grid, binding.arguments, binding.count,
                 binding.writes);
    if (launch->operands->len > 0 && !recorded_operand(launch, 0)->after)
        queue_mark_faulted(run->queue);
}

// Descriptions.

char *recorded_kernels_describe(const RecordedKernels *kernels, size_t index) {
    const RecordedLaunch *launch = recorded_launch(kernels->recording, index);
    const KsGrid *grid = &launch->grid;
    const char *name = kernels->kernels[index].name;
    GString *text = g_string_new(name ? name : launch->kernel);
    if (kernels->recording->is_cuda && grid->group[0] > 0) {
        const uint32_t blocks[3] = {grid->size[0] / grid->group[0], grid->size[1] / grid->group[1],
                                    grid->size[2] / grid->group[2]};
        grid_append_sizes(g_string_append(text, "<<<"), blocks, grid);
        grid_append_sizes(g_string_append(text, ", "), grid->group, grid);
        g_string_append(text, ">>>");
    } else {
        grid_append_sizes(g_string_append(text, " over "), grid->size, grid);
    }
    return g_string_free(text, FALSE);
}

char *recorded_launch_arguments(const RecordedLaunch *launch) {
    GString *text = g_string_new(launch->arguments->len > 0 ? NULL : "none");
    for (unsigned i = 0; i < launch->arguments->len; i++) {
        const RecordedArgument *argument = recorded_argument(launch, i);
        const Values value = {recorded_argument_type(argument), KS_SHAPE(1),
                              argument->bytes ? g_bytes_get_data(argument->bytes, NULL) : NULL};
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", argument->name);
        if (value.type != KS_STRUCT)
            g_string_append_printf(text, "=%s",
                                   type_is_float(value.type)
                                       ? format_six_digits(values_at(value, 0)).text
                                       : values_text(value, 0).text);
    }
    return g_string_free(text, FALSE);
}
