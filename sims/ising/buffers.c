// Defines the buffers that the Ising sim's files share, and says how many lattices they hold and
// how each is divided.
#include "ising/ising.h"

enum {
    MAX_BAND_SHIFT = 7,  // Keeps a band's counts within 32 bits at any lattice size.
    MIN_RAMP_BANDS = 64, // Applies if the lattice has enough rows.
    MAX_STRIP_ROWS = 8,
};

const KsBuffer ising_spins = {"spins", "[lattice, colour, y, x / 2], set for up.", KS_BITS,
                              KS_STATE};
const KsBuffer ising_tallies = {"tallies", "A Tally for each band of rows.", KS_U32, KS_RESULT};
const KsBuffer ising_averages = {"averages", "Running moments of each lattice.", KS_F64,
                                 KS_AVERAGE};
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
                     .strip_rows =
                         ks_least(size < MAX_STRIP_ROWS ? 2 : MAX_STRIP_ROWS, 1U << shift),
                     .band_shift = shift,
                     .bands = ks_divide_up(size, 1U << shift)};
}
