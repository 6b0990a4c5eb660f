#include "user/sketch_run.h"

#include "core/heat_map.h"
#include "user/sketch_model.h"

enum { DEFAULT_GROUP = 256, DEFAULT_WIDTH = 32, MAX_GROUPS = 65535, MAX_PLOTS = 2 };

static const Sketch *sketch_of(const KsRun *run) {
    return (const Sketch *)run->scene->sim;
}

static Scope scope_of(const KsRun *run) {
    return (Scope){sketch_of(run), run->scene, run->step};
}

static double evaluate(Scope scope, Expression expression) {
    LineParser parser = {expression, scope_lookup, &scope};
    const double value = parser_evaluate(&parser).value;
    g_clear_error(&parser.error); // Any error was reported when the sketch was read.
    return value;
}

static uint32_t size_from(KsRun *run, Expression expression, unsigned line) {
    const double size = expression ? evaluate(scope_of(run), expression) : 1;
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
        shape.size[axis] = size_from(run, buffer->sizes[axis], buffer->line);
    return shape;
}

static KsShape shape_of(KsRun *run, const SketchBuffer *buffer) {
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
static KsGrid grid_of(KsRun *run, const Action *action) {
    const SketchBuffer *largest = action->over[0] ? NULL : largest_buffer(run, action);
    KsGrid grid = grid_over(largest ? cells_of(run, largest) : (KsShape){0});
    for (int axis = 0; action->over[0] && axis < 3; axis++)
        grid.size[axis] = size_from(run, action->over[axis], action->line);
    uint32_t items_left = DEFAULT_GROUP;
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t max_size =
            axis == 0 && grid.size[1] == 1 ? items_left : MIN(items_left, DEFAULT_WIDTH);
        grid.group[axis] = action->group[0] ? size_from(run, action->group[axis], action->line)
                                            : largest_divisor(grid.size[axis], MAX(max_size, 1));
        items_left /= grid.group[axis];
    }
    grid.shared_bytes = action->shared ? size_from(run, action->shared, action->line) : 0;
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
static void check_axes(KsRun *run, const Action *action) {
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

static void layout(KsRun *run) {
    const Sketch *sketch = sketch_of(run);
    for (size_t i = 0; i < sketch->sim.buffers_count; i++)
        ks_shape(run, sketch->buffer_list[i], shape_of(run, &sketch->buffers[i]));
    for (const Action *action = sketch->actions; action < sketch->actions + sketch->action_count;
         action++) {
        if (action->kind == OPERATION_LAUNCH && !action->over[0])
            check_axes(run, action);
        const SketchBuffer *const *pair = action->buffers;
        if (action->kind == OPERATION_SWAP &&
            (pair[0]->declared.type != pair[1]->declared.type ||
             !shapes_equal(shape_of(run, pair[0]), shape_of(run, pair[1]))))
            ks_refuse(run,
                      "%s:%u: '%s' and '%s' cannot be swapped, as they differ in type or shape",
                      sketch->shown, action->line, pair[0]->declared.name, pair[1]->declared.name);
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
    double numbers[MAX_LANES];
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
        value->key = ks_random_key(run);
        return (KsArgument){KS_STRUCT, sizeof value->key, value};
    case BIND_LOCAL:
        number_store(KS_U32,
                     (double)(size * binding->lanes) *
                         (binding->expressions[0] ? evaluate(scope, binding->expressions[0])
                                                  : (double)group[0] * group[1] * group[2]),
                     value);
        return (KsArgument){KS_U32, sizeof value->local_bytes, value};
    default:
        for (uint32_t lane = 0; lane < binding->lanes; lane++)
            number_store(binding->type,
                         binding->expressions[lane] ? evaluate(scope, binding->expressions[lane])
                                                    : 0,
                         (char *)value + lane * size);
        return (KsArgument){binding->parameter->type, size * binding->lanes, value};
    }
}

static void launch(KsRun *run, const Action *action, const KsStroke *stroke) {
    const KsGrid grid = grid_of(run, action);
    Scope scope = scope_of(run);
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

static void run_actions(KsRun *run, Trigger trigger, const KsStroke *stroke) {
    const Sketch *sketch = sketch_of(run);
    for (const Action *action = sketch->actions; action < sketch->actions + sketch->action_count;
         action++) {
        if (action->trigger != trigger)
            continue;
        if (action->kind == OPERATION_LAUNCH)
            launch(run, action, stroke);
        else if (action->kind == OPERATION_SWAP)
            ks_swap(run, &action->buffers[0]->declared, &action->buffers[1]->declared);
        else
            ks_clear(run, &action->buffers[0]->declared);
    }
}

static void start(KsRun *run) {
    run_actions(run, AT_START, NULL);
}

static void step(KsRun *run) {
    run_actions(run, AT_STEP, NULL);
    if (sketch_of(run)->step_uses_seed) // Taking a key tells the host that steps are random.
        ks_random_key(run);
}

static void drag(KsRun *run, const KsStroke *stroke) {
    run_actions(run, AT_DRAG, stroke);
}

static double mega_items(KsRun *run) {
    const Sketch *sketch = sketch_of(run);
    double items = 0;
    for (const Action *action = sketch->actions; action < sketch->actions + sketch->action_count;
         action++) {
        const KsGrid grid =
            action->trigger == AT_STEP && action->signature ? grid_of(run, action) : (KsGrid){0};
        items += (double)grid.size[0] * grid.size[1] * grid.size[2];
    }
    g_clear_error(&run->error); // The step has reported it.
    return 1e-6 * items;
}

// Copies the results to the observables. Only a step fills a sketch's results, so this is the sim's
// `accumulate` and not its `observe`.
static void copy_results(KsRun *run) {
    const Sketch *sketch = sketch_of(run);
    for (size_t i = 0; i < sketch->sim.observables_count; i++) {
        const KsBuffer *result = sketch->observed[i];
        ks_observables(run)[i] =
            values_at((Values){result->type, KS_SHAPE(1), ks_host(run, result)}, 0);
    }
}

static void plot(KsRun *run) {
    const KsSim *sim = run->scene->sim;
    for (size_t i = 0; i < MIN(sim->observables_count, MAX_PLOTS); i++) {
        ks_plot(run, (KsAxis){"step"}, (KsAxis){sim->observables[i].name});
        ks_history(run, KS_STEP_NUMBER, (int)i, NULL);
    }
}

static void draw(KsRun *run) {
    const Sketch *sketch = sketch_of(run);
    const KsParam *choice = sketch_param(sketch, "view");
    const SketchView *view = &sketch->views[choice ? (size_t)scene_get(run->scene, choice) : 0];
    if (!view->buffer)
        return;
    const KsBuffer *declared = &view->buffer->declared;
    HeatMap map =
        heat_map_of(declared, declared->type, shape_of(run, view->buffer), view->buffer->lanes);
    map.cells.component = view->component;
    if (view->low) {
        heat_map_set_range(&map, evaluate(scope_of(run), view->low),
                           evaluate(scope_of(run), view->high), view->is_log);
    } else if (view->form == AS_HEAT_MAP) {
        const BufferStatistics statistics = heat_map_statistics(run, &map);
        heat_map_set_range(&map, view->is_log ? statistics.min_positive : statistics.minimum,
                           view->is_log ? fmaxf(statistics.maximum, -statistics.minimum)
                                        : statistics.maximum,
                           view->is_log);
    } else {
        heat_map_set_range(&map, 0, type_is_float(declared->type) ? 1 : UINT8_MAX, false);
    }
    if (view->form == AS_DOTS) {
        ks_world(run, 1, 1);
        heat_map_place_dots(run, &map);
        return;
    }
    ks_world(run, map.cells.columns, map.cells.rows);
    if (view->form == AS_COLOURS)
        heat_map_paint_colours(run, &map);
    else
        heat_map_paint(run, &map, (KsPoint){0, 0});
}

bool sim_is_sketch(const KsSim *sim) {
    return sim->step == step;
}

void sketch_set_callbacks(KsSim *sim) {
    sim->layout = layout;
    sim->start = start;
    sim->step = step;
    sim->accumulate = copy_results;
    sim->draw = draw;
    sim->plot = plot;
    sim->drag = drag;
    sim->work = mega_items;
}
