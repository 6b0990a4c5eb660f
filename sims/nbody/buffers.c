// Defines the buffers that the N-body sim's files share.
#include "nbody/nbody.h"

const KsBuffer nbody_mass = {"mass", "[body]", KS_F64, KS_STATE};
const KsBuffer nbody_position = {"position", "[body, axis]", KS_F64, KS_STATE};
const KsBuffer nbody_velocity = {"velocity", "[body, axis]", KS_F64, KS_STATE};
const KsBuffer nbody_looks = {"looks", "A Look for each body.", KS_F32, KS_STATE};
const KsBuffer nbody_trails = {"trails", "[trail, sample, 6]", KS_F32, KS_STATE};
const KsBuffer nbody_scales = {"scales", "The Scales.", KS_F64, KS_HOST_STATE};
const KsBuffer nbody_ledger = {"ledger", "The Ledger.", KS_F64, KS_HOST_STATE};
const KsBuffer nbody_trail_log = {"trail_log", "The TrailLog.", KS_F64, KS_HOST_STATE};
const KsBuffer nbody_field = {"field", "Each body's acceleration, and its part of the potential.",
                              KS_F64, KS_INPUT};
const KsBuffer nbody_sources = {"sources", "x, y, z and mass. In fp64 it holds doubles.", KS_F32,
                                KS_SCRATCH, .is_raw = true};
const KsBuffer nbody_shares = {"shares", "Partial sums of the field. In fp64 it holds doubles.",
                               KS_F32, KS_SCRATCH, .is_raw = true};
const KsBuffer nbody_memos = {"memos", "Kept between Runge-Kutta stages.", KS_F64, KS_SCRATCH};
const KsBuffer nbody_subtotals = {"subtotals", "[total, item]", KS_F64, KS_INPUT};
const KsBuffer nbody_last_totals = {"last_totals", "The totals before the step, for the trails.",
                                    KS_F64, KS_SCRATCH};
const KsBuffer nbody_totals = {"totals", "[total, part]", KS_F64, KS_RESULT,
                               .holds_partial_sums = true};
const KsBuffer nbody_named = {"named", "Positions and velocities of planets.", KS_F64, KS_RESULT};

// The tree. The buffers that pictures need are inputs, which outlast a step.
const KsBuffer nbody_quartiles = {"quartiles", "[axis, 3], of a sample.", KS_F64, KS_INPUT};
const KsBuffer nbody_root = {"root", "The centre of the tree's root.", KS_F64, KS_INPUT};
const KsBuffer nbody_keys = {"keys", "The bodies' Morton keys, sorted.", KS_U64, KS_SCRATCH};
const KsBuffer nbody_order = {"order", "The index of each sorted body.", KS_U32, KS_INPUT};
const KsBuffer nbody_sorted = {"sorted", "x, y, z and mass, sorted. In fp64 it holds doubles.",
                               KS_F32, KS_INPUT, .is_raw = true};
const KsBuffer nbody_cells = {"cells", "The tree: see Cell in kernels/nbody/cell.h.", KS_F32,
                              KS_INPUT, .is_raw = true};
const KsBuffer nbody_counts = {
    "counts", "The children, and later the groups, that begin at a body.", KS_U8, KS_SCRATCH};
const KsBuffer nbody_starts = {"starts", "Where those begin among the cells, or the bodies.",
                               KS_U32, KS_SCRATCH};
const KsBuffer nbody_group_count = {"group_count", "How many groups there are.", KS_U32,
                                    KS_SCRATCH};
const KsBuffer nbody_blocks = {"blocks", "The moments of blocks of bodies.", KS_F32, KS_SCRATCH,
                               .is_raw = true};
const KsBuffer nbody_direct_sums = {"direct_sums", "Partial sums of the sample's true forces.",
                                    KS_F32, KS_SCRATCH, .is_raw = true};
const KsBuffer nbody_force_errors = {"force_errors", "The relative error of each sampled body.",
                                     KS_F32, KS_RESULT, .holds_rounding_errors = true};
const KsBuffer nbody_followed_place = {"followed_place", "Where the followed body is in `sorted`.",
                                       KS_U32, KS_SCRATCH};
