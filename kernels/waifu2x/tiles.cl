// The waifu2x kernels that every rung uses: they copy a tile from the source into planes, and from
// the last layer's planes into the result.
#include "waifu2x/colour.h"

// Fills the network's input.
kernel void cut_tile(global float *planes, global const KsColour *source, Picture picture,
                     Tile tile, uint length) {
    const uint entry = get_global_id(0);
    if (entry < length)
        cut_entry(planes, source, picture, tile, entry);
}

kernel void paste_tile(global float *result, global const float *planes, Picture picture,
                       Tile tile) {
    const int x = (int)get_global_id(0);
    const int y = (int)get_global_id(1);
    const int plane = (int)get_global_id(2);
    if (x >= tile.box.width || y >= tile.box.height)
        return;
    const int row = plane * picture.height * picture.scale + tile.box.y + y;
    result[row * picture.width * picture.scale + tile.box.x + x] =
        clamp(planes[plane * tile.stride + y * tile.pitch + x], 0.0F, 1.0F);
}

// Copies a layer's output planes for the layer view. `tile.margin` must be the halo that the layers
// so far have left.
kernel void keep_features(global float *features, global const float *planes, Tile tile,
                          uint first) {
    const uint x = get_global_id(0);
    const uint y = get_global_id(1);
    const uint plane = get_global_id(2);
    features[((first + plane) * PATCH_SIDE + y) * PATCH_SIDE + x] =
        planes[plane * tile.stride + (y + tile.margin) * tile.pitch + x + tile.margin];
}

// Builds the output picture.
kernel void compose(global KsColour *colours, global const KsColour *source,
                    global const float *result, Picture picture, KsBox last) {
    const int x = (int)get_global_id(0);
    const int y = (int)get_global_id(1);
    const int width = picture.width * picture.scale;
    if (x < width && y < picture.height * picture.scale)
        colours[y * width + x] = output_pixel(source, result, picture, last, x, y);
}
