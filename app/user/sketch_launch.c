#include "user/sketch_launch.h"

#include <math.h>
#include <string.h>

#include "base/types.h"

enum { DEFAULT_GROUP = 256, DEFAULT_WIDTH = 32, MAX_RANDOM_KEYS = 1000 };

static uint32_t size_in(KsRun *run, Scope scope, Expression expression, unsigned line) {
    const double size = expression ? scope_evaluate(scope, expression) : 1;
    if (size >= 1 && size <= INT32_MAX && size == floor(size))
        return (uint32_t)size;
    ks_refuse(run, "%s:%u: '%s' comes to %s, and a size must be a whole number from 1 to %d",
              sketch_of(run)->shown, line, expression, format_exact(size).text, INT32_MAX);
    return 1;
}

// Returns a buffer's shape in cells, that is, without the dimension of its vectors' lanes.
static KsShape cells_of(KsRun *run, const SketchBuffer *buffer) {
    KsShape shape = {MAX(buffer->rank, 1)};
    for (size_t axis = 0; axis < shape.rank; axis++)
        shape.size[axis] = size_in(run, sketch_scope(run), buffer->sizes[axis], buffer->line);
    return shape;
}

KsShape sketch_shape(KsRun *run, const SketchBuffer *buffer) {
    KsShape shape = cells_of(run, buffer);
    if (buffer->lanes > 1)
        shape.size[shape.rank++] = buffer->lanes;
    return shape;
}

static uint32_t largest_divisor(uint32_t number, uint32_t max_divisor) {
    while (number % max_divisor != 0)
        max_divisor--;
    return max_divisor;
}

// Returns a launch's largest buffer, or the first of several. NULL if none has more than one cell.
static const SketchBuffer *largest_buffer(KsRun *run, const Action *action) {
    const SketchBuffer *largest = NULL;
    size_t max_cells = 1;
    for (unsigned i = 0; i < action->signature->parameters->len; i++) {
        const SketchBuffer *buffer = action->bindings[i].buffer;
        const size_t cells = buffer ? shape_count(cells_of(run, buffer)) : 0;
        largest = cells > max_cells ? buffer : largest;
        max_cells = MAX(max_cells, cells);
    }
    return largest;
}

// Returns a grid with a work item for each cell. The last dimension runs along x.
static KsGrid grid_over(KsShape shape) {
    KsGrid grid = {{1, 1, 1}};
    for (size_t i = 0; i < shape.rank; i++)
        grid.size[MIN(i, 2)] *= (uint32_t)shape.size[shape.rank - 1 - i];
    return grid;
}

// By default there is a work item for each cell of the kernel's largest buffer, in groups that
// divide the grid exactly. So an ordinary kernel need not check its bounds.
KsGrid sketch_grid(KsRun *run, const Action *action, Scope scope) {
    for (int axis = 0; action->depth > 0 && axis < 3 && action->over[axis]; axis++)
        if (scope_evaluate(scope, action->over[axis]) == 0)
            return (KsGrid){0};
    const SketchBuffer *largest = action->over[0] ? NULL : largest_buffer(run, action);
    KsGrid grid = grid_over(largest ? cells_of(run, largest) : (KsShape){0});
    for (int axis = 0; action->over[0] && axis < 3; axis++)
        grid.size[axis] = size_in(run, scope, action->over[axis], action->line);
    uint32_t items_left = DEFAULT_GROUP;
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t max_size =
            axis == 0 && grid.size[1] == 1 ? items_left : MIN(items_left, DEFAULT_WIDTH);
        grid.group[axis] = action->group[0] ? size_in(run, scope, action->group[axis], action->line)
                                            : largest_divisor(grid.size[axis], MAX(max_size, 1));
        items_left /= grid.group[axis];
    }
    grid.timer = action->is_check ? CHECK_TIMER : 0;
    grid.shared_bytes = action->shared ? size_in(run, scope, action->shared, action->line) : 0;
    return grid;
}

// Whether the kernel indexes by the launch's own width. Such a kernel covers all of a 1D buffer, as
// one long row.
static bool uses_launch_width(const Sketch *sketch, const Action *action) {
    const bool is_built_in =
        !sketch_param(sketch, "width") && !g_hash_table_contains(sketch->macros, "width");
    for (unsigned i = 0; is_built_in && i < action->signature->parameters->len; i++)
        if (g_strcmp0(action->bindings[i].expressions[0], "width") == 0)
            return true;
    return action->axes.asks_size;
}

