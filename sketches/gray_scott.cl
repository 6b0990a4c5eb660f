// Two chemicals react and spread, and grow into coral, spots or stripes. Drag to add some.
//
//: title Gray-Scott
//: param size = 256, 16 to 8192           "Cells on a side."
//: param feed = 0.0545, 0.01 to 0.09      "How fast u is topped up. Try 0.03."
//: param kill = 0.062, 0.04 to 0.07       "How fast v is taken away."
//: buffer float2 blend[size][size]        "The concentrations u and v."
//: scratch float2 next[size][size]        "The same, a step later."
//: start sow
//: step react
//: step swap blend, next
//: drag pour
//: view blend.y 0 to 0.4
//: view blend.x 0.3 to 1
//: speed 16
#include "random.h"

kernel void sow(global float2 *blend, int width, KsRandom key) {
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    const int patch = y / 6 * width + x / 6;
    const bool is_seed = patch == 0 || random_block(key, patch, 0).word[0] % 80 == 0;
    blend[y * width + x] = is_seed ? (float2)(0.5F, 0.5F) : (float2)(1.0F, 0.0F);
}

// One u and two v make three v. The u spreads twice as fast.
kernel void react(global float2 *next, global const float2 *blend, int width, int height,
                  float feed, float kill) {
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    const float2 here = blend[y * width + x];
    const float2 left = blend[y * width + (x > 0 ? x : width) - 1];
    const float2 right = blend[y * width + (x + 1 < width ? x + 1 : 0)];
    const float2 up = blend[((y > 0 ? y : height) - 1) * width + x];
    const float2 down = blend[(y + 1 < height ? y + 1 : 0) * width + x];
    const float reacted = here.x * here.y * here.y;
    const float u = here.x + 0.2F * (left.x + right.x + up.x + down.x - 4 * here.x);
    const float v = here.y + 0.1F * (left.y + right.y + up.y + down.y - 4 * here.y);
    next[y * width + x] =
        (float2)(u - reacted + feed * (1 - here.x), v + reacted - (feed + kill) * here.y);
}

kernel void pour(global float2 *blend, int width, float x, float y, float radius) {
    if (hypot((float)get_global_id(0) - x, (float)get_global_id(1) - y) < radius)
        blend[get_global_id(1) * width + get_global_id(0)] = (float2)(0.5F, 0.5F);
}
