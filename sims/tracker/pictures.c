// Draws the tracker's picture: the particles and the estimate over the video, and two histograms
// under it.
#include <math.h>

#include "tracker/tracker.h"

static const KsKernel cloud_kernel = {&tracker_views_program, "draw_cloud"};

#define TRACKING_COLOUR KS_RGBA(255, 199, 97, 255)
#define LOST_COLOUR KS_RGBA(255, 96, 96, 255)

static const KsRect chart_rects[] = {{80, 728, 530, 228}, {700, 728, 530, 228}};

// Draws both histograms, and returns the bin under the pointer.
static uint32_t draw_charts(KsRun *run, VideoViewport viewport) {
    static const char *const captions[] = {"the first box", "the estimate now"};
    const Histograms *histograms = ks_host(run, &tracker_histograms);
    const BinCounts counts[] = {{tracker_binning(), histograms->target},
                                {tracker_binning(), histograms->estimate}};
    const double max_fraction = fmin(1, fmax(1.5 * max_bin_fraction(counts[0]), 0.01));
    const Chart charts[] = {{chart_rects[0], 0, BINS, max_fraction},
                            {chart_rects[1], 0, BINS, max_fraction}};
    uint32_t highlighted = NO_BIN;
    for (int i = 0; i < 2 && highlighted == NO_BIN; i++) {
        highlighted = chart_bin_at(charts[i], tracker_binning(), ks_pointer(run));
        if (highlighted != NO_BIN)
            draw_bin_label(run, viewport, counts[i], highlighted);
    }
    for (int i = 0; i < 2; i++) {
        chart_draw(run, charts[i], counts[i], highlighted);
        chart_caption(run, charts[i].rect, 0.5, captions[i]);
    }
    return highlighted;
}

static void draw_cloud(KsRun *run, VideoViewport viewport) {
    const uint32_t count = tracker_particle_count(run);
    const struct {
        float x, y, scale_x, scale_y;
    } to_world = {(float)viewport.rect.x, (float)viewport.rect.y,
                  (float)(viewport.pixel_width / ONE_PIXEL),
                  (float)(viewport.pixel_height / ONE_PIXEL)};
    const float dot_size = (float)fmin(8, 16 / pow(count, 0.22));
    const KsGrid grid = {{count}, {128}};
    KS_LAUNCH(run, &cloud_kernel, grid, &ks_canvas, ks_marks(run, 2 * count), &tracker_particles,
              &tracker_weights, count, to_world, dot_size);
}

static KsPoint centre_of(VideoViewport viewport, Pose pose) {
    return viewport_to_world(viewport, (double)pose.x / ONE_PIXEL, (double)pose.y / ONE_PIXEL);
}

// Draws the recent estimates as a line that gets thinner with age.
static void draw_trail(KsRun *run, VideoViewport viewport, KsColour colour) {
    const Track *track = ks_host(run, &tracker_track);
    for (uint32_t age = 1; age < ks_least(track->trail_steps, TRAIL_LENGTH); age++) {
        ks_line(run, centre_of(viewport, trail_at(track, age)),
                centre_of(viewport, trail_at(track, age - 1)),
                4.0 * (TRAIL_LENGTH - age) / TRAIL_LENGTH, colour);
    }
}

void tracker_draw(KsRun *run) {
    const double *values = ks_observables(run);
    const VideoViewport viewport = viewport_at_top(run, WIDESCREEN_HEIGHT);
    ks_world(run, WORLD_WIDTH, WORLD_HEIGHT);
    const KsBox dragged = ks_stroke(run) ? dragged_box(run, viewport, ks_stroke(run)) : (KsBox){0};
    const KsBox estimate = ks_box_between(
        (KsPoint){values[X] - values[WIDTH] / 2, values[Y] - values[HEIGHT] / 2},
        (KsPoint){values[X] + values[WIDTH] / 2, values[Y] + values[HEIGHT] / 2}, whole_frame(run));
    const KsBox focus = dragged.width > 0 ? dragged : estimate;
    const Look style = {focus, .dim_gain = 180, .highlighted = draw_charts(run, viewport),
                        .repainted = ((const Tracker *)ks_params(run))->view == VIEW_REPAINT};
    viewport_draw_frame(run, viewport, &tracker_views_program, tracker_binning(), style);
    if (dragged.width > 0) {
        viewport_outline_box(run, viewport, dragged, BOX_COLOUR);
        return;
    }
    const bool is_lost = values[LOST] > 0;
    draw_cloud(run, viewport);
    draw_trail(run, viewport, is_lost ? LOST_COLOUR : TRACKING_COLOUR);
    viewport_outline_box(run, viewport, estimate, is_lost ? LOST_COLOUR : TRACKING_COLOUR);
    if (is_lost)
        ks_text(run, (KsPoint){WORLD_WIDTH / 2.0, viewport.rect.y + 45}, 0.5, KS_ALERT,
                "Target lost. Drag a box round it.");
}

void tracker_plot(KsRun *run) {
    ks_plot(run, (KsAxis){"step"}, (KsAxis){"presence", 0, 1});
    ks_history(run, KS_STEP_NUMBER, PRESENCE, NULL);
    ks_level(run, ((const Tracker *)ks_params(run))->lost_below, "lost");
}

// Restarts the tracker on the dragged box. A camera cannot seek to a first frame, so it starts from
// its current one.
void tracker_drag(KsRun *run, const KsStroke *stroke) {
    const KsVideo video = ks_video(run);
    const KsBox box = dragged_box(run, viewport_at_top(run, WIDESCREEN_HEIGHT), stroke);
    if (stroke->ends && box.width > 0)
        ks_set(run, "box=%d,%d,%d,%d first_frame=%d", box.x, box.y, box.width, box.height,
               video.is_live ? 0 : (int)video.frame);
}
