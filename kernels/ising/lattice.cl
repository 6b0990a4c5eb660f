// The Ising kernels that every rung uses: they initialise, measure, paint and draw the lattice.
#include "ising/tiles.h"
#include "random.h"

// Sets every spin up, or each one at random. A thread fills one tile of each colour.
kernel void start(global Tile *spins, Lattice lattice, uint all_up, KsRandom key) {
    const uint column = get_global_id(0);
    const uint y = get_global_id(1);
    if (column >= lattice.row_tiles || y >= lattice.size)
        return;

    const Tile valid = valid_lanes(lattice, column);
    for (uint colour = 0; colour < 2; colour++) {
        const ulong index = row_start(lattice, get_global_id(2), colour, y) + column;
        const RandomBlock random = random_block(key, index, 0);
        Tile tile;
        EACH_WORD (i) {
            tile.word[i] = (all_up ? ~0U : random.word[i]) & valid.word[i];
        }
        spins[index] = tile;
    }
}

// Counts opposed bonds and up spins. A thread sums a strip of rows privately, and then adds the
// result to its band's tally.
kernel void measure(global const Tile *spins, global Tally *tallies, Lattice lattice) {
    const uint column = get_global_id(0);
    const uint first_row = get_global_id(1) * lattice.strip_rows;
    const uint replica = get_global_id(2);
    if (column >= lattice.row_tiles || first_row >= lattice.size)
        return;

    const Tile valid = valid_lanes(lattice, column);
    global const Tile *other_colour = spins + row_start(lattice, replica, 0, 0);
    Tally tally = {0, {0, 0}};
    for (uint y = first_row; y < min(first_row + lattice.strip_rows, lattice.size); y++) {
        const Neighbours neighbours =
            neighbours_of(other_colour, lattice, column, y, y % 2 == 1, valid);
        tally_tile(&tally, spins[row_start(lattice, replica, 1, y) + column], &neighbours, valid);
    }
    add_tally(&tallies[band_of_group(lattice)], tally);
}

// Returns whether a point is within the brush's radius of its stroke. The arithmetic is in
// integers, so all devices agree.
static inline bool is_under_brush(Brush brush, long x, long y) {
    const long stroke_x = brush.to_x - brush.from_x;
    const long stroke_y = brush.to_y - brush.from_y;
    long dx = x - brush.from_x;
    long dy = y - brush.from_y;
    const long along = dx * stroke_x + dy * stroke_y;
    if (along >= stroke_x * stroke_x + stroke_y * stroke_y) {
        dx -= stroke_x;
        dy -= stroke_y;
    } else if (along > 0) {
        const long across = dx * stroke_y - dy * stroke_x;
        return -brush.radius_times_length <= across && across <= brush.radius_times_length;
    }
    return dx * dx + dy * dy <= brush.radius * brush.radius;
}

// Sets the spins under a stroke. A thread owns one word of one colour, and so needs no atomics.
kernel void paint(global uint *spins, Lattice lattice, Brush brush) {
    const uint word = brush.first_word + get_global_id(0);
    const uint y = brush.first_row + get_global_id(1);
    const uint colour = get_global_id(2);
    if (word >= lattice.row_tiles * TILE_WORDS || y >= lattice.size)
        return;

    uint covered = 0;
    for (uint lane = 0; lane < WORD_SPINS; lane++) {
        const uint x = 2 * (word * WORD_SPINS + lane) + (y + colour) % 2;
        if (x < lattice.size && is_under_brush(brush, 2 * (long)x + 1, 2 * (long)y + 1))
            covered |= 1U << lane;
    }
    const ulong index = row_start(lattice, brush.replica, colour, y) * TILE_WORDS + word;
    spins[index] = brush.up ? spins[index] | covered : spins[index] & ~covered;
}

// Counts the set bits of a row from `first` up to `end`, a word at a time.
static inline uint count_bits(global const uint *row, uint first, uint end) {
    uint count = 0;
    for (uint start = first - first % WORD_SPINS; start < end; start += WORD_SPINS) {
        const uint mask = low_bits((int)(end - start)) & ~low_bits((int)(first - start));
        count += popcount(row[start / WORD_SPINS] & mask);
    }
    return count;
}

// Downsamples the lattice to the screen: each texel is the fraction of its spins that are up. With
// `staggered`, the spins of colour 1 are inverted, so that an antiferromagnet's domains show.
kernel void draw(global uchar *canvas, KsTexels texels, global const uint *spins, Lattice lattice,
                 uint replica, uint staggered) {
    const uint texel_x = get_global_id(0);
    const uint texel_y = get_global_id(1);
    if (texel_x >= texels.width || texel_y >= texels.height)
        return;

    global uchar *texel = canvas + texels.first + (ulong)texel_y * texels.width + texel_x;
    const uint left = texels.left + texel_x * texels.stride;
    const uint top = texels.top + texel_y * texels.stride;
    if (texels.stride == 1) {
        const uint colour = (left + top) % 2;
        global const uint *row = spins + row_start(lattice, replica, colour, top) * TILE_WORDS;
        const uint up = row[left / 2 / WORD_SPINS] >> (left / 2 % WORD_SPINS) & 1;
        *texel = (uchar)(255 * (up ^ (staggered & colour)));
        return;
    }

    const uint right = min(left + texels.stride, lattice.size);
    const uint bottom = min(top + texels.stride, lattice.size);
    ulong up = 0;
    for (uint y = top; y < bottom; y++) {
        for (uint colour = 0; colour < 2; colour++) {
            global const uint *row = spins + row_start(lattice, replica, colour, y) * TILE_WORDS;
            const uint first = (left + 1 - (y + colour) % 2) / 2;
            const uint end = (right + 1 - (y + colour) % 2) / 2;
            const uint set = count_bits(row, first, end);
            up += staggered & colour ? end - first - set : set;
        }
    }
    const ulong area = (ulong)(right - left) * (bottom - top);
    *texel = (uchar)((255 * up + area / 2) / area);
}
