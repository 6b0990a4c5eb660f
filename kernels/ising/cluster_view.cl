// Draws the clusters of a Swendsen-Wang sweep, at one of its three stages.
#include "ising/clusters.h"

// Up spins have warm colours and down spins cool ones, so the spins can still be told apart. A hash
// of the root picks the shade. The ghost's cluster is grey.
static inline KsColour cluster_colour(int root, bool is_up) {
    if (root == GHOST)
        return is_up ? KS_RGBA(200, 196, 188, 255) : KS_RGBA(70, 72, 82, 255);
    uint hash = ((uint)root + 1) * 0x9E3779B1U;
    hash = (hash ^ hash >> 15) * 0x85EBCA6BU;
    const uint a = hash >> 24;
    const uint b = hash >> 16 & 255;
    return is_up ? KS_RGBA(255 - b / 6, 105 + a / 2, 30 + b * 5 / 8, 255)
                 : KS_RGBA(30 + b * 3 / 8, 56 + a / 2, 127 + (a + b) / 4, 255);
}

static inline KsColour spin_colour(bool is_up) {
    return is_up ? KS_RGBA(252, 178, 98, 255) : KS_RGBA(58, 62, 160, 255);
}

// Returns whether a cell of a site's square belongs to the site or to one of its bonds.
static inline bool is_covered(Bonds bonds, uint bit, uint across, uint down) {
    const uint side = SITE_CELLS - BOND_CELLS;
    if (across < side && down < side)
        return true;
    const uint offset = min(across, down); // From the side of the bond.
    return offset >= side / 3 && offset < side - side / 3 &&
           (across >= side ? bonds.right : bonds.down) & bit;
}

// A texel shows the site at its corner. The bonds are drawn only where no cell is left out.
kernel void draw_clusters(global KsColour *canvas, KsTexels texels, global const ushort *spins,
                          global const int *parents, global const Bonds *bonds, Lattice lattice,
                          uint replica, uint stage, uint inverts) {
    const uint texel_x = get_global_id(0);
    const uint texel_y = get_global_id(1);
    if (texel_x >= texels.width || texel_y >= texels.height)
        return;
    parents += replica * replica_words(lattice) * WORD_SPINS;
    bonds += replica * replica_words(lattice);

    const uint cell_x = texels.left + texel_x * texels.stride;
    const uint cell_y = texels.top + texel_y * texels.stride;
    const uint x = cell_x / SITE_CELLS;
    const uint y = cell_y / SITE_CELLS;
    const int site = site_at(lattice, x, y);
    const int root = root_of(parents, site);
    const uint bit = 1U << x % WORD_SPINS;
    const bool is_up =
        ((load_word(spins, lattice, replica, y, x / WORD_SPINS) & bit) != 0) != inverts;
    KsColour colour =
        stage == SHOW_LABELS
            ? cluster_colour(root, is_up)
            : spin_colour(is_up != (stage == SHOW_FLIPS && cluster_flips(bonds, root)));
    if (texels.stride <= BOND_CELLS &&
        !is_covered(bonds[site / WORD_SPINS], bit, cell_x % SITE_CELLS, cell_y % SITE_CELLS))
        colour = KS_RGBA(10, 12, 22, 255);
    canvas[texels.first + texel_y * texels.width + texel_x] = colour;
}

// Exchanges up and down in the picture that lattice.cl has drawn.
kernel void invert_texels(global uchar *canvas, KsTexels texels) {
    const uint x = get_global_id(0);
    const uint y = get_global_id(1);
    if (x < texels.width && y < texels.height)
        canvas[texels.first + (ulong)y * texels.width + x] ^= 255;
}
