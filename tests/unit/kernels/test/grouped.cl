// The same as count.cl, but each work item does the cell of its mirror image in the group.
enum { MAX_GROUP_ITEMS = 24 };

static inline uint reversed(local const uint *numbers, uint own, uint count) {
    local const uint *last = numbers + count - 1;
    return *(last - own);
}

kernel void count_grouped(global uint *cells, uint width, uint height, uint depth) {
    local uint numbers[MAX_GROUP_ITEMS];
    const uint x = get_global_id(0);
    const uint y = get_global_id(1);
    const uint z = get_global_id(2);
    const uint own = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
                     get_local_id(0);
    numbers[own] = x < width && y < height && z < depth ? (z * height + y) * width + x + 1 : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint number =
        reversed(numbers, own, get_local_size(0) * get_local_size(1) * get_local_size(2));
    if (number != 0)
        atomic_add(&cells[number - 1], number);
}
