// What every rung needs: from the source into a tile, and from a tile into the result.
#include "waifu2x/colour.h"

// The network is given the picture at its final size, with each pixel repeated.
kernel void cut_tile(global float *planes, global const KsColour *source, Picture picture,
                     Tile tile, uint length) {
    const uint pixel = get_global_id(0);
    if (pixel >= length)
        return;
    const int x = tile.box.x - tile.margin + (int)(pixel % tile.pitch);
    const int y = tile.box.y - tile.margin + (int)(pixel / tile.pitch);
    const Colour colour = source_at(source, picture, x / picture.scale, y / picture.scale);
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

// `tile.margin` is what the layers so far have left of it.
kernel void keep_features(global float *features, global const float *planes, Tile tile,
                          uint first) {
    const uint x = get_global_id(0);
    const uint y = get_global_id(1);
    const uint plane = get_global_id(2);
    features[((first + plane) * PATCH + y) * PATCH + x] =
        planes[plane * tile.stride + (y + tile.margin) * tile.pitch + x + tile.margin];
}

kernel void compose(global KsColour *colours, global const KsColour *source,
                    global const float *result, Picture picture, KsBox last) {
    const int x = (int)get_global_id(0);
    const int y = (int)get_global_id(1);
    const int width = picture.width * picture.scale;
    if (x >= width || y >= picture.height * picture.scale)
        return;
    const Colour cubic = bicubic(source, picture, x, y);
    colours[y * width + x] =
        bytes_of(is_done(last, x, y) ? with_network(cubic, result, picture, x, y) : cubic);
}
