// The kernels of a colour-based particle filter, in the order in which a step runs them. Only the
// matching is missing, since each rung has its own. The method is that of Pérez, Hue, Vermaak and
// Gangnet (2002), as Rob Hess implemented it.
#include "random.h"
#include "tracker/match.h"
#include "video/fast_bin.h"

// Puts every particle at `pose`, at rest.
kernel void place(global Particle *particles, uint count, Pose pose) {
    const uint i = get_global_id(0);
    const Particle at_rest = {pose, pose};
    if (i < count)
        particles[i] = at_rest;
}

// Stage 1: resampling. Each parent particle computes which of the offspring are its own, and writes
// them.

static inline void replicate(global Particle *offspring, Particle parent, ulong first, ulong end) {
    for (ulong i = first; i < end; i++)
        offspring[i] = parent;
}

// Systematic resampling. The weights are laid end to end, and sampled at evenly spaced points with
// one random offset. Each point makes a copy of the particle that it falls on.
kernel void resample_systematic(global Particle *offspring, uint offspring_count,
                                global const Particle *particles, uint count,
                                global const ulong *weight_before, KsRandom key) {
    const uint i = get_global_id(0);
    if (i >= count)
        return;
    const ulong total = weight_before[count];
    const RandomBlock random = random_block(key, 0, 0);
    const ulong offset = ((ulong)random.word[0] << 32 | random.word[1]) % total;
    replicate(offspring, particles[i], (weight_before[i] * offspring_count + offset) / total,
              (weight_before[i + 1] * offspring_count + offset) / total);
}

// The other method takes the particles in order of decreasing weight. Each gets round(weight *
// offspring_count) copies, until there are enough. If there are too few, the heaviest makes up the
// rest. The host sorts after the first of these three kernels, and scans after the second.
kernel void key_by_weight(global uint *keys, global uint *order, global const uint *weights,
                          uint count) {
    const uint i = get_global_id(0);
    if (i >= count)
        return;
    keys[i] = ONE_WEIGHT - weights[i];
    order[i] = i;
}

kernel void count_copies(global uint *copies, uint offspring_count, global const uint *order,
                         global const uint *weights, uint count, global const Sums *sums) {
    const uint rank = get_global_id(0);
    const ulong total = sums->weight;
    if (rank < count)
        copies[rank] = (uint)(((ulong)weights[order[rank]] * offspring_count + total / 2) / total);
}

kernel void resample_copies(global Particle *offspring, uint offspring_count,
                            global const Particle *particles, uint count, global const uint *order,
                            global const uint *copies_before) {
    const uint rank = get_global_id(0);
    if (rank >= count)
        return;
    const Particle parent = particles[order[rank]];
    replicate(offspring, parent, copies_before[rank],
              min(copies_before[rank + 1], offspring_count));
    if (rank == 0)
        replicate(offspring, parent, copies_before[count], offspring_count);
}

// Stage 2: prediction. Each particle keeps its velocity, and gets some Gaussian noise.

static inline int predict(int current, int previous, int sigma, uint random,
                          global const Tables *tables, int low, int high) {
    const long noise = (long)sigma * tables->normal[random % QUANTILES] / ONE_SIGMA;
    return (int)clamp(2L * current - previous + noise, (long)low, (long)high);
}

kernel void move(global Particle *particles, uint count, global const Particle *offspring,
                 Pose sigma, int min_scale, global const Tables *tables, Sizes sizes,
                 KsRandom key) {
    const uint i = get_global_id(0);
    if (i >= count)
        return;
    const Pose current = offspring[i].current;
    const Pose previous = offspring[i].previous;
    const RandomBlock random = random_block(key, i, 0);
    const Particle moved = {{predict(current.x, previous.x, sigma.x, random.word[0], tables, 0,
                                     sizes.frame_width * ONE_PIXEL),
                             predict(current.y, previous.y, sigma.y, random.word[1], tables, 0,
                                     sizes.frame_height * ONE_PIXEL),
                             predict(current.scale, previous.scale, sigma.scale, random.word[2],
                                     tables, min_scale, MAX_SCALE)},
                            current};
    particles[i] = moved;
}

// Stage 3: binning, for the matching kernels. The boxes overlap, so each pixel's bin is computed
// once for all of them.

kernel void bin_frame(global uchar *restrict bins, global const uint *restrict pixels,
                      uint pixel_count, Binning binning) {
    const ulong first = get_global_id(0) * PIXELS_PER_THREAD;
    const FastBinning fast = fast_binning(binning);
    if (first + PIXELS_PER_THREAD <= pixel_count) {
        KS_SIDE_BY_SIDE
        for (int i = 0; i < PIXELS_PER_THREAD; i++)
            bins[first + i] = (uchar)fast_bin_of(pixels[first + i], fast);
    } else {
        for (ulong i = first; i < pixel_count; i++)
            bins[i] = (uchar)fast_bin_of(pixels[i], fast);
    }
}

// Stage 4: weighting. A weight is exp(-lambda * (1 - match)), divided by the best particle's. The
// division leaves the proportions as they are, and keeps the weights in range when every match is
// poor.

kernel void weigh(global uint *weights, global Sums *terms, global const uint *matches,
                  global const Particle *particles, uint count, global const uint *best_match,
                  global const Tables *tables) {
    const uint i = get_global_id(0);
    if (i >= count)
        return;
    const uint match_deficit = min(*best_match - matches[i], ONE_MATCH - 1U);
    const ulong decay = (ulong)tables->decay[0][match_deficit >> HALF_MATCH_BITS] *
                        tables->decay[1][match_deficit & ((1 << HALF_MATCH_BITS) - 1)];
    const ulong weight = decay / ((1UL << 2 * DECAY_BITS) / ONE_WEIGHT);
    const Pose pose = particles[i].current;
    const Sums own = {weight, weight * weight, weight * (uint)pose.x, weight * (uint)pose.y,
                      weight * (uint)pose.scale};
    weights[i] = (uint)weight;
    terms[i] = own;
}

// Stage 5: estimation of the weighted mean, once the host has had the particles' terms summed.

kernel void estimate_pose(global Estimate *estimate, global const Sums *sums) {
    const ulong total = max(sums->weight, 1UL);
    const Estimate result = {
        {(int)(sums->x / total), (int)(sums->y / total), (int)(sums->scale / total)},
        0,
        sums->weight,
        sums->squared_weight};
    *estimate = result;
}

// Computes the histogram of one box, for the target or for the estimate. A thread takes every
// BOX_THREADS-th row.
kernel void count_box(global uint *counts, uint first_bin, global const Pose *pose,
                      global const uchar *bins, Sizes sizes) {
    const int first_row = (int)get_global_id(0);
    const KsBox box = box_of(*pose, sizes);
    if (first_row >= min(box.height, (int)BOX_THREADS))
        return;
    uint private_counts[BINS];
    for (int bin = 0; bin < BINS; bin++)
        private_counts[bin] = 0;
    for (int y = box.y + first_row; y < box.y + box.height; y += BOX_THREADS)
        for (int x = box.x; x < box.x + box.width; x++)
            private_counts[bins[y * sizes.frame_width + x]]++;
    for (int bin = 0; bin < BINS; bin++)
        if (private_counts[bin] > 0)
            atomic_add(&counts[first_bin + bin], private_counts[bin]);
}

// Copies the target's two histograms to a result buffer, where the host compares them with the
// estimate's.
kernel void report_target(global uint *histograms, global const uint *target) {
    const uint bin = get_global_id(0);
    if (bin < 2 * BINS)
        histograms[BINS + bin] = target[bin];
}
