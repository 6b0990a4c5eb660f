// Adds each cell's number to it. The second axis goes by group, which slices must not disturb.
kernel void count(global uint *cells, uint width, uint height, uint depth) {
    const uint x = get_global_id(0);
    const uint y = get_group_id(1) * get_local_size(1) + get_local_id(1);
    const uint z = get_global_id(2);
    const uint cell = (z * height + y) * width + x;
    if (x < width && y < height && z < depth)
        atomic_add(&cells[cell], cell + 1);
}
