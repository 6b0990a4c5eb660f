// Draws the bodies as points, with their trails, the planets' names, the axes and the tree's cells.
#include <math.h>

#include "nbody/nbody.h"

enum { SAMPLE_FLOATS = 6 }; // A position and a velocity.
enum { MAX_TRAILS_ON_CPU = 64, LARGE_SYSTEM_BODIES = 1 << 15 };
enum { MAX_TRAILS = 256, MAX_TRAIL_SAMPLES = 1 << 16, MAX_TRAIL_LENGTH = 4096, AXIS_VERTICES = 9 };

static uint32_t labelled_bodies(const Nbody *nbody) {
    return nbody->shape == SHAPE_SOLAR_SYSTEM ? PLANETS_AND_SUN : 0;
}

static uint32_t followed(const Nbody *nbody) {
    return ks_least((uint32_t)nbody->follow, (uint32_t)nbody->bodies);
}

static Trails empty_trails(const Nbody *nbody) {
    // A moderate number of bodies is probably running on a CPU, which also has to draw the lines.
    const bool is_cpu_sized = nbody->bodies > MAX_TRAILS && nbody->bodies < LARGE_SYSTEM_BODIES;
    const uint32_t count =
        ks_least((uint32_t)nbody->bodies, is_cpu_sized ? MAX_TRAILS_ON_CPU : MAX_TRAILS);
    return (Trails){count, (uint32_t)nbody->bodies / count,
                    ks_least(MAX_TRAIL_SAMPLES / count, MAX_TRAIL_LENGTH)};
}

// A long trail takes a sample only every few steps. Returns that interval, or 0 if trails are off.
static double steps_per_sample(const Nbody *nbody) {
    return ceil((double)nbody->trails / empty_trails(nbody).length);
}

static bool is_current(const TrailLog *log, const Nbody *nbody) {
    return log->interval == steps_per_sample(nbody) && log->followed == followed(nbody) &&
           log->samples_taken >= 0 && isfinite(log->samples_taken);
}

static Trails trails_of(const Nbody *nbody, const TrailLog *log) {
    Trails trails = empty_trails(nbody);
    if (nbody->trails > 0 && is_current(log, nbody)) {
        trails.full_length = (uint32_t)ceil(nbody->trails / log->interval);
        trails.newest = (uint32_t)fmod(log->samples_taken, trails.length);
        trails.filled = (uint32_t)fmin(log->samples_taken, trails.full_length);
    }
    return trails;
}

void nbody_shape_picture_buffers(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    const Trails trails = empty_trails(nbody);
    ks_shape(run, &nbody_looks, KS_SHAPE((size_t)nbody->bodies, sizeof(Look) / sizeof(float)));
    ks_shape(run, &nbody_trails, KS_SHAPE(trails.count, trails.length, SAMPLE_FLOATS));
    ks_shape(run, &nbody_scales, KS_SHAPE(sizeof(Scales) / sizeof(double)));
    ks_shape(run, &nbody_trail_log, KS_SHAPE(sizeof(TrailLog) / sizeof(double)));
    ks_shape(run, &nbody_named, KS_SHAPE(2, labelled_bodies(nbody), 3));
    ks_shape(run, &nbody_followed_place, KS_SHAPE(1));
}

static Scenery scenery_of(KsRun *run, int view) {
    const Nbody *nbody = ks_params(run);
    const Scales *scales = ks_host(run, &nbody_scales);
    const double trails = empty_trails(nbody).count;
    Scenery scenery = {
        .inverse_speed = 1 / scales->speed,
        .inverse_mass = 1 / scales->mean_mass,
        .bodies = (uint32_t)nbody->bodies,
        .followed = followed(nbody),
        .velocities = view == VIEW_VELOCITIES,
        .colour = nbody->colour == COLOUR_DENSITY ? COLOUR_ORIGIN : (uint32_t)nbody->colour,
        .exposure = (float)nbody->brightness,
        .uniform_light = (float)(1.0 / fmax(nbody->bodies, 100)),
        .samples_per_time = (float)(1 / (nbody->dt * fmax(1, steps_per_sample(nbody)))),
        .trail_light = (float)(10 / pow(trails, 0.2)),
        .trail_size = (float)(1.2 + 3 / sqrt(trails))};
    nbody_centre(run, view == VIEW_VELOCITIES ? TOTAL_MOMENTUM : TOTAL_MOMENT, scenery.centre);
    return scenery;
}

