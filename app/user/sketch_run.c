#include "user/sketch_run.h"

#include "core/buffer_view.h"
#include "core/heat_map.h"
#include "user/sketch_launch.h"
#include "user/sketch_loops.h"
#include "user/sketch_model.h"

enum { MAX_PLOTS = 2 };

static void layout(KsRun *run) {
    const Sketch *sketch = sketch_of(run);
    for (size_t i = 0; i < sketch->sim.buffers_count; i++)
        ks_shape(run, sketch->buffer_list[i], sketch_shape(run, &sketch->buffers[i]));
    for (const Action *action = sketch->actions; action < sketch->actions + sketch->action_count;
         action++) {
        if (action->kind == ACTION_LAUNCH && !action->over[0])
            sketch_check_axes(run, action);
        const SketchBuffer *const *pair = action->buffers;
        if (action->kind == ACTION_SWAP &&
            (pair[0]->declared.type != pair[1]->declared.type ||
             !shapes_equal(sketch_shape(run, pair[0]), sketch_shape(run, pair[1]))))
            ks_refuse(run,
                      "%s:%u: '%s' and '%s' cannot be swapped, as they differ in type or shape",
                      sketch->shown, action->line, pair[0]->declared.name, pair[1]->declared.name);
    }
}

// A range of whole numbers has a spacing of 1 by default. With a spacing, both ends are drawn too.
static void fill_randomly(KsRun *run, const SketchBuffer *buffer) {
    const ExpressionValue low = scope_value(sketch_scope(run), buffer->random[0]);
    const ExpressionValue high = scope_value(sketch_scope(run), buffer->random[1]);
    const double spacing = buffer->random[2]
                               ? fabs(scope_evaluate(sketch_scope(run), buffer->random[2]))
                               : low.is_whole && high.is_whole;
    const uint64_t seed = run->scene->seed;
    const guint32 key[] = {(guint32)seed, (guint32)(seed >> 32), g_str_hash(buffer->declared.name)};
    g_autoptr(GRand) generator = g_rand_new_with_seed_array(key, G_N_ELEMENTS(key));
    const KsType type = buffer->declared.type;
    const size_t count = shape_count(sketch_shape(run, buffer));
    char *numbers = ks_write(run, &buffer->declared);
    for (size_t i = 0; numbers && i < count; i++) {
        const double above = g_rand_double(generator) * (high.value - low.value + spacing);
        number_store(type,
                     low.value + (spacing > 0 ? fmin(spacing * floor(above / spacing),
                                                     high.value - low.value)
                                              : above),
                     numbers + i * type_size(type));
    }
}

static void start(KsRun *run) {
    const Sketch *sketch = sketch_of(run);
    for (size_t i = 0; i < sketch->sim.buffers_count; i++)
        if (sketch->buffers[i].random[0])
            fill_randomly(run, &sketch->buffers[i]);
    sketch_queue_actions(run, AT_START, NULL);
}

static void step(KsRun *run) {
    sketch_queue_actions(run, AT_STEP, NULL);
    if (sketch_of(run)->step_uses_seed) // Taking a key tells the host that steps are random.
        ks_random_key(run);
}

static void drag(KsRun *run, const KsStroke *stroke) {
    sketch_queue_actions(run, AT_DRAG, stroke);
}

static double work(KsRun *run) {
    const Sketch *sketch = sketch_of(run);
    return sketch->work ? scope_evaluate(sketch_scope(run), sketch->work)
                        : 1e-6 * sketch_count_items(run);
}

// Whether the host must read a buffer to know what to launch next, or whether to go on at all.
static bool steps_need_host(const Sketch *sketch) {
    for (size_t i = 0; i < sketch->action_count; i++)
        if (sketch->actions[i].trigger == AT_STEP && sketch->actions[i].reads_buffers)
            return true;
    return sketch->finish != NULL;
}

// Only a step fills the results, so a condition on those is not tested after a measurement.
static void observe(KsRun *run) {
    const Sketch *sketch = sketch_of(run);
    Scope scope = sketch_scope(run);
    scope.may_read_buffers = true;
    scope.run = run;
    if (sketch->finish &&
        (run->step_seconds > 0 || (run->step > 0 && !sketch->finish_reads_results)) &&
        scope_evaluate(scope, sketch->finish) != 0)
        ks_finish(run);
    const bool checks =
        (sketch->assertion || sketch->check_switch) && sketch_checks(sketch, run->scene);
    if (checks && sketch->assertion && run->step_seconds > 0 &&
        scope_evaluate(scope, sketch->assertion) == 0)
        ks_halt(run, "%s:%u: '%s' is false, so the kernel '%s' has given a wrong result.",
                sketch->shown, sketch->assertion_line, sketch->assertion, run->rung->name);
    ks_run_ahead(run, checks || steps_need_host(sketch) ? 0 : KS_ANY_STEPS);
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
    run->report->recorded_times = sketch_of(run)->recorded_times;
    const size_t max_plots = sketch_of(run)->check_switch ? 0 : MAX_PLOTS; // Those stay at 0.
    for (size_t i = 0; i < MIN(sim->observables_count, max_plots); i++) {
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
    const KsType type = view->number.type;
    KsShape shape = sketch_shape(run, view->buffer);
    const uint32_t numbers =
        (uint32_t)(view->buffer->lanes * type_size(declared->type) / type_size(type));
    if (view->buffer->lanes > 1)
        shape.rank--;
    if (numbers > 1)
        shape.size[shape.rank++] = numbers;
    HeatMap map = heat_map_of(declared, type, shape, numbers);
    if (view->form == AS_HEAT_MAP || view->buffer->layout)
        map.cells.component = view->number.offset / (uint32_t)type_size(type);
    if (view->low) {
        heat_map_set_range(&map, scope_evaluate(sketch_scope(run), view->low),
                           scope_evaluate(sketch_scope(run), view->high), view->is_log);
    } else if (view->form == AS_HEAT_MAP) {
        const BufferStatistics statistics = heat_map_statistics(run, &map);
        heat_map_set_range(&map, view->is_log ? statistics.min_positive : statistics.minimum,
                           view->is_log ? fmaxf(statistics.maximum, -statistics.minimum)
                                        : statistics.maximum,
                           view->is_log);
    } else {
        heat_map_set_range(&map, 0, type_is_float(type) ? 1 : UINT8_MAX, false);
    }
    if (view->form == AS_DOTS) {
        ks_world(run, 1, 1);
        heat_map_place_dots(run, &map);
        return;
    }
    buffer_view_draw(run, &map,
                     (BufferView){view->name, type, shape, .in_colour = view->form == AS_COLOURS});
}

bool sim_is_sketch(const KsSim *sim) {
    return sim->step == step;
}

void sketch_set_callbacks(KsSim *sim) {
    sim->layout = layout;
    sim->start = start;
    sim->step = step;
    sim->accumulate = copy_results;
    sim->observe = observe;
    sim->draw = draw;
    sim->plot = plot;
    sim->drag = drag;
    sim->work = work;
}
