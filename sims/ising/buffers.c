// Defines the buffers that the Ising sim's files share, and says how many lattices they hold and
// how each is divided.
#include "ising/ising.h"

enum {
    MAX_BAND_SHIFT = 7,  // Keeps a band's counts within 32 bits at any lattice size.
    MIN_RAMP_BANDS = 64, // Applies if the lattice has enough rows.
    MIN_STRIP_ROWS = 2,
    MAX_STRIP_ROWS = 8,
};

const KsBuffer ising_spins = {"spins", "[lattice, colour, y, x / 2], set for up.", KS_BITS,
                              KS_STATE};
const KsBuffer ising_tallies = {"tallies", "A Tally for each band of rows.", KS_U32, KS_RESULT};
const KsBuffer ising_averages = {"averages", "Running moments of each lattice.", KS_F64,
                                 KS_AVERAGE};
const KsBuffer ising_binning = {"binning", "Block means of each lattice's order.", KS_F64,
                                KS_AVERAGE, .is_optional = true};
const KsBuffer ising_brush = {"brush", "1 if the stroke under way paints up.", KS_U32,
                              KS_HOST_STATE};

uint32_t ising_replicas(const Ising *ising) {
    return ising->layout == LAYOUT_GRID ? (uint32_t)ising->lattices : 1;
}

Lattice ising_lattice(const Ising *ising) {
    const uint32_t size = (uint32_t)ising->size;
    uint32_t shift = MAX_BAND_SHIFT;
    while (ising->layout == LAYOUT_RAMP && shift > 1 && size >> shift < MIN_RAMP_BANDS)
        shift--;
    return (Lattice){.size = size,
                     .row_tiles = ks_divide_up(size / 2, TILE_SPINS),
                     .strip_rows = ks_least(size < MAX_STRIP_ROWS ? MIN_STRIP_ROWS : MAX_STRIP_ROWS,
                                            1U << shift),
                     .band_shift = shift,
                     .bands = ks_divide_up(size, 1U << shift)};
}

// Long strips spread the cost of the tally over more rows, but on a small lattice they would leave
// most of a GPU without a thread.
Lattice ising_lattice_on_device(const KsRun *run) {
    const double min_threads_per_lane = 4;
    const Ising *ising = ks_params(run);
    Lattice lattice = ising_lattice(ising);
    const double tiles = (double)lattice.row_tiles * lattice.size * ising_replicas(ising);
    while (lattice.strip_rows > MIN_STRIP_ROWS &&
           tiles / lattice.strip_rows < min_threads_per_lane * ks_lanes(run))
        lattice.strip_rows /= 2;
    return lattice;
}
