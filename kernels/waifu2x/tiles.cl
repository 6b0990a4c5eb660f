// The waifu2x kernels that every rung uses: they copy a tile from the source into planes, and from
// the last layer's planes into the result.
#include "waifu2x/colour.h"

// Fills the network's input. The network takes the picture at its final size, enlarged by repeating
// each pixel (nearest neighbour).
kernel void cut_tile(global float *planes, global const KsColour *source, Picture picture,
                     Tile tile, uint length) {
    const uint pixel = get_global_id(0);
    if (pixel >= length)
        return;
    const int x = tile.box.x - tile.margin + (int)(pixel % tile.pitch);
    const int y = tile.box.y - tile.margin + (int)(pixel / tile.pitch);
    const Colour colour = read_source(source, picture, x / picture.scale, y / picture.scale);
    if (picture.planes == 1) {
        planes[pixel] = luma_of(colour);
        return;
    }
    for (int i = RED; i <= BLUE; i++)
        planes[i * tile.stride + pixel] = colour.channel[i];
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

// Builds the output picture: the network's result where it is done, and bicubic elsewhere.
kernel void compose(global KsColour *colours, global const KsColour *source,
                    global const float *result, Picture picture, KsBox last) {
    const int x = (int)get_global_id(0);
    const int y = (int)get_global_id(1);
    const int width = picture.width * picture.scale;
    if (x >= width || y >= picture.height * picture.scale)
        return;
    const Colour cubic = bicubic(source, picture, x, y);
    colours[y * width + x] = pack_rgba(
        is_in_finished_tile(last, x, y) ? apply_network(cubic, result, picture, x, y) : cubic);
}
