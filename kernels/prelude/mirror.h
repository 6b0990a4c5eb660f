// Reverses the numbering of the threads, so that a device runs them in another order. A kernel
// without data races gives the same result either way. To find races, --check builds each kernel
// file a second time with this header before it.
#if defined(__OPENCL_VERSION__)

#undef get_group_id
#define get_group_id(axis) \
    (get_global_offset(axis) / get_local_size(axis) + get_num_groups(axis) - 1 - get_group_id(axis))
#define get_local_id(axis) (get_local_size(axis) - 1 - get_local_id(axis))
#define get_global_id(axis) \
    (2 * get_global_offset(axis) + get_global_size(axis) - 1 - get_global_id(axis))
#define get_local_linear_id() \
    (get_local_size(0) * get_local_size(1) * get_local_size(2) - 1 - get_local_linear_id())
#define get_global_linear_id() \
    (get_global_size(0) * get_global_size(1) * get_global_size(2) - 1 - get_global_linear_id())

#else

static __device__ inline KsIndex ks_backwards(KsIndex index, dim3 count) {
    return {count.x - 1 - index.x, count.y - 1 - index.y, count.z - 1 - index.z};
}
#define blockIdx ks_backwards(blockIdx, gridDim)
#ifdef KS_OPENCL_C // Only blocks are reversed in CUDA C, which may rely on who shares a warp.
#define threadIdx ks_backwards(threadIdx, blockDim)
#endif

#endif
