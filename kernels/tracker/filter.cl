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
                                global const uint *weights, global const ulong *prefix_sums,
                                global const ulong *chunk_starts, KsRandom key) {
    const uint i = get_global_id(0);
    if (i >= count)
        return;
    const ulong total = chunk_starts[MAX_CHUNKS];
    const RandomBlock random = random_block(key, 0, 0);
    const ulong offset = ((ulong)random.word[0] << 32 | random.word[1]) % total;
    const ulong end = chunk_starts[i / CHUNK] + prefix_sums[i];
    replicate(offspring, particles[i], ((end - weights[i]) * offspring_count + offset) / total,
              (end * offspring_count + offset) / total);
}

kernel void count_copies(global uint *copies, uint offspring_count, global const uint *weights,
                         uint count, global const ulong *chunk_starts) {
    const uint i = get_global_id(0);
    const ulong total = chunk_starts[MAX_CHUNKS];
    if (i < count)
        copies[i] = (uint)(((ulong)weights[i] * offspring_count + total / 2) / total);
}

// In order of decreasing weight, each particle gets round(weight * offspring_count) copies, until
// there are enough. If there are too few, the heaviest makes up the rest. Instead of sorting, each
// thread counts the copies that come before its own.
kernel void resample_copies(global Particle *offspring, uint offspring_count,
                            global const Particle *particles, uint count,
                            global const uint *weights, global const uint *copies) {
    const uint i = get_global_id(0);
    if (i >= count || (copies[i] == 0 && weights[i] < ONE_WEIGHT))
        return;
    const uint weight = weights[i];
    uint heavier = 0, ahead = 0, total_copies = 0;
    for (uint j = 0; j < count; j++) {
        const uint is_ahead = weights[j] + (j < i) > weight; // The lower index wins a tie.
        heavier += is_ahead;
        ahead += is_ahead * copies[j];
        total_copies += copies[j];
    }
    replicate(offspring, particles[i], ahead, min(ahead + copies[i], offspring_count));
    if (heavier == 0)
        replicate(offspring, particles[i], total_copies, offspring_count);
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

kernel void find_best(global uint *chunk_bests, global const uint *matches, uint count) {
    const uint chunk = get_global_id(0);
    if (chunk * CHUNK >= count)
        return;
    uint best = 0;
    for (uint i = chunk * CHUNK; i < min(count, (chunk + 1) * CHUNK); i++)
        best = max(best, matches[i]);
    chunk_bests[chunk] = best;
}

kernel void weigh(global uint *weights, global const uint *matches, uint count,
                  global const uint *chunk_bests, global const Tables *tables) {
    const uint i = get_global_id(0);
    if (i >= count)
        return;
    uint best = 0;
    for (uint chunk = 0; chunk * CHUNK < count; chunk++)
        best = max(best, chunk_bests[chunk]);
    const uint match_deficit = min(best - matches[i], ONE_MATCH - 1U);
    const ulong decay = (ulong)tables->decay[0][match_deficit >> HALF_MATCH_BITS] *
                        tables->decay[1][match_deficit & ((1 << HALF_MATCH_BITS) - 1)];
    weights[i] = (uint)(decay / ((1UL << 2 * DECAY_BITS) / ONE_WEIGHT));
}

// Stage 5: estimation of the weighted mean. These kernels also fill `prefix_sums` (the buffer named
// "ends") and `chunk_starts`, the cumulative weights that the next resampling needs.

kernel void sum_chunks(global Sums *chunk_sums, global ulong *restrict prefix_sums,
                       global const Particle *restrict particles,
                       global const uint *restrict weights, uint count) {
    const uint chunk = get_global_id(0);
    if (chunk * CHUNK >= count)
        return;
    Sums sums = {0, 0, 0, 0, 0};
    for (uint i = chunk * CHUNK; i < min(count, (chunk + 1) * CHUNK); i++) {
        const ulong weight = weights[i];
        sums.weight += weight;
        sums.squared_weight += weight * weight;
        sums.x += weight * (uint)particles[i].current.x;
        sums.y += weight * (uint)particles[i].current.y;
        sums.scale += weight * (uint)particles[i].current.scale;
        prefix_sums[i] = sums.weight;
    }
    chunk_sums[chunk] = sums;
}

// Adds up the chunks' sums. There are few chunks, so one thread does it.
kernel void sum_all(global Estimate *estimate, global ulong *restrict chunk_starts,
                    global const Sums *restrict chunk_sums, uint count) {
    Sums sums = {0, 0, 0, 0, 0};
    for (uint chunk = 0; chunk * CHUNK < count; chunk++) {
        chunk_starts[chunk] = sums.weight;
        sums.weight += chunk_sums[chunk].weight;
        sums.squared_weight += chunk_sums[chunk].squared_weight;
        sums.x += chunk_sums[chunk].x;
        sums.y += chunk_sums[chunk].y;
        sums.scale += chunk_sums[chunk].scale;
    }
    chunk_starts[MAX_CHUNKS] = sums.weight;
    const ulong total = max(sums.weight, 1UL);
    const Estimate result = {
        {(int)(sums.x / total), (int)(sums.y / total), (int)(sums.scale / total)},
        0,
        sums.weight,
        sums.squared_weight};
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
