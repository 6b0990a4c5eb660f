#include "user/array_sim.h"

#include <string.h>

#include "core/buffer_view.h"
#include "user/sketch.h"

typedef union {
    const KsBuffer *buffer;
    char bytes[MAX_ARGUMENT_SIZE];
    double number; // For its alignment.
} ArgumentValue;

struct ArraySim {
    KsSim sim; // This comes first, so that a callback can cast its KsSim to the ArraySim.
    GStringChunk *names;
    HostArray arrays[MAX_ARGUMENTS];
    KsBuffer buffers[MAX_ARGUMENTS];
    const KsBuffer *buffer_list[MAX_ARGUMENTS];

    const Signature *signature; // NULL without a launch.
    KsKernel kernel;
    KsGrid grid;
    size_t argument_count;
    KsArgument arguments[MAX_ARGUMENTS];
    ArgumentValue values[MAX_ARGUMENTS];
};

static const ArraySim *arrays_of(const KsRun *run) {
    return (const ArraySim *)run->scene->sim;
}

static void layout(KsRun *run) {
    const ArraySim *arrays = arrays_of(run);
    for (size_t i = 0; i < arrays->sim.buffers_count; i++)
        ks_shape(run, &arrays->buffers[i], arrays->arrays[i].shape);
}

static void start(KsRun *run) {
    const ArraySim *arrays = arrays_of(run);
    for (size_t i = 0; i < arrays->sim.buffers_count; i++)
        ks_upload(run, &arrays->buffers[i], arrays->arrays[i].contents);
}

// The queue would shrink a group that is too large, and the kernel could notice that.
static void step(KsRun *run) {
    const ArraySim *arrays = arrays_of(run);
    Device *device = run->buffer_set->device;
    const Kernel *kernel =
        arrays->signature ? device_kernel(device, &arrays->kernel, &run->error) : NULL;
    if (!kernel)
        return;
    const uint32_t *group = arrays->grid.group;
    uint32_t fitted[3] = {group[0], group[1], group[2]};
    fit_group(fitted, kernel->max_group_size);
    if (memcmp(fitted, group, sizeof fitted) != 0)
        ks_refuse(run,
                  "a block of %u x %u x %u threads is too large: %s allows kernel %s %u threads in "
                  "a block, and at most 64 along z",
                  group[0], group[1], group[2], device_info(device)->id, arrays->kernel.name,
                  kernel->max_group_size);
    ks_launch(run, &arrays->kernel, arrays->grid, arrays->arguments, arrays->argument_count);
}

static void observe(KsRun *run) {
    if (!arrays_of(run)->signature)
        ks_finish(run);
}

static void draw(KsRun *run) {
    const ArraySim *arrays = arrays_of(run);
    const HostArray *array = arrays->arrays;
    if (arrays->sim.buffers_count == 0 || shape_count(array->shape) == 0)
        return;
    const size_t components = array->in_colour ? array->shape.size[array->shape.rank - 1] : 1;
    HeatMap map = heat_map_of(arrays->buffers, array->type, array->shape, (uint32_t)components);
    if (array->in_colour) {
        heat_map_set_range(&map, 0, type_is_float(array->type) ? 1 : UINT8_MAX, false);
    } else {
        const BufferStatistics statistics = heat_map_statistics(run, &map);
        heat_map_set_range(&map, statistics.minimum, statistics.maximum, false);
    }
    buffer_view_draw(run, &map,
                     (BufferView){array->name, array->type, array->shape, array->in_colour});
}

ArraySim *array_sim_new(const char *name) {
    static const KsRung no_kernels = {"none", "There are no kernels."};
    static const KsPreset preset = {"default", "The arrays as they were given.", "", 1};
    ArraySim *arrays = g_new0(ArraySim, 1);
    arrays->names = g_string_chunk_new(256);
    name = g_string_chunk_insert(arrays->names, name);
    arrays->sim = (KsSim){.name = name,
                          .title = name,
                          .help = "Arrays from another program.",
                          .params_size = 1, // A scene needs a struct to copy.
                          .presets = &preset,
                          .presets_count = 1,
                          .buffers = arrays->buffer_list,
                          .rungs = &no_kernels,
                          .rungs_count = 1,
                          .tolerance = DEFAULT_SKETCH_TOLERANCE,
                          .step_name = "step",
                          .rate_unit = "steps/s",
                          .finishes = true,
                          .layout = layout,
                          .start = start,
                          .step = step,
                          .observe = observe,
                          .draw = draw};
    return arrays;
}

void array_sim_free(ArraySim *arrays) {
    g_string_chunk_free(arrays->names);
    g_free(arrays);
}

const KsSim *array_sim_declaration(const ArraySim *arrays) {
    return &arrays->sim;
}

bool array_sim_add(ArraySim *arrays, HostArray array, GError **error) {
    const size_t index = arrays->sim.buffers_count;
    if (index == MAX_ARGUMENTS)
        return refusal(error, "a launch may have %d arrays", MAX_ARGUMENTS);
    array.name = g_string_chunk_insert(arrays->names, array.name);
    arrays->arrays[index] = array;
    arrays->buffers[index] = (KsBuffer){array.name, "", array.type, KS_STATE, array.is_raw};
    arrays->buffer_list[arrays->sim.buffers_count++] = &arrays->buffers[index];
    return true;
}

bool array_sim_set_launch(ArraySim *arrays, const KernelFile *file, const char *kernel, KsGrid grid,
                          GError **error) {
    arrays->signature = kernel_file_find(file, kernel, error);
    if (!arrays->signature)
        return false;
    arrays->sim.rungs = kernel_file_rung(file);
    arrays->sim.program = arrays->sim.rungs->program;
    arrays->kernel = (KsKernel){arrays->sim.program, arrays->signature->name};
    arrays->grid = grid;
    return true;
}

static bool pass(ArraySim *arrays, bool is_buffer, const void *value, size_t size, GError **error) {
    const size_t index = arrays->argument_count;
    const GArray *parameters = arrays->signature->parameters;
    if (index == MIN(parameters->len, MAX_ARGUMENTS))
        return refusal(error, "kernel %s can be given %zu arguments at most", arrays->kernel.name,
                       index);
    if (size > MAX_ARGUMENT_SIZE)
        return refusal(error, "a kernel's argument may have at most %d bytes", MAX_ARGUMENT_SIZE);
    const KernelParameter *parameter = &g_array_index(parameters, KernelParameter, index);
    const KsType type = is_buffer ? KS_BUFFER : parameter->is_local ? KS_U32 : parameter->type;
    arrays->arguments[arrays->argument_count++] =
        (KsArgument){type, size, memcpy(&arrays->values[index], value, size)};
    return true;
}

bool array_sim_pass_buffer(ArraySim *arrays, size_t index, GError **error) {
    if (index >= arrays->sim.buffers_count)
        return refusal(error, "there is no array number %zu", index);
    return pass(arrays, true, &arrays->buffer_list[index], sizeof(const KsBuffer *), error);
}

bool array_sim_pass_value(ArraySim *arrays, const void *value, size_t size, GError **error) {
    return pass(arrays, false, value, size, error);
}
