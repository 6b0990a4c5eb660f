// Stands in for <cooperative_groups.h> on the simt device, with its reduce.h and scan.h: blocks,
// tiles of up to a warp, and the lanes that happen to be together.
namespace cooperative_groups {

static inline unsigned ks_rank_in_block() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
static inline unsigned ks_block_size() {
    return blockDim.x * blockDim.y * blockDim.z;
}
static inline unsigned ks_lane() {
    return ks_rank_in_block() % warpSize;
}

// Some lanes of a warp, or with a mask of 0 the whole block.
class thread_group {
  public:
    unsigned mask;
    explicit thread_group(unsigned mask) : mask(mask) {
    }
    unsigned size() const {
        return mask ? __popc(mask) : ks_block_size();
    }
    unsigned num_threads() const {
        return size();
    }
    unsigned thread_rank() const {
        return mask ? __popc(mask & ((1U << ks_lane()) - 1)) : ks_rank_in_block();
    }
    void sync() const {
        mask ? __syncwarp(mask) : __syncthreads();
    }
};

class thread_block : public thread_group {
  public:
    thread_block() : thread_group(0) {
    }
    static unsigned size() {
        return ks_block_size();
    }
    static unsigned num_threads() {
        return ks_block_size();
    }
    static unsigned thread_rank() {
        return ks_rank_in_block();
    }
    static void sync() {
        __syncthreads();
    }
    static dim3 group_index() {
        return blockIdx;
    }
    static dim3 thread_index() {
        return threadIdx;
    }
    static dim3 group_dim() {
        return blockDim;
    }
    static dim3 dim_threads() {
        return blockDim;
    }
};

// It has no sync(), which needs a cooperative launch.
struct grid_group {
    static ks_ulong num_blocks() {
        return (ks_ulong)gridDim.x * gridDim.y * gridDim.z;
    }
    static ks_ulong block_rank() {
        return blockIdx.x + gridDim.x * (blockIdx.y + (ks_ulong)gridDim.y * blockIdx.z);
    }
    static ks_ulong size() {
        return num_blocks() * ks_block_size();
    }
    static ks_ulong num_threads() {
        return size();
    }
    static ks_ulong thread_rank() {
        return block_rank() * ks_block_size() + ks_rank_in_block();
    }
    static dim3 block_index() {
        return blockIdx;
    }
    static dim3 dim_blocks() {
        return gridDim;
    }
};

// Lanes of one warp. A thread's rank counts the group's lanes below its own.
class coalesced_group : public thread_group {
  public:
    unsigned meta_rank, meta_size;
    explicit coalesced_group(unsigned mask, unsigned meta_rank = 0, unsigned meta_size = 1)
        : thread_group(mask), meta_rank(meta_rank), meta_size(meta_size) {
    }
    unsigned meta_group_rank() const {
        return meta_rank;
    }
    unsigned meta_group_size() const {
        return meta_size;
    }
    void sync() const {
        __syncwarp(mask);
    }

    // Any type is shuffled a word at a time.
    template <typename T> T shfl(T value, unsigned rank) const {
        const unsigned lane =
            is_contiguous() ? __ffs(mask) - 1 + rank % size() : __fns(mask, 0, rank % size() + 1);
        T result = value;
        for (size_t at = 0; at < sizeof value; at += 4) {
            unsigned word = 0;
            __builtin_memcpy(&word, (char *)&value + at, sizeof value < 4 ? sizeof value : 4);
            word = __shfl_sync(mask, word, lane);
            __builtin_memcpy((char *)&result + at, &word, sizeof value < 4 ? sizeof value : 4);
        }
        return result;
    }
    template <typename T> T shfl_up(T value, unsigned delta) const {
        return shfl(value, thread_rank() - (thread_rank() >= delta ? delta : 0));
    }
    template <typename T> T shfl_down(T value, unsigned delta) const {
        return shfl(value, thread_rank() + (thread_rank() + delta < size() ? delta : 0));
    }
    template <typename T> T shfl_xor(T value, unsigned bits) const {
        return shfl(value, thread_rank() ^ bits);
    }

    int any(int predicate) const {
        return __any_sync(mask, predicate);
    }
    int all(int predicate) const {
        return __all_sync(mask, predicate);
    }
    unsigned ballot(int predicate) const {
        return by_rank(__ballot_sync(mask, predicate));
    }
    template <typename T> unsigned match_any(T value) const {
        return by_rank(__match_any_sync(mask, value));
    }
    template <typename T> unsigned match_all(T value, int &are_equal) const {
        return by_rank(__match_all_sync(mask, value, &are_equal));
    }