// Returns the log as it is once `steps` steps are done. The host's own is from the step that it
// last observed, which is another one while steps are in flight. A sample is taken before each step
// whose number is a multiple of the interval.
static TrailLog log_after(KsRun *run, uint64_t steps) {
    const Nbody *nbody = ks_params(run);
    const double observed = ((const Ledger *)ks_host(run, &nbody_ledger))->last_step;
    TrailLog log = *(const TrailLog *)ks_host(run, &nbody_trail_log);
    if (!is_current(&log, nbody))
        log = (TrailLog){steps_per_sample(nbody), followed(nbody)};
    if (nbody->trails > 0)
        log.samples_taken += ceil((double)steps / log.interval) - ceil(observed / log.interval);
    return log;
}

bool nbody_samples_trails(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    return nbody->trails > 0 && ks_step(run) % (uint64_t)steps_per_sample(nbody) == 0;
}

void nbody_sample_trails(KsRun *run, const KsBuffer *totals, uint32_t parts) {
    const Nbody *nbody = ks_params(run);
    const TrailLog log = log_after(run, ks_step(run) + 1);
    const Trails trails = trails_of(nbody, &log);
    KS_LAUNCH(run, KERNEL(trails, sample_trails), nbody_grid_1d(trails.count * SAMPLE_FLOATS),
              &nbody_trails, trails, followed(nbody), totals, parts, &nbody_position,
              &nbody_velocity);
}

void nbody_count_trail_sample(KsRun *run) {
    *(TrailLog *)ks_host(run, &nbody_trail_log) = log_after(run, ks_step(run));
}

void nbody_report_planets(KsRun *run) {
    const uint32_t count = labelled_bodies(ks_params(run));
    if (count > 0)
        KS_LAUNCH(run, KERNEL(scenery, report_places), nbody_grid_1d(3 * count), &nbody_named,
                  &nbody_position, &nbody_velocity, count);
}

// Labels the planets from the outside in. Where labels overlap the earlier one shows, and the inner
// planets are the ones to leave out.
static void label_planets(KsRun *run, Scenery scenery) {
    const double(*named)[PLANETS_AND_SUN][3] = ks_host(run, &nbody_named);
    const double(*coordinates)[3] = named[scenery.velocities];
    const double *centre = scenery.followed ? coordinates[scenery.followed - 1] : scenery.centre;
    for (size_t body = PLANETS_AND_SUN; body-- > 1;) {
        const double *position = coordinates[body];
        ks_name(
            run,
            (double[]){position[0] - centre[0], position[1] - centre[1], position[2] - centre[2]},
            nbody_planet_name(body));
    }
}

static void draw_axes(KsRun *run, double half_length) {
    static const char *const names[] = {"vx", "vy", "vz"};
    KS_LAUNCH(run, KERNEL(scenery, draw_axes), ((KsGrid){{AXIS_VERTICES}, {AXIS_VERTICES}}),
              &ks_canvas, ks_lines(run, AXIS_VERTICES), (float)half_length);
    for (int axis = 0; axis < 3; axis++) {
        double end[3] = {0};
        end[axis] = half_length;
        ks_name(run, end, names[axis]);
    }
}

// The cosmic web is drawn in comoving coordinates, in which the universe keeps its size.
static double expansion_of(KsRun *run) {
    return ((const Nbody *)ks_params(run))->shape == SHAPE_COSMIC_WEB
               ? nbody_expansion(((const Ledger *)ks_host(run, &nbody_ledger))->time)
               : 1;
}

