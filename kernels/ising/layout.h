// The memory layout of the Ising sim. Host code and kernels both compile this file.
//
// The lattice is coloured like a checkerboard: site (x, y) has colour (x + y) % 2. A site's
// neighbours all have the other colour, so all the sites of one colour can be updated in parallel.
// The colours are stored separately, with one bit for each spin, which is set for up:
//
//     spins[replica][colour][y][x / 2]
//
// A replica is one of several independent lattices. A tile is 128 consecutive spins of one colour
// in one row, and each row is padded with zeros to whole tiles.
#ifndef ISING_LAYOUT_H
#define ISING_LAYOUT_H

enum {
    WORD_SPINS = 32,
    TILE_WORDS = 4,
    TILE_SPINS = TILE_WORDS * WORD_SPINS,

    // A spin's flip probability depends only on its case: the number of neighbours that oppose it
    // (0 to 4), plus FLIP_CASE_UP if it is up.
    FLIP_CASES = 10,
    FLIP_CASE_UP = 5,

    // The leading bits of a probability, which packed.cl compares 32 spins at a time.
    BIT_PLANES = 7,
};

typedef struct {
    uint32_t size;       // Spins on a side.
    uint32_t row_tiles;  // Tiles in a row of one colour.
    uint32_t strip_rows; // Rows that one thread processes. Always even.
    uint32_t band_shift; // A band is 2^band_shift rows, with one Odds and one Tally of its own.
    uint32_t bands;      // Bands in a replica.
} Lattice;

// The flip probability for each case. plain.cl reads `threshold`, and packed.cl reads the other
// fields, which hold the same numbers split into binary digits.
typedef struct {
    uint64_t threshold[FLIP_CASES]; // The probability times 2^32.

    uint32_t certain[FLIP_CASES];           // All ones if the probability is 1.
    uint32_t digit[BIT_PLANES][FLIP_CASES]; // All ones if that digit is 1. Plane 0 is worth 1/2.
    uint32_t low_digits[FLIP_CASES];        // The 32 digits that follow the bit planes.
} Odds;

// One band's counts, from which the host computes the energy and the magnetization.
typedef struct {
    uint32_t opposed_bonds;
    uint32_t up[2]; // Up spins of each colour.
} Tally;

// A stroke of the mouse. Lengths are in half spins from the corner of a replica, so that the
// centres of spins have integer coordinates.
typedef struct {
    int64_t from_x, from_y, to_x, to_y;
    int64_t radius;
    int64_t radius_times_length;    // Saves the kernel a square root.
    uint32_t first_word, first_row; // Where the launch's grid begins.
    uint32_t replica;
    uint32_t up;
} Brush;

// Returns the index of the first tile in row y of one colour.
static inline uint64_t row_start(Lattice lattice, uint32_t replica, uint32_t colour, uint32_t y) {
    return ((uint64_t)(2 * replica + colour) * lattice.size + y) * lattice.row_tiles;
}

#endif
