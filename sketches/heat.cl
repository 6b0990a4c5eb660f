// Heat spreads through a plate from three burners that roam over it. Drag to warm it.
//
//: title Heat diffusion
//: param size = 256, 32 to 8192         "Cells on a side."
//: param rate = 0.2, 0 to 0.3           "How fast heat spreads. Above 0.25 the method blows up."
//: param cooling = 0.001, 0 to 0.01     "The share of its heat that a cell loses in a step."
//: buffer float heat[size][size]        "The temperature."
//: scratch float next[size][size]       "The same, a step later."
//: step burn over size / 16, size / 16, 3
//: step diffuse
//: step swap heat, next
//: drag warm
//: view heat 0 to 1
//: speed 8

// Each cell moves towards the mean of its four neighbours. It writes to a second buffer, as those
// neighbours are reading its old value at the same time.
kernel void diffuse(global float *next, global const float *heat, int width, int height, float rate,
                    float cooling) {
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    const int i = y * width + x;
    const float around = heat[i - (x > 0)] + heat[i + (x < width - 1)] + heat[i - (y > 0) * width] +
                         heat[i + (y < height - 1) * width];
    const float room = 0.01F;
    next[i] = heat[i] + rate * (around - 4 * heat[i]) + cooling * (room - heat[i]);
}

// A square of items for each burner, which bounces off the edges as a billiard ball does.
kernel void burn(global float *heat, int size, int step) {
    const int side = get_global_size(0);
    const int burner = get_global_id(2);
    const int across = get_global_id(0);
    const int down = get_global_id(1);
    const int span = size - side;
    const int left = (int)abs((step / (4 + burner) + burner * span / 2) % (2 * span) - span);
    const int top =
        (int)abs((step / (7 - 2 * burner) + span / 3 + burner * span) % (2 * span) - span);
    if (hypot((float)(2 * across + 1 - side), (float)(2 * down + 1 - side)) < (float)side)
        heat[(top + down) * size + left + across] = 1;
}

kernel void warm(global float *heat, int width, float x, float y, float radius) {
    if (hypot((float)get_global_id(0) - x, (float)get_global_id(1) - y) < radius)
        heat[get_global_id(1) * width + get_global_id(0)] = 1;
}
