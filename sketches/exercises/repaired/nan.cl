// A stone sends out waves, which are smoothed a little at every step.
//
//: buffer float waves[128][128]
//: scratch float next[128][128]
//: step radiate
//: step swap waves, next
//: view waves -0.3 to 1
//: speed 0.5

kernel void radiate(global float *next, global const float *waves, int width, int step) {
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    const float stone_x = 40 + 0.125F * (float)(step % 400);
    const float stone_y = 57.5F + 0.0625F * (float)(step % 400);
    const float reach = hypot((float)x - stone_x, (float)y - stone_y) / 3;
    const float wave = reach > 0 ? sin(reach) / reach : 1; // On the stone, that would be 0 / 0.
    const float around =
        waves[y * width + max(x - 1, 0)] + waves[y * width + min(x + 1, width - 1)] +
        waves[max(y - 1, 0) * width + x] + waves[min(y + 1, width - 1) * width + x];
    next[y * width + x] = wave / 2 + around / 8;
}
