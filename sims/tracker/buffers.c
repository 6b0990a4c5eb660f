// Defines the buffers that the tracker's files share, and says which bins and how many particles
// they hold.
#include "tracker/tracker.h"

const KsBuffer tracker_particles = {"particles", "[x, y, scale], now and a frame ago.", KS_I32,
                                    KS_STATE};
const KsBuffer tracker_target = {
    "target", "The first box's histogram, and that of one twice as wide.", KS_U32, KS_STATE};
const KsBuffer tracker_track = {"track", "The number of particles, and the trail.", KS_I32,
                                KS_HOST_STATE};
const KsBuffer tracker_tables = {"tables", "Normal quantiles, and the exponential.", KS_I32,
                                 KS_INPUT};
const KsBuffer tracker_model = {"model", "The first box's histogram, less its background.", KS_U32,
                                KS_INPUT};
// The next step resamples by the next two buffers. They follow from the state, so `measure` fills
// them.
const KsBuffer tracker_weights = {"weights", "Of each particle.", KS_U32, KS_INPUT};
const KsBuffer tracker_sums = {"sums", "The sums of the terms.", KS_U64, KS_INPUT};
const KsBuffer tracker_ends = {"ends", "Prefix sums of the weights.", KS_U64, KS_SCRATCH};
const KsBuffer tracker_bins = {"bins", "Each pixel's bin.", KS_U8, KS_SCRATCH};
const KsBuffer tracker_offspring = {"offspring", "The particles, resampled.", KS_I32, KS_SCRATCH};
const KsBuffer tracker_copies = {"copies", "Prefix sums of the numbers of offspring.", KS_U32,
                                 KS_SCRATCH};
const KsBuffer tracker_keys = {"keys", "What the particles are sorted by.", KS_U32, KS_SCRATCH};
const KsBuffer tracker_line = {"line", "The particles' indices, sorted.", KS_U32, KS_SCRATCH};
const KsBuffer tracker_matches = {"matches", "Of each particle.", KS_U32, KS_SCRATCH};
const KsBuffer tracker_best_match = {"best_match", "Of all particles.", KS_U32, KS_SCRATCH};
const KsBuffer tracker_terms = {"terms", "Each particle's part of the Sums.", KS_U64, KS_SCRATCH};
const KsBuffer tracker_estimate = {"estimate", "The cloud's weighted mean.", KS_U32, KS_RESULT};
const KsBuffer tracker_histograms = {"histograms", "The estimate's, and the two of the target.",
                                     KS_U32, KS_RESULT};

Binning tracker_binning(void) {
    return binning_of(CLASSIC_LEVELS, CLASSIC_LEVELS, CLASSIC_LEVELS, CLASSIC_SATURATION,
                      CLASSIC_VALUE);
}

// Returns the number of particles, clamped to its range, since a checkpoint may hold any number.
uint32_t tracker_particle_count(KsRun *run) {
    const uint32_t particles = ((const Track *)ks_host(run, &tracker_track))->particles;
    return particles > 0 ? ks_least(particles, MAX_PARTICLES) : 1;
}