// Refuses a kernel that indexes along other axes than its buffer has, as it would reach only a part
// of the buffer.
void sketch_check_axes(KsRun *run, const Action *action) {
    const SketchBuffer *buffer = largest_buffer(run, action);
    const AxesUsed used = action->axes;
    const KsShape shape = buffer ? cells_of(run, buffer) : (KsShape){0};
    const KsGrid grid = grid_over(shape);
    for (unsigned axis = 0; buffer && used.possible != 0 && axis < 3; axis++) {
        const bool is_ignored = grid.size[axis] > 1 && !(used.possible >> axis & 1);
        const bool is_missing = axis >= shape.rank && used.definite >> axis & 1 &&
                                !uses_launch_width(sketch_of(run), action);
        if (is_ignored || is_missing)
            ks_refuse(run,
                      "%s:%u: kernel %s %s for its index in dimension %u, but its largest buffer, "
                      "'%s%s', %s; say how many items it needs, by ending this line with 'over %s'",
                      sketch_of(run)->shown, action->line, action->kernel.name,
                      is_ignored ? "never asks" : "asks", axis, buffer->declared.name,
                      buffer->written,
                      is_ignored ? "would give it items there" : "has no such dimension",
                      used.possible >= 4   ? "X, Y, Z"
                      : used.possible >= 2 ? "X, Y"
                                           : "COUNT");
    }
}

// Refuses a grid that the queue would have to alter, by shrinking the group or splitting the
// launch, as the kernel could notice that.
static void check_grid(KsRun *run, const Action *action, KsGrid grid) {
    const Kernel *kernel =
        run->error ? NULL : device_kernel(run->buffer_set->device, &action->kernel, &run->error);
    const double items = (double)grid.group[0] * grid.group[1] * grid.group[2];
    if (kernel && action->group[0] && items > kernel->max_group_size)
        ks_refuse(run, "%s:%u: a group has %.0f items, and %s allows this kernel %u",
                  sketch_of(run)->shown, action->line, items,
                  device_info(run->buffer_set->device)->id, kernel->max_group_size);
    if (MAX(ks_divide_up(grid.size[1], grid.group[1]), ks_divide_up(grid.size[2], grid.group[2])) >
        MAX_GROUPS)
        ks_refuse(run, "%s:%u: a launch may have %d groups along y and z", sketch_of(run)->shown,
                  action->line, MAX_GROUPS);
}

typedef union {
    const KsBuffer *buffer;
    KsRandom key;
    uint32_t local_bytes;
    char bytes[MAX_ARGUMENT_SIZE];
    double number; // For its alignment.
} ArgumentValue;

static KsArgument argument_for(KsRun *run, const Binding *binding, Scope scope,
                               ArgumentValue *value) {
    const size_t size = type_size(binding->type);
    const uint32_t *group = scope.grid->group;
    switch (binding->kind) {
    case BIND_BUFFER:
        value->buffer = &binding->buffer->declared;
        return (KsArgument){KS_BUFFER, sizeof value->buffer, value};
    case BIND_RANDOM:
        if (run->random_stream % FIRST_STREAM_OUTSIDE_STEPS == MAX_RANDOM_KEYS)
            ks_refuse(
                run,
                "%s: a loop may take %d random keys in a step; take more steps of fewer passes",
                sketch_of(run)->shown, MAX_RANDOM_KEYS);
        value->key = ks_random_key(run);
        return (KsArgument){KS_STRUCT, sizeof value->key, value};
    case BIND_STRUCT:
        memset(value, 0, sizeof *value);
        for (uint32_t i = 0; i < binding->layout->count; i++)
            number_store(binding->layout->numbers[i].type,
                         scope_evaluate(scope, binding->expressions[i]),
                         value->bytes + binding->layout->numbers[i].offset);
        return (KsArgument){KS_STRUCT, binding->layout->size, value};
    case BIND_LOCAL:
        number_store(KS_U32,
                     (double)(binding->layout ? binding->layout->size : size * binding->lanes) *
                         (binding->expressions[0] ? scope_evaluate(scope, binding->expressions[0])
                                                  : (double)group[0] * group[1] * group[2]),
                     value);
        return (KsArgument){KS_U32, sizeof value->local_bytes, value};
    default:
        for (uint32_t lane = 0; lane < binding->lanes; lane++)
            number_store(
                binding->type,
                binding->expressions[lane] ? scope_evaluate(scope, binding->expressions[lane]) : 0,
                (char *)value + lane * size);
        return (KsArgument){binding->parameter->type, size * binding->lanes, value};
    }
}

void sketch_launch(KsRun *run, const Action *action, Scope scope, const KsStroke *stroke) {
    const KsGrid grid = sketch_grid(run, action, scope);
    if (grid.size[0] == 0)
        return;
    scope.grid = &grid;
    scope.stroke = stroke;
    ArgumentValue values[MAX_ARGUMENTS];
    KsArgument arguments[MAX_ARGUMENTS];
    const size_t count = action->signature->parameters->len;
    for (size_t i = 0; i < count; i++)
        arguments[i] = argument_for(run, &action->bindings[i], scope, &values[i]);
    check_grid(run, action, grid);
    ks_launch(run, &action->kernel, grid, arguments, count);
}
