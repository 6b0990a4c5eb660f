// The kernels of tiles.cl that touch pixels, for a picture with 16 bits in each channel. The
// network itself works on floats, and is the same at any depth.
#define DEEP_PIXELS
#include "waifu2x/colour.h"

kernel void cut_deep_tile(global float *planes, global const ulong *source, Picture picture,
                          Tile tile, uint length) {
    const uint entry = get_global_id(0);
    if (entry < length)
        cut_entry(planes, source, picture, tile, entry);
}

kernel void compose_deep(global ulong *colours, global const ulong *source,
                         global const float *result, Picture picture, KsBox last) {
    const int x = (int)get_global_id(0);
    const int y = (int)get_global_id(1);
    const int width = picture.width * picture.scale;
    if (x < width && y < picture.height * picture.scale)
        colours[y * width + x] = output_pixel(source, result, picture, last, x, y);
}
