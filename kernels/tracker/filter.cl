// The particle filter, in the order of a step, but for the matching, which each rung does its way.
// (After Pérez, Hue, Vermaak and Gangnet, 2002, as Rob Hess built it.)
#include "random.h"
#include "tracker/match.h"
#include "video/quick_bin.h"

kernel void place(global Particle *particles, uint count, Pose pose) {
    const uint i = get_global_id(0);
    const Particle at_rest = {pose, pose};
    if (i < count)
        particles[i] = at_rest;
}

// 1. Resampling. Each parent works out which of the offspring are its own, and writes them.

static inline void breed(global Particle *offspring, Particle parent, ulong first, ulong end) {
    for (ulong i = first; i < end; i++)
        offspring[i] = parent;
}

// The weights lie end to end. A comb with a tooth for each child is laid on them at random.
kernel void resample_systematic(global Particle *offspring, uint children,
                                global const Particle *particles, uint count,
                                global const uint *weights, global const ulong *ends,
                                global const ulong *chunk_starts, KsRandom key) {
    const uint i = get_global_id(0);
    if (i >= count)
        return;
    const ulong total = chunk_starts[MOST_CHUNKS];
    const RandomBlock random = random_block(key, 0, 0);
    const ulong shift = ((ulong)random.word[0] << 32 | random.word[1]) % total;
    const ulong end = chunk_starts[i / CHUNK] + ends[i];
    breed(offspring, particles[i], ((end - weights[i]) * children + shift) / total,
          (end * children + shift) / total);
}

kernel void count_copies(global uint *copies, uint children, global const uint *weights, uint count,
                         global const ulong *chunk_starts) {
    const uint i = get_global_id(0);
    const ulong total = chunk_starts[MOST_CHUNKS];
    if (i < count)
        copies[i] = (uint)(((ulong)weights[i] * children + total / 2) / total);
}

// Heaviest first, each gets round(weight * children) copies, until there are enough. If there are
// too few, the heaviest makes up the rest. Instead of sorting, each counts the copies ahead of it.
kernel void resample_copies(global Particle *offspring, uint children,
                            global const Particle *particles, uint count,
                            global const uint *weights, global const uint *copies) {
    const uint i = get_global_id(0);
    if (i >= count || (copies[i] == 0 && weights[i] < ONE_WEIGHT))
        return;
    const uint weight = weights[i];
    uint heavier = 0, ahead = 0, all = 0;
    for (uint j = 0; j < count; j++) {
        const uint is_ahead = weights[j] + (j < i) > weight; // A tie goes to the earlier.
        heavier += is_ahead;
        ahead += is_ahead * copies[j];
        all += copies[j];
    }
    breed(offspring, particles[i], ahead, min(ahead + copies[i], children));
    if (heavier == 0)
        breed(offspring, particles[i], all, children);
}

// 2. Moving. Each goes on as it was going, with some noise.

static inline int go_on(int now, int before, int sigma, uint random, global const Tables *tables,
                        int least, int most) {
    const long noise = (long)sigma * tables->normal[random % QUANTILES] / ONE_SIGMA;
    return (int)clamp(2L * now - before + noise, (long)least, (long)most);
}

kernel void move(global Particle *particles, uint count, global const Particle *offspring,
                 Pose sigma, int least_scale, global const Tables *tables, Sizes sizes,
                 KsRandom key) {
    const uint i = get_global_id(0);
    if (i >= count)
        return;
    const Pose now = offspring[i].now;
    const Pose before = offspring[i].before;
    const RandomBlock random = random_block(key, i, 0);
    const Particle moved = {
        {go_on(now.x, before.x, sigma.x, random.word[0], tables, 0, sizes.frame_width * ONE_PIXEL),
         go_on(now.y, before.y, sigma.y, random.word[1], tables, 0, sizes.frame_height * ONE_PIXEL),
         go_on(now.scale, before.scale, sigma.scale, random.word[2], tables, least_scale,
               MOST_SCALE)},
        now};
    particles[i] = moved;
}

// 3. Looking. The boxes overlap, so each pixel is binned once for all of them.

kernel void bin_frame(global uchar *restrict bins, global const uint *restrict pixels,
                      uint pixel_count, Binning binning) {
    const ulong first = get_global_id(0) * BINNED_TOGETHER;
    const QuickBinning quick = quick_binning(binning);
    if (first + BINNED_TOGETHER <= pixel_count) {
        KS_SIDE_BY_SIDE
        for (int i = 0; i < BINNED_TOGETHER; i++)
            bins[first + i] = (uchar)quick_bin_of(pixels[first + i], quick);
    } else {
        for (ulong i = first; i < pixel_count; i++)
            bins[i] = (uchar)quick_bin_of(pixels[i], quick);
    }
}

// 4. Weighing. A weight is exp(-lambda * (1 - match)), over the best particle's. That leaves the
// proportions as they are, and keeps the weights in range when every match is poor.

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
    const uint shortfall = min(best - matches[i], ONE_MATCH - 1U);
    const ulong decay = (ulong)tables->decay[0][shortfall >> HALF_MATCH_BITS] *
                        tables->decay[1][shortfall & ((1 << HALF_MATCH_BITS) - 1)];
    weights[i] = (uint)(decay / ((1UL << 2 * DECAY_BITS) / ONE_WEIGHT));
}

// 5. Estimating. `ends` and `chunk_starts` get the running sums that the next resampling needs.

kernel void sum_chunks(global Sums *chunk_sums, global ulong *restrict ends,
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
        sums.x += weight * (uint)particles[i].now.x;
        sums.y += weight * (uint)particles[i].now.y;
        sums.scale += weight * (uint)particles[i].now.scale;
        ends[i] = sums.weight;
    }
    chunk_sums[chunk] = sums;
}

// One thread. There are few chunks.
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
    chunk_starts[MOST_CHUNKS] = sums.weight;
    const ulong total = max(sums.weight, 1UL);
    const Estimate found = {
        {(int)(sums.x / total), (int)(sums.y / total), (int)(sums.scale / total)},
        0,
        sums.weight,
        sums.squared_weight};
    *estimate = found;
}

// The histogram of one box, for the target and for the estimate. A thread takes every so many rows.
kernel void count_box(global uint *counts, uint first_bin, global const Pose *pose,
                      global const uchar *bins, Sizes sizes) {
    const int first_row = (int)get_global_id(0);
    const KsBox box = box_of(*pose, sizes);
    if (first_row >= min(box.height, (int)BOX_THREADS))
        return;
    uint mine[BINS];
    for (int bin = 0; bin < BINS; bin++)
        mine[bin] = 0;
    for (int y = box.y + first_row; y < box.y + box.height; y += BOX_THREADS)
        for (int x = box.x; x < box.x + box.width; x++)
            mine[bins[y * sizes.frame_width + x]]++;
    for (int bin = 0; bin < BINS; bin++)
        if (mine[bin] > 0)
            atomic_add(&counts[first_bin + bin], mine[bin]);
}

// The host compares the target's two histograms with the estimate's.
kernel void report_target(global uint *histograms, global const uint *target) {
    const uint bin = get_global_id(0);
    if (bin < 2 * BINS)
        histograms[BINS + bin] = target[bin];
}
