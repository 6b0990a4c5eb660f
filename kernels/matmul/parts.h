// Split K. A small C has too few tiles to give each multiprocessor of a GPU one. So each sum is cut
// into parts along k, and every part of a tile gets a group of its own, along the grid's third
// axis. Each part writes a whole copy of C, and add_parts() adds those up.
#ifndef MATMUL_PARTS_H
#define MATMUL_PARTS_H

#include "matmul/layout.h"

// Returns the product that this group's part computes.
static inline Product own_part(Product product, uint part_depth) {
    const uint part = get_group_id(2);
    const uint first = part * part_depth;
    product.depth = min(part_depth, product.depth - first);
    product.a.first += first;
    product.b.first += first * product.b.pitch;
    product.c.first += part * product.rows * product.c.pitch;
    return product;
}

#endif
