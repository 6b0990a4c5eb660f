// Conway's Game of Life, on a grid that wraps round. Drag to sow more.
//
//: title Game of Life
//: param size = 256, 8 to 8192        "Cells on a side."
//: param density = 0.3, 0 to 1        "The share of cells that start alive."
//: buffer uchar cells[size][size]     "255 if alive. The dead fade to 0."
//: scratch uchar next[size][size]     "The next generation."
//: result uint alive                  "How many cells are."
//: start sow
//: step live
//: step swap cells, next
//: drag brush
//: view cells 0 to 255
//: speed 0.5
#include "random.h"

#define ALIVE 255

kernel void sow(global uchar *cells, int width, float density, KsRandom key) {
    const int i = get_global_id(1) * width + get_global_id(0);
    cells[i] = (float)(random_block(key, i, 0).word[0] >> 8) < density * 0x1p24F ? ALIVE : 0;
}

// A cell is born with three live neighbours, and survives with two or three.
kernel void live(global uchar *next, global const uchar *cells, global uint *alive, int width,
                 int height) {
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    const int was = cells[y * width + x];
    int neighbours = -(was == ALIVE);
    for (int row = y + height - 1; row <= y + height + 1; row++)
        for (int column = x + width - 1; column <= x + width + 1; column++)
            neighbours += cells[row % height * width + column % width] == ALIVE;
    const bool lives = neighbours == 3 || (neighbours == 2 && was == ALIVE);
    next[y * width + x] = lives ? ALIVE : min(was, 120) * 15 / 16;
    if (lives)
        atomic_inc(alive);
}

kernel void brush(global uchar *cells, int width, float x, float y, float radius, KsRandom key) {
    const int column = get_global_id(0);
    const int row = get_global_id(1);
    if (hypot((float)column - x, (float)row - y) < radius)
        cells[row * width + column] =
            random_block(key, row * width + column, 0).word[0] % 2 * ALIVE;
}
