// Ripples, on a grid that does not divide into whole groups.
//
//: param size = 100, 1 to 4096
//: buffer float water[size][size]
//: step ripple over size * size group 64
//: view water -1 to 1

kernel void ripple(global float *water, int size, int step) {
    const int i = get_global_id(0);
    if (i >= size * size) // The last group has items to spare.
        return;
    const int x = i % size - size / 2;
    const int y = i / size - size / 2;
    water[i] = sin(hypot((float)x, (float)y) / 2 - (float)step / 10);
}
