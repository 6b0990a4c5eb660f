// Launches the filter's kernels. A step resamples the particles, moves them, matches and weights
// them, and estimates the target's position.
#include <math.h>

#include "tracker/tracker.h"

static const KsKernel place_kernel = {&tracker_filter_program, "place"};
static const KsKernel discount_background = {&tracker_model_program, "discount_background"};
static const KsKernel resample_systematic = {&tracker_filter_program, "resample_systematic"};
static const KsKernel key_by_weight = {&tracker_filter_program, "key_by_weight"};
static const KsKernel count_copies = {&tracker_filter_program, "count_copies"};
static const KsKernel resample_copies = {&tracker_filter_program, "resample_copies"};
static const KsKernel move_kernel = {&tracker_filter_program, "move"};
static const KsKernel bin_frame = {&tracker_filter_program, "bin_frame"};
static const KsKernel match_plain = {&tracker_plain_program, "match_plain"};
static const KsKernel key_by_position = {&tracker_sliding_program, "key_by_position"};
static const KsKernel match_sliding = {&tracker_sliding_program, "match_sliding"};
static const KsKernel match_in_groups = {&tracker_groups_program, "match_in_groups"};
static const KsKernel weigh_kernel = {&tracker_filter_program, "weigh"};
static const KsKernel estimate_pose = {&tracker_filter_program, "estimate_pose"};
static const KsKernel count_box = {&tracker_filter_program, "count_box"};
static const KsKernel report_target = {&tracker_filter_program, "report_target"};

static const KsBox sample_ball = {789, 316, 90, 90}; // In frame 0. See assets/sample_path.csv.

static bool tracks_sample_ball(const KsRun *run) {
    const Tracker *tracker = ks_params(run);
    return tracker->box.width == 0 && tracker->first_frame == 0 && ks_video(run).is_sample;
}

KsBox tracker_first_box(const KsRun *run) {
    const KsBox given = ks_box_within(((const Tracker *)ks_params(run))->box, whole_frame(run));
    if (given.width > 0)
        return given;
    if (tracks_sample_ball(run))
        return sample_ball;
    const KsBox frame = whole_frame(run);
    const int32_t side = (int32_t)ks_divide_up(ks_least(frame.width, frame.height), 8);
    return (KsBox){(frame.width - side) / 2, (frame.height - side) / 2, side, side};
}

static Sizes sizes_of(const KsRun *run) {
    const KsBox box = tracker_first_box(run);
    return (Sizes){whole_frame(run).width, whole_frame(run).height, box.width, box.height};
}

static KsGrid grid_1d(uint32_t threads, uint32_t effort) {
    return (KsGrid){{threads}, {32}, effort};
}

static void place_on_box(KsRun *run) {
    const KsBox box = tracker_first_box(run);
    const Pose pose = {(2 * box.x + box.width) * (ONE_PIXEL / 2),
                       (2 * box.y + box.height) * (ONE_PIXEL / 2), ONE_SCALE};
    Track *track = ks_host(run, &tracker_track);
    track->particles = (uint32_t)((const Tracker *)ks_params(run))->particles;
    track->trail_steps = 0;
    KS_LAUNCH(run, &place_kernel, grid_1d(track->particles, 1), &tracker_particles,
              track->particles, pose);
}

static void compute_pixel_bins(KsRun *run) {
    const uint32_t pixel_count = ks_video(run).width * ks_video(run).height;
    const KsGrid grid = {{ks_divide_up(pixel_count, PIXELS_PER_THREAD)}, {128}};
    KS_LAUNCH(run, &bin_frame, grid, &tracker_bins, &ks_pixels, pixel_count, tracker_binning());
}

void tracker_start(KsRun *run) {
    if (((const Tracker *)ks_params(run))->box.width == 0 && !tracks_sample_ball(run))
        ks_warn(run, "following the middle of the frame; drag a box round something, or set "
                     "box=X,Y,W,H");
    place_on_box(run);
    compute_pixel_bins(run);
    const Sizes sizes = sizes_of(run);
    const Sizes surround = {sizes.frame_width, sizes.frame_height, 2 * sizes.box_width,
                            2 * sizes.box_height};
    const KsGrid rows = grid_1d(BOX_THREADS, 1);
    KS_LAUNCH(run, &count_box, rows, &tracker_target, 0U, &tracker_particles, &tracker_bins, sizes);
    KS_LAUNCH(run, &count_box, rows, &tracker_target, (uint32_t)BINS, &tracker_particles,
              &tracker_bins, surround);
}

