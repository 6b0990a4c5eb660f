// The tracker's picture: the cloud and the estimate over the video, and two histograms under it.
#include <math.h>

#include "tracker/tracker.h"

static const KsKernel cloud_kernel = {&tracker_views_program, "draw_cloud"};

#define HELD_COLOUR KS_RGBA(255, 199, 97, 255)
#define LOST_COLOUR KS_RGBA(255, 96, 96, 255)

static const KsRect chart_places[] = {{80, 728, 530, 228}, {700, 728, 530, 228}};

// Returns the bin under the pointer.
static uint32_t draw_charts(KsRun *run, Stage stage) {
    static const char *const captions[] = {"the first box", "the estimate now"};
    const Histograms *histograms = ks_host(run, &tracker_histograms);
    const Counted counted[] = {{tracker_binning(), histograms->target},
                               {tracker_binning(), histograms->found}};
    const double top = fmin(1, fmax(1.5 * largest_share(counted[0]), 0.01));
    const Chart charts[] = {{chart_places[0], 0, BINS, top}, {chart_places[1], 0, BINS, top}};
    uint32_t lit = NO_BIN;
    for (int i = 0; i < 2 && lit == NO_BIN; i++) {
        lit = chart_bin_at(charts[i], tracker_binning(), ks_pointer(run));
        if (lit != NO_BIN)
            bin_tag(run, stage, counted[i], lit);
    }
    for (int i = 0; i < 2; i++) {
        chart_draw(run, charts[i], counted[i], lit);
        chart_caption(run, charts[i].place, 0.5, captions[i]);
    }
    return lit;
}

static void draw_cloud(KsRun *run, Stage stage) {
    const uint32_t count = tracker_cloud_size(run);
    const struct {
        float x, y, across, down;
    } to_world = {(float)stage.place.x, (float)stage.place.y, (float)(stage.across / ONE_PIXEL),
                  (float)(stage.down / ONE_PIXEL)};
    const float dot_size = (float)fmin(8, 16 / pow(count, 0.22));
    const KsGrid grid = {{count}, {128}};
    KS_LAUNCH(run, &cloud_kernel, grid, &ks_canvas, ks_marks(run, 2 * count), &tracker_particles,
              &tracker_weights, count, to_world, dot_size);
}

static KsPoint centre_of(Stage stage, Pose pose) {
    return stage_point(stage, (double)pose.x / ONE_PIXEL, (double)pose.y / ONE_PIXEL);
}

// It thins out with age.
static void draw_trail(KsRun *run, Stage stage, KsColour colour) {
    const Track *track = ks_host(run, &tracker_track);
    for (uint32_t age = 1; age < ks_least(track->trail_steps, TRAIL_LENGTH); age++) {
        const uint32_t step = track->trail_steps - age;
        ks_line(run, centre_of(stage, track->trail[(step - 1) % TRAIL_LENGTH]),
                centre_of(stage, track->trail[step % TRAIL_LENGTH]),
                4.0 * (TRAIL_LENGTH - age) / TRAIL_LENGTH, colour);
    }
}

void tracker_draw(KsRun *run) {
    const double *values = ks_observables(run);
    const Stage stage = stage_above(run, WIDESCREEN_HEIGHT);
    ks_world(run, WORLD_WIDTH, WORLD_HEIGHT);
    const KsBox dragged = ks_stroke(run) ? dragged_box(run, stage, ks_stroke(run)) : (KsBox){0};
    const KsBox found = ks_box_between(
        (KsPoint){values[X] - values[WIDTH] / 2, values[Y] - values[HEIGHT] / 2},
        (KsPoint){values[X] + values[WIDTH] / 2, values[Y] + values[HEIGHT] / 2}, whole_frame(run));
    const KsBox focus = dragged.width > 0 ? dragged : found;
    const Look look = {focus, .dimmed = 180, .lit = draw_charts(run, stage),
                       .repainted = ((const Tracker *)ks_params(run))->view == VIEW_REPAINT};
    stage_draw(run, stage, &tracker_views_program, tracker_binning(), look);
    if (dragged.width > 0) {
        stage_outline(run, stage, dragged, BOX_COLOUR);
        return;
    }
    const bool is_lost = values[LOST] > 0;
    draw_cloud(run, stage);
    draw_trail(run, stage, is_lost ? LOST_COLOUR : HELD_COLOUR);
    stage_outline(run, stage, found, is_lost ? LOST_COLOUR : HELD_COLOUR);
    if (is_lost)
        ks_text(run, (KsPoint){WORLD_WIDTH / 2.0, stage.place.y + 45}, 0.5, KS_ALERT,
                "Target lost. Drag a box round it.");
}

void tracker_plot(KsRun *run) {
    ks_plot(run, (KsAxis){"step"}, (KsAxis){"presence", 0, 1});
    ks_history(run, KS_STEP_NUMBER, PRESENCE, NULL);
    ks_level(run, ((const Tracker *)ks_params(run))->lost_below, "lost");
}

// A camera cannot go back to a first frame, so it starts from the one that it has.
void tracker_drag(KsRun *run, const KsStroke *stroke) {
    const KsVideo video = ks_video(run);
    const KsBox box = dragged_box(run, stage_above(run, WIDESCREEN_HEIGHT), stroke);
    if (stroke->ends && box.width > 0)
        ks_set(run, "box=%d,%d,%d,%d first_frame=%d", box.x, box.y, box.width, box.height,
               video.is_live ? 0 : (int)video.frame);
}
