// How the Ising sim lays out its data. The host code and the kernels both compile this file.
//
// Colour the lattice like a chessboard: site (x, y) has colour (x + y) % 2. A site's neighbours all
// have the other colour, so all the sites of one colour can be updated at once. The colours are
// stored apart, one bit a spin, set for up:
//
//     spins[replica][colour][y][x / 2]
//
// A replica is one of several independent lattices. A row is padded with zeros to whole tiles.
#ifndef ISING_LAYOUT_H
#define ISING_LAYOUT_H

enum {
    WORD_SPINS = 32,
    TILE_WORDS = 4,
    TILE_SPINS = TILE_WORDS * WORD_SPINS,

    // All that decides a spin's fate: how many neighbours oppose it (0 to 4), plus 5 if it is up.
    SITUATIONS = 10,
    SITUATION_UP = 5,

    PLANES = 7, // The leading binary digits of a probability that `packed` treats 32 at a time.
};

typedef struct {
    uint32_t size;       // Spins on a side.
    uint32_t row_tiles;  // Tiles in a row of one colour.
    uint32_t strip_rows; // Rows that one work item walks down. Even.
    uint32_t band_shift; // A band is 2^band_shift rows, with one Odds and one Tally of its own.
    uint32_t bands;      // Bands in a replica.
} Lattice;

// The chance of a flip in each situation, in the two forms that the rungs want.
typedef struct {
    uint64_t threshold[SITUATIONS]; // Times 2^32.

    uint32_t certain[SITUATIONS];       // All ones if the chance is 1.
    uint32_t digit[PLANES][SITUATIONS]; // All ones if that binary digit is 1. Plane 0 is worth 1/2.
    uint32_t rest[SITUATIONS];          // The 32 digits after those.
} Odds;

// What a band adds to the energy and the magnetization.
typedef struct {
    uint32_t opposed_bonds;
    uint32_t up[2]; // For each colour.
} Tally;

// A stroke of the brush, in half spins from the corner of a replica, so that centres are whole.
typedef struct {
    int64_t from_x, from_y, to_x, to_y;
    int64_t radius;
    int64_t reach;                  // The radius times the stroke's length.
    uint32_t first_word, first_row; // The corner of the launch.
    uint32_t replica;
    uint32_t up;
} Brush;

// Where a row of one colour begins, in tiles.
static inline uint64_t row_start(Lattice lattice, uint32_t replica, uint32_t colour, uint32_t y) {
    return ((uint64_t)(2 * replica + colour) * lattice.size + y) * lattice.row_tiles;
}

#endif