// Inverts the normal distribution by Newton's method. `guess` is the previous quantile.
static double normal_quantile(double probability, double guess) {
    const double root_two_pi = 2.5066282746310002;
    for (int i = 0; i < 8; i++)
        guess -= (erfc(-guess / sqrt(2)) / 2 - probability) * root_two_pi * exp(guess * guess / 2);
    return guess;
}

void tracker_configure(KsRun *run) {
    const Tracker *tracker = ks_params(run);
    const double lambda = tracker->lambda;
    Tables *tables = ks_write(run, &tracker_tables);
    double quantile = 0;
    for (int i = QUANTILES / 2; i < QUANTILES; i++) {
        quantile = normal_quantile((i + 0.5) / QUANTILES, quantile);
        tables->normal[i] = (int32_t)round(quantile * ONE_SIGMA);
        tables->normal[QUANTILES - 1 - i] = -tables->normal[i];
    }
    for (int i = 0; i < 1 << HALF_MATCH_BITS; i++) {
        const double match_deficit = (double)i / ONE_MATCH;
        tables->decay[0][i] =
            (uint32_t)ldexp(exp(-lambda * ldexp(match_deficit, HALF_MATCH_BITS)), DECAY_BITS);
        tables->decay[1][i] = (uint32_t)ldexp(exp(-lambda * match_deficit), DECAY_BITS);
    }
    write_palette(run, tracker_binning());
    KS_LAUNCH(run, &discount_background, (KsGrid){{1}}, &tracker_model, &tracker_target,
              (uint32_t)round(tracker->discount * ONE_DISCOUNT));
}

static void resample(KsRun *run, uint32_t count, uint32_t offspring_count) {
    if (((const Tracker *)ks_params(run))->resampling == RESAMPLING_SYSTEMATIC) {
        ks_scan(run, &tracker_ends, &tracker_weights, count);
        KS_LAUNCH(run, &resample_systematic, grid_1d(count, 1), &tracker_offspring, offspring_count,
                  &tracker_particles, count, &tracker_ends, ks_random_key(run));
        return;
    }
    KS_LAUNCH(run, &key_by_weight, grid_1d(count, 1), &tracker_keys, &tracker_line,
              &tracker_weights, count);
    ks_sort(run, &tracker_keys, &tracker_line, count, WEIGHT_BITS);
    KS_LAUNCH(run, &count_copies, grid_1d(count, 1), &tracker_copies, offspring_count,
              &tracker_line, &tracker_weights, count, &tracker_sums);
    ks_scan(run, &tracker_copies, &tracker_copies, count);
    KS_LAUNCH(run, &resample_copies, grid_1d(count, 1), &tracker_offspring, offspring_count,
              &tracker_particles, count, &tracker_line, &tracker_copies);
}

// Returns the noise that suits the target now, in pixels. Too little noise loses a target that
// turns, and too much finds like-coloured things nearby. A target that is large in the picture, or
// fast, can stray further from its course in a frame.
static double adapted_noise(KsRun *run) {
    const double min_noise = 3, noise_per_size = 1.0 / 16, noise_per_speed = 0.5;
    const Track *track = ks_host(run, &tracker_track);
    const KsBox box = tracker_first_box(run);
    double size = sqrt((double)box.width * box.height);
    double speed = size / 2; // A generous guess, until the trail has two estimates.
    if (track->trail_steps >= 2) {
        const Pose now = trail_at(track, 0), before = trail_at(track, 1);
        const double dx = (double)now.x - before.x, dy = (double)now.y - before.y;
        size *= (double)now.scale / ONE_SCALE;
        speed = sqrt(dx * dx + dy * dy) / ONE_PIXEL;
    }
    // The limits keep the noise within its fixed-point range, whatever trail a checkpoint holds.
    const double noise = min_noise + noise_per_size * size + noise_per_speed * speed;
    return fmin(fmax(noise, min_noise), MAX_FRAME_SIDE);
}

