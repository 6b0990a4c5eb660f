// The tracker sim: a particle filter that follows a patch of colours through a video. This header
// declares what the sim's files share. Start reading at tracker.c.
#ifndef TRACKER_H
#define TRACKER_H

#include "kernelscope/sim.h"

#include "tracker/layout.h"
#include "tracker/model.h"
#include "video/bins.h"
#include "video/viewport.h"

enum { RESAMPLING_SYSTEMATIC, RESAMPLING_COPIES };
enum { VIEW_VIDEO, VIEW_REPAINT };

typedef struct {
    int particles;
    double adaptive_noise, noise_x, noise_y, noise_scale, least_scale;
    double lambda, discount;
    int resampling;
    double lost_below;
    KsBox box;
    int first_frame;
    int view;
} Tracker;

enum { X, Y, WIDTH, HEIGHT, MATCH, EFFECTIVE_PARTICLES, PRESENCE, LOST, FRAME, TIME, OBSERVABLES };
enum { PLAIN, SLIDING, GROUPS };
enum { GROUP_SIZE = 128, TRAIL_LENGTH = 48 };

// What the host keeps between steps.
typedef struct {
    uint32_t particles; // The current count. The parameter takes effect at the next resampling.
    uint32_t frame;     // The video frame of the last step.
    uint32_t trail_steps;
    Pose trail[TRAIL_LENGTH]; // A ring buffer of the latest estimates, which give the speed.
} Track;

// Returns the estimate of `age` steps before the latest.
static inline Pose trail_at(const Track *track, uint32_t age) {
    return track->trail[(track->trail_steps - 1 - age) % TRAIL_LENGTH];
}

// The three histograms that the host reads back.
typedef struct {
    uint32_t estimate[BINS]; // Of the estimated box.
    uint32_t target[BINS];   // Of the first box.
    uint32_t surround[BINS]; // Of a box around the first, twice as wide and high.
} Histograms;

extern const KsProgram tracker_filter_program, tracker_model_program, tracker_plain_program,
    tracker_sliding_program, tracker_groups_program, tracker_views_program;

// The sim's files follow from the bottom up: each uses only those before it. tracker.c, which
// defines the KsSim, comes last, and no other file uses it.

// buffers.c: the buffers, the histograms' bins, and the number of particles. The weights, and the
// sums over them, always belong to the frame that is shown.
extern const KsBuffer tracker_particles, tracker_target, tracker_track, tracker_tables,
    tracker_model, tracker_weights, tracker_ends, tracker_sums, tracker_bins, tracker_offspring,
    tracker_copies, tracker_keys, tracker_line, tracker_matches, tracker_best_match, tracker_terms,
    tracker_estimate, tracker_histograms;
Binning tracker_binning(void);
uint32_t tracker_particle_count(KsRun *run);

// filter.c: the launches of the particle filter.
KsBox tracker_first_box(const KsRun *run);
void tracker_start(KsRun *run);
void tracker_configure(KsRun *run);
void tracker_step(KsRun *run);
void tracker_measure(KsRun *run);

// pictures.c: drawing, the plot and the mouse.
void tracker_draw(KsRun *run);
void tracker_plot(KsRun *run);
void tracker_drag(KsRun *run, const KsStroke *stroke);

#endif
