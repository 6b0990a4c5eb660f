// Exercise: this should mirror a picture in its diagonal. Why is every tile torn?
//
//: buffer float picture[256][256]
//: buffer float mirrored[256][256]
//: start draw_rings
//: step transpose group TILE, TILE
//: view mirrored 0 to 1
//: view picture 0 to 1

#define TILE 16

kernel void draw_rings(global float *picture, int width) {
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    picture[y * width + x] = 0.5F + 0.5F * cos(hypot((float)x - 90, (float)y - 70) / 6);
}

// A group reads a tile by rows and writes it by rows, and turns it over in local memory.
kernel void transpose(global float *mirrored, global const float *picture, int width) {
    local float tile[TILE][TILE];
    const int x = get_local_id(0);
    const int y = get_local_id(1);
    const int left = get_group_id(0) * TILE;
    const int top = get_group_id(1) * TILE;
    tile[y][x] = picture[(top + y) * width + left + x];
    mirrored[(left + y) * width + top + x] = tile[x][y];
}
