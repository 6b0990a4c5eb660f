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
