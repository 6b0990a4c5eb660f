#include "cli/serve_arrays.h"

#include "cli/json.h"
#include "cli/serve_channel.h"
#include "core/job.h"

// Returns a whole number that is not negative. Anything else gives 0.
static size_t size_of(const json_t *number) {
    return (size_t)MAX(json_integer_value(number), 0);
}

static bool add_array(ArraySim *arrays, const json_t *described, GBytes *shared, GError **error) {
    const json_t *shape = json_object_get(described, "shape");
    const size_t offset = size_of(json_object_get(described, "offset"));
    HostArray array = {request_text(described, "name"),
                       KS_I8,
                       {json_array_size(shape)},
                       json_is_true(json_object_get(described, "raw")),
                       json_is_true(json_object_get(described, "colour"))};
    while (array.type < KS_STRUCT &&
           !g_str_equal(type_numpy_name(array.type), request_text(described, "type")))
        array.type++;
    if (array.type == KS_STRUCT || array.shape.rank == 0 || array.shape.rank > KS_MAX_RANK)
        return refusal(error, "the array '%s' has a type or a rank that no buffer has", array.name);
    for (size_t axis = 0; axis < array.shape.rank; axis++)
        array.shape.size[axis] = size_of(json_array_get(shape, axis));
    if ((double)offset + shape_bytes(array.type, array.shape) > (double)g_bytes_get_size(shared))
        return refusal(error, "the array '%s' is not all in the shared file", array.name);
    array.contents = (const char *)g_bytes_get_data(shared, NULL) + offset;
    return array_sim_add(arrays, array, error);
}

static bool read_grid(const json_t *request, KsGrid *grid, GError **error) {
    for (size_t axis = 0; axis < 3; axis++) {
        const size_t groups = size_of(json_array_get(json_object_get(request, "grid"), axis));
        const size_t threads = size_of(json_array_get(json_object_get(request, "block"), axis));
        const double all = (double)groups * (double)threads;
        if (all < 1 || all > INT32_MAX)
            return refusal(error, "a launch may have from 1 to %s threads along %c",
                           count_text(INT32_MAX).text, "xyz"[axis]);
        if (axis > 0 && groups > MAX_GROUPS)
            return refusal(error, "a grid may have %s blocks along y and z",
                           count_text(MAX_GROUPS).text);
        grid->size[axis] = (uint32_t)all;
        grid->group[axis] = (uint32_t)threads;
    }
    grid->shared_bytes = (uint32_t)MIN(size_of(json_object_get(request, "shared")), UINT32_MAX);
    return true;
}

static bool pass_argument(ArraySim *arrays, const json_t *argument, GError **error) {
    if (!json_is_string(argument))
        return array_sim_pass_buffer(arrays, size_of(argument), error);
    size_t size = 0;
    g_autofree guchar *value = g_base64_decode(json_string_value(argument), &size);
    return array_sim_pass_value(arrays, value, size, error);
}

ArraySim *request_array_sim(const json_t *request, GBytes *shared, const KernelFile *file,
                            GError **error) {
    const char *kernel = request_text(request, "kernel");
    g_autoptr(ArraySim) arrays = array_sim_new(file ? kernel : request_text(request, "title"));
    const json_t *list = json_object_get(request, "arrays");
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(list); i++)
        ok = add_array(arrays, json_array_get(list, i), shared, error);
    KsGrid grid = {0};
    ok = ok && (!file || (read_grid(request, &grid, error) &&
                          array_sim_set_launch(arrays, file, kernel, grid, error)));
    list = json_object_get(request, "arguments");
    for (size_t i = 0; ok && file && i < json_array_size(list); i++)
        ok = pass_argument(arrays, json_array_get(list, i), error);
    return ok ? g_steal_pointer(&arrays) : NULL;
}

json_t *json_layout(const StructLayout *layout) {
    json_t *numbers = json_array();
    for (const StructNumber *number = layout->numbers; number < layout->numbers + layout->count;
         number++)
        json_array_append_new(numbers, json_pack("[o s i]", json_text(number->name.text),
                                                 type_numpy_name(number->type), number->offset));
    return json_pack("{si so}", "size", layout->size, "numbers", numbers);
}