static void take_out_expansion(KsRun *run, uint32_t first, uint32_t count) {
    if (expansion_of(run) != 1 && ((const Nbody *)ks_params(run))->view != VIEW_VELOCITIES)
        KS_LAUNCH(run, KERNEL(tree_view, shrink_vertices), nbody_grid_1d(count), &ks_canvas, first,
                  count, (float)(1 / expansion_of(run)));
}

static double system_radius(KsRun *run) {
    return ((const Scales *)ks_host(run, &nbody_scales))->radius * expansion_of(run);
}

static void draw_bodies(KsRun *run, Scenery scenery) {
    const Nbody *nbody = ks_params(run);
    const uint32_t first = ks_points(run, scenery.bodies, "follow");
    const KsGrid grid = nbody_grid_1d(scenery.bodies);
    KS_LAUNCH(run, KERNEL(scenery, draw_bodies), grid, &ks_canvas, first, scenery, &nbody_mass,
              &nbody_position, &nbody_velocity, &nbody_looks);
    take_out_expansion(run, first, scenery.bodies);
    const Factor inverse_spacing = {cbrt(scenery.bodies / (4 * M_PI / 3)) / system_radius(run)};
    if (nbody->colour == COLOUR_DENSITY && nbody_uses_tree(nbody))
        KS_LAUNCH(run, KERNEL(tree_view, colour_by_density), grid, &ks_canvas, first, &nbody_sorted,
                  &nbody_order, scenery.bodies, inverse_spacing,
                  scenery.exposure * scenery.uniform_light);
}

static void draw_trails(KsRun *run, Scenery scenery) {
    const Trails trails = trails_of(ks_params(run), ks_host(run, &nbody_trail_log));
    const uint32_t vertices = trails.filled + 2;
    if (trails.filled == 0)
        return;
    const uint32_t first = ks_lines(run, vertices * trails.count);
    KS_LAUNCH(run, KERNEL(scenery, draw_trails), ((KsGrid){{vertices, trails.count}, {64}}),
              &ks_canvas, first, scenery, trails, &nbody_trails, &nbody_mass, &nbody_position,
              &nbody_velocity, &nbody_looks);
}

static void draw_cells(KsRun *run, Scenery scenery) {
    enum { VERTICES = MAX_OUTLINES * OUTLINE_VERTICES };
    const Tree tree = nbody_tree(ks_params(run));
    const uint32_t first = ks_lines(run, VERTICES);
    const CellView view = {{scenery.centre[0], scenery.centre[1], scenery.centre[2]},
                           scenery.followed,
                           first,
                           ks_points(run, MAX_DOTS, NULL),
                           (float)(4 * system_radius(run))};
    const uint32_t count = view.first_dot + MAX_DOTS - first;
    KS_LAUNCH(run, KERNEL(tree_view, clear_vertices), nbody_grid_1d(count), &ks_canvas, first,
              count);
    KS_LAUNCH(run, KERNEL(tree_view, find_followed), nbody_grid_1d(tree.bodies),
              &nbody_followed_place, &nbody_order, view, tree);
    KS_LAUNCH(run, KERNEL(tree_view, draw_cells), (KsGrid){{1}}, &ks_canvas, view, &nbody_cells,
              &nbody_root, &nbody_position, &nbody_followed_place, tree);
    take_out_expansion(run, first, count);
}

void nbody_draw(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    const Scales *scales = ks_host(run, &nbody_scales);
    const Scenery scenery = scenery_of(run, nbody->view);
    const double radius = scenery.velocities ? 1.5 * scales->speed : scales->radius;
    const bool would_hide_an_axis = scenery.velocities && scales->tilt < 90;
    ks_space(run, radius, scales->tilt, would_hide_an_axis ? 25 : 0);
    const bool shows_cells = nbody->view == VIEW_CELLS && nbody_uses_tree(nbody);
    Scenery dimmed = scenery;
    dimmed.exposure /= 5;
    draw_bodies(run, shows_cells ? dimmed : scenery);
    draw_trails(run, scenery);
    if (shows_cells)
        draw_cells(run, scenery);
    if (scenery.velocities)
        draw_axes(run, 0.8 * radius);
    if (labelled_bodies(nbody) > 0)
        label_planets(run, scenery);
}