static void move(KsRun *run, uint32_t count) {
    const Tracker *tracker = ks_params(run);
    const double adapted = tracker->adaptive_noise * adapted_noise(run);
    const double fixed_share = 1 - tracker->adaptive_noise;
    const Pose sigma = {(int32_t)round((adapted + fixed_share * tracker->noise_x) * ONE_PIXEL),
                        (int32_t)round((adapted + fixed_share * tracker->noise_y) * ONE_PIXEL),
                        (int32_t)round(tracker->noise_scale * ONE_SCALE)};
    KS_LAUNCH(run, &move_kernel, grid_1d(count, 1), &tracker_particles, count, &tracker_offspring,
              sigma, (int32_t)round(tracker->least_scale * ONE_SCALE), &tracker_tables,
              sizes_of(run), ks_random_key(run));
}

static void match(KsRun *run, uint32_t count) {
    const Sizes sizes = sizes_of(run);
    const uint32_t area = (uint32_t)sizes.box_width * (uint32_t)sizes.box_height;
    // Without a discount, the first box's own counts are exact, where the model's are rounded.
    const bool is_discounted = ((const Tracker *)ks_params(run))->discount > 0;
    const KsBuffer *model = is_discounted ? &tracker_model : &tracker_target;
    if (ks_rung(run) == PLAIN) {
        KS_LAUNCH(run, &match_plain, grid_1d(count, area), &tracker_matches, &tracker_particles,
                  count, &tracker_bins, model, sizes);
    } else if (ks_rung(run) == SLIDING) {
        const KsGrid grid = {{ks_divide_up(count, PARTICLES_PER_THREAD)}, {1}, area};
        KS_LAUNCH(run, &key_by_position, grid_1d(count, 1), &tracker_keys, &tracker_line,
                  &tracker_particles, count);
        ks_sort(run, &tracker_keys, &tracker_line, count, SERPENTINE_BITS);
        KS_LAUNCH(run, &match_sliding, grid, &tracker_matches, &tracker_particles, count,
                  &tracker_line, &tracker_bins, model, sizes);
    } else {
        const KsGrid grid = {{GROUP_SIZE, count}, {GROUP_SIZE}, ks_divide_up(area, GROUP_SIZE)};
        KS_LAUNCH(run, &match_in_groups, grid, &tracker_matches, &tracker_particles, &tracker_bins,
                  model, sizes);
    }
}

void tracker_measure(KsRun *run) {
    const uint32_t count = tracker_particle_count(run);
    compute_pixel_bins(run);
    match(run, count);
    ks_reduce(run, &tracker_best_match, &tracker_matches, count, KS_MAX);
    KS_LAUNCH(run, &weigh_kernel, grid_1d(count, 1), &tracker_weights, &tracker_terms,
              &tracker_matches, &tracker_particles, count, &tracker_best_match, &tracker_tables);
    ks_reduce(run, &tracker_sums, &tracker_terms, count, KS_SUM);
    KS_LAUNCH(run, &estimate_pose, (KsGrid){{1}}, &tracker_estimate, &tracker_sums);
    KS_LAUNCH(run, &count_box, grid_1d(BOX_THREADS, 1), &tracker_histograms, 0U, &tracker_estimate,
              &tracker_bins, sizes_of(run));
    KS_LAUNCH(run, &report_target, grid_1d(2 * BINS, 1), &tracker_histograms, &tracker_target);
}

// In the first frame the target is known to be in the box, so the particles are reset there, also
// when the video loops.
void tracker_step(KsRun *run) {
    const Tracker *tracker = ks_params(run);
    const KsVideo video = ks_video(run);
    if (ks_step(run) == 0 || (video.frame == tracker->first_frame && !video.is_live)) {
        place_on_box(run);
    } else {
        const uint32_t offspring_count = (uint32_t)tracker->particles;
        resample(run, tracker_particle_count(run), offspring_count);
        move(run, offspring_count);
        ((Track *)ks_host(run, &tracker_track))->particles = offspring_count;
    }
    tracker_measure(run);
}