  private:
    bool is_contiguous() const {
        return (mask & (mask + (mask & -mask))) == 0;
    }

    // Turns a bit for each lane into a bit for each rank.
    unsigned by_rank(unsigned lanes) const {
        if (is_contiguous())
            return lanes >> (__ffs(mask) - 1);
        unsigned ranks = 0;
        for (unsigned left = mask, rank = 0; left; left &= left - 1, rank++)
            ranks |= (lanes >> (__ffs(left) - 1) & 1) << rank;
        return ranks;
    }
};

static inline coalesced_group ks_tile(const thread_group &parent, unsigned size) {
    const unsigned mask = -1U >> (warpSize - size) << (ks_lane() / size * size);
    return coalesced_group(mask, parent.thread_rank() / size, (parent.size() + size - 1) / size);
}

template <unsigned Size, typename Parent = void> class thread_block_tile : public coalesced_group {
    static_assert(Size <= warpSize, "simt has tiles of at most a warp");

  public:
    explicit thread_block_tile(const thread_group &parent)
        : coalesced_group(ks_tile(parent, Size)) {
    }
    template <typename Other>
    thread_block_tile(const thread_block_tile<Size, Other> &same) : coalesced_group(same) {
    }
    static constexpr unsigned size() {
        return Size;
    }
    static constexpr unsigned num_threads() {
        return Size;
    }
    static unsigned thread_rank() {
        return ks_lane() % Size;
    }
};

static inline thread_block this_thread_block() {
    return {};
}
static inline grid_group this_grid() {
    return {};
}
static inline coalesced_group coalesced_threads() {
    return coalesced_group(__activemask());
}
static inline coalesced_group tiled_partition(const thread_group &parent, unsigned size) {
    return ks_tile(parent, size);
}
template <unsigned Size, typename Parent>
static inline thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
    return thread_block_tile<Size, Parent>(parent);
}
static inline coalesced_group labeled_partition(const coalesced_group &parent, int label) {
    return coalesced_group(__match_any_sync(parent.mask, label));
}
static inline coalesced_group binary_partition(const coalesced_group &parent, bool label) {
    return labeled_partition(parent, label);
}

template <typename Group> static inline void sync(const Group &group) {
    group.sync();
}
template <typename Group> static inline auto thread_rank(const Group &group) {
    return group.thread_rank();
}
template <typename Group> static inline auto group_size(const Group &group) {
    return group.size();
}

#define KS_OPERATOR(name, formula)      \
    template <typename T> struct name { \
        T operator()(T a, T b) const {  \
            return formula;             \
        }                               \
    };
KS_OPERATOR(plus, a + b)
KS_OPERATOR(less, b < a ? b : a)
KS_OPERATOR(greater, a < b ? b : a)
KS_OPERATOR(bit_and, a &b)
KS_OPERATOR(bit_or, a | b)
KS_OPERATOR(bit_xor, a ^ b)

template <typename T, typename Operator = plus<T>>
static inline T inclusive_scan(const coalesced_group &group, T value, Operator combine = {}) {
    for (unsigned delta = 1; delta < group.size(); delta *= 2) {
        const T below = group.shfl_up(value, delta);
        if (group.thread_rank() >= delta)
            value = combine(value, below);
    }
    return value;
}

template <typename T, typename Operator = plus<T>>
static inline T exclusive_scan(const coalesced_group &group, T value, Operator combine = {}) {
    const T below = group.shfl_up(inclusive_scan(group, value, combine), 1);
    return group.thread_rank() > 0 ? below : T();
}

// A whole tile is summed in the order of a butterfly, as on a GPU. The last parameter keeps a
// user's own reduce(), whose third argument is no function, from being taken for this one.
template <typename T, typename Operator, typename = decltype((*(Operator *)0)(*(T *)0, *(T *)0))>
static inline T reduce(const coalesced_group &group, T value, Operator combine) {
    if (__popc(group.size()) != 1)
        return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
    for (unsigned bit = group.size() / 2; bit > 0; bit /= 2)
        value = combine(value, group.shfl_xor(value, bit));
    return value;
}

} // namespace cooperative_groups
