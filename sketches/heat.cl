// Heat spreads through a plate from burners that circle in it. Drag to warm it.
//
//: title Heat diffusion
//: param size = 512, 16 to 8192         "Cells on a side."
//: param rate = 0.2, 0 to 0.3           "How fast heat spreads. Above 0.25 the method blows up."
//: param cooling = 0.0003, 0 to 0.01    "The share of its heat that a cell loses in a step."
//: buffer float heat[size][size]        "The temperature."
//: scratch float next[size][size]       "The same, a step later."
//: step diffuse
//: step swap heat, next
//: drag warm
//: view heat 0 to 1
//: speed 16

// Each cell moves towards the mean of its four neighbours. It writes to a second buffer, as those
// neighbours are reading its old value at the same time.
kernel void diffuse(global float *next, global const float *heat, int width, int height, float rate,
                    float cooling, int step) {
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    const float here = heat[y * width + x];
    const float around = heat[y * width + max(x - 1, 0)] + heat[y * width + min(x + 1, width - 1)] +
                         heat[max(y - 1, 0) * width + x] + heat[min(y + 1, height - 1) * width + x];
    const float u = ((float)x + 0.5F) / (float)width - 0.5F;
    const float v = ((float)y + 0.5F) / (float)height - 0.5F;
    next[y * width + x] = (here + rate * (around - 4 * here)) * (1 - cooling);
    for (int burner = 1; burner <= 3; burner++) { // Each is a stretch of a ring, and goes round it.
        const float out = (u * u + v * v) / (float)(burner * burner) / 0.0169F - 1;
        if (fabs(out) * (float)burner < 0.3F &&
            cos(atan2(v, u) - (float)(step % 6283) * 0.001F * (float)(5 - burner)) > 0.98F)
            next[y * width + x] = 1;
    }
}

kernel void warm(global float *heat, int width, float x, float y, float radius) {
    const int column = get_global_id(0);
    const int row = get_global_id(1);
    if (hypot((float)column - x, (float)row - y) < radius)
        heat[row * width + column] = 1;
}
