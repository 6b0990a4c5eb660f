// The wave equation on a drum skin that is fixed at its edges, by leapfrog.

kernel void pluck(global float *now, global float *before, int size, float x, float y) {
    const int column = get_global_id(0);
    const int row = get_global_id(1);
    if (column >= size || row >= size)
        return;
    const float reach = hypot((float)column - x, (float)row - y) / 4;
    const float bump = reach < 4 ? exp(-reach * reach) : 0;
    now[row * size + column] += bump;
    before[row * size + column] += bump;
}

// Each cell's next height takes the place of its last, which no other cell needs.
kernel void advance(global float *before, global const float *now, int size, float stiffness) {
    const int column = get_global_id(0);
    const int row = get_global_id(1);
    if (column >= size || row >= size)
        return;
    const int i = row * size + column;
    const float around = (column > 0 ? now[i - 1] : 0) + (column < size - 1 ? now[i + 1] : 0) +
                         (row > 0 ? now[i - size] : 0) + (row < size - 1 ? now[i + size] : 0);
    before[i] = 2 * now[i] - before[i] + stiffness * (around - 4 * now[i]);
}

kernel void listen(global float *heard, global const float *now, int size) {
    *heard = now[size / 2 * size + size / 2];
}

kernel void shade(global uchar *canvas, KsTexels texels, global const float *now, int size) {
    const uint x = get_global_id(0);
    const uint y = get_global_id(1);
    if (x >= texels.width || y >= texels.height)
        return;
    const float height =
        now[(texels.top + y * texels.stride) * size + texels.left + x * texels.stride];
    canvas[texels.first + y * texels.width + x] = (uchar)clamp(100 + 1500 * height, 0.0F, 255.0F);
}
