// Six ways to sort, from a sorting network to a radix sort that reads each key five times.
//
//: title Sorting
//: about Each dot is a key, with its place from left to right and its value upwards. The dim dots are the input, and the bright curve is the same keys after sorting.
//: param n = 16384, 1 to 134217728        "How many keys."
//: buffer float picture[ROWS][COLUMNS]   "The keys as dots."
//: buffer unsigned in[n]                 "The keys."
//: buffer unsigned out[n]                "The same keys, in order."
//: scratch unsigned other[n]             "Where a pass writes the keys, which then become 'out'."
//: scratch unsigned counts[DIGITS][TILES] "How many keys of each tile have each digit, and then how many of the tiles before it."
//: scratch unsigned totals[PASSES][DIGITS] "How many keys have each digit."
//: scratch unsigned states[TILES + 1][DIGITS] "What each tile has published."
//: scratch unsigned long long balance    "A checksum of the input, less that of the output."
//: result int wrong                      "The keys that are out of order, and 1 if any is lost."
//: rate 1e-6 * n "M keys/s"
//: preset large "Large enough to keep a GPU busy." n=4194304
//: bench n=67108864
//: view picture 0 to 1
//: view out
//: view in
//: start fill group 256
//: check fill group 256
//
//: rung bitonic    "A network of compare-and-swap steps, each of them a launch over global memory."
//: step copy group BLOCK
//: step for (run = 2; run < 2 * n; run *= 2)
//: step     for (gap = run / 2; gap > 0; gap /= 2)
//: step         swap_pairs(out, n, run, gap) over n group BLOCK
//: step     end
//: step end
//: rung shared     "The steps with short gaps stay within a tile, and run in shared memory."
//: step copy group BLOCK
//: step for (run = 2; run < 2 * n; run *= 2)
//: step     for (gap = run / 2; gap >= RUN_TILE; gap /= 2)
//: step         swap_pairs(out, n, run, gap) over n group BLOCK
//: step     end
//: step     swap_in_tiles(out, n, run) over (n + RUN_TILE - 1) / RUN_TILE * BLOCK group BLOCK
//: step end
//: rung radix      "Four passes, each of which counts one byte's values and moves every key to its place."
//: step copy group BLOCK
//: step for (shift = 0; shift < 32; shift += 8)
//: step     clear counts
//: step     count_globally(counts, out, n, shift) over TILES * BLOCK group BLOCK
//: step     scan_counts(counts, totals, TILES) over DIGITS * BLOCK group BLOCK
//: step     scatter(other, out, counts, totals, n, shift) over TILES * BLOCK group BLOCK
//: step     swap out, other
//: step end
//: rung private    "Each block counts in shared memory, and writes its counts once."
//: step copy group BLOCK
//: step for (shift = 0; shift < 32; shift += 8)
//: step     count_privately(counts, out, n, shift) over TILES * BLOCK group BLOCK
//: step     scan_counts(counts, totals, TILES) over DIGITS * BLOCK group BLOCK
//: step     scatter(other, out, counts, totals, n, shift) over TILES * BLOCK group BLOCK
//: step     swap out, other
//: step end
//: rung coalesced  "Each tile is sorted in shared memory first, so that neighbours are written together."
//: step count_privately(counts, in, n, 0) over TILES * BLOCK group BLOCK
//: step scan_counts(counts, totals, TILES) over DIGITS * BLOCK group BLOCK
//: step scatter_in_order(out, in, counts, totals, n, 0) over TILES * BLOCK group BLOCK
//: step for (shift = 8; shift < 32; shift += 8)
//: step     count_privately(counts, out, n, shift) over TILES * BLOCK group BLOCK
//: step     scan_counts(counts, totals, TILES) over DIGITS * BLOCK group BLOCK
//: step     scatter_in_order(other, out, counts, totals, n, shift) over TILES * BLOCK group BLOCK
//: step     swap out, other
//: step end
//: rung look-back  "Each tile gets its places from the tiles before it as they run, so the keys are counted only once."
//: step clear totals
//: step count_all(totals, in, n) over (TILES + COUNTED - 1) / COUNTED * BLOCK group BLOCK
//: step clear states
//: step look_back(out, states, in, totals, n, 0) over TILES * BLOCK group BLOCK
//: step for (shift = 8; shift < 32; shift += 8)
//: step     clear states
//: step     look_back(other, states, out, totals, n, shift) over TILES * BLOCK group BLOCK
//: step     swap out, other
//: step end
//
//: check clear balance
//: check compare group 256
//: check count_losses over 1
//: check clear picture
//: check draw(picture, in, n, 0.42) over COLUMNS * DOTS group 256
//: check draw(picture, out, n, 1) over COLUMNS * DOTS group 256
//: assert wrong == 0

#define BLOCK 256
#define WARP 32
#define WARPS (BLOCK / WARP)
#define ALL_LANES 0xFFFFFFFF
#define RUN_TILE 4096 // The keys for each block of the bitonic sort, which needs a power of 2.
#define EACH 24       // The keys for each thread of the radix sort.
#define TILE (BLOCK * EACH)
#define TILES ((n + TILE - 1) / TILE)
#define DIGITS 256 // The values of a byte. A block has a thread for each.
#define PASSES 4
#define COUNTED 4 // The tiles for each block of `count_all`.
#define LAST_KEY 0xFFFFFFFF
#define COLUMNS 384
#define ROWS 256
#define DOTS 16 // In each column of the picture.

// Bitonic sort merges sorted runs of 2, 4, 8… keys. A merge first compares each key with its mirror
// image in the run, and then with the key `gap` away, for ever smaller gaps. Which keys meet never
// depends on their values, so all pairs can be compared at once. But there are (log n)² / 2 steps.

__global__ void copy(unsigned *out, const unsigned *in, int n) {
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n)
        out[i] = in[i];
}

// A place beyond the end counts as holding the largest key, so it is never swapped.
__device__ void order_pair(unsigned *keys, int count, int pair, int run, int gap) {
    const int low = 2 * pair - (pair & (gap - 1));
    const int high = gap == run / 2 ? low ^ (run - 1) : low + gap;
    if (high >= count)
        return;
    const unsigned a = keys[low], b = keys[high];
    if (a > b) {
        keys[low] = b;
        keys[high] = a;
    }
}

__global__ void swap_pairs(unsigned *keys, int n, int run, int gap) {
    order_pair(keys, n, blockIdx.x * BLOCK + threadIdx.x, run, gap);
}

// A barrier takes the place of the end of a launch, so one trip through memory does up to 12 steps.
__global__ void swap_in_tiles(unsigned *keys, int n, int run) {
    __shared__ unsigned tile[RUN_TILE];
    const int first = blockIdx.x * RUN_TILE;
    const int count = min(RUN_TILE, n - first);
    for (int i = threadIdx.x; i < count; i += BLOCK)
        tile[i] = keys[first + i];
    __syncthreads();
    for (int gap = min(run, RUN_TILE) / 2; gap > 0; gap /= 2) {
        for (int pair = threadIdx.x; pair < RUN_TILE / 2; pair += BLOCK)
            order_pair(tile, count, pair, run, gap);
        __syncthreads();
    }
    for (int i = threadIdx.x; i < count; i += BLOCK)
        keys[first + i] = tile[i];
}

// Radix sort compares nothing. It orders the keys by their lowest byte, then by the next, and so
// on, and keeps keys with equal bytes in the order that they had. A key's new place is the number
// of keys with a smaller digit, plus those with the same digit in earlier tiles, plus those earlier
// in its own.

__device__ int digit_of(unsigned key, int shift) {
    return key >> shift & (DIGITS - 1);
}

// A warp has EACH rows of 32 neighbouring keys.
__device__ int place_of(int tile, int row) {
    return tile * TILE + (threadIdx.x / WARP * EACH + row) * WARP + threadIdx.x % WARP;
}

__device__ void load_keys(unsigned own[EACH], const unsigned *keys, int n, int tile) {
#pragma unroll
    for (int row = 0; row < EACH; row++)
        own[row] = place_of(tile, row) < n ? keys[place_of(tile, row)] : LAST_KEY;
}

__global__ void count_globally(unsigned *counts, const unsigned *keys, int n, int shift) {
    for (int row = 0; row < EACH; row++)
        if (place_of(blockIdx.x, row) < n)
            atomicAdd(
                &counts[digit_of(keys[place_of(blockIdx.x, row)], shift) * gridDim.x + blockIdx.x],
                1U);
}

// An atomic in shared memory is far cheaper than one in global memory. Giving each block its own
// copy of what is updated is called privatisation.
__global__ void count_privately(unsigned *counts, const unsigned *keys, int n, int shift) {
    __shared__ unsigned own_counts[DIGITS];
    unsigned own[EACH];
    load_keys(own, keys, n, blockIdx.x);
    own_counts[threadIdx.x] = 0;
    __syncthreads();
#pragma unroll
    for (int row = 0; row < EACH; row++)
        if (place_of(blockIdx.x, row) < n)
            atomicAdd(&own_counts[digit_of(own[row], shift)], 1U);
    __syncthreads();
    counts[threadIdx.x * gridDim.x + blockIdx.x] = own_counts[threadIdx.x];
}

// Returns the sum of `value` over the threads before this one, and gives that over them all. The
// lesson on scans explains it.
__device__ unsigned sum_before(unsigned value, unsigned *total) {
    __shared__ unsigned warp_sums[WARPS];
    unsigned sum = value;
    for (int gap = 1; gap < WARP; gap *= 2) {
        const unsigned before = __shfl_up_sync(ALL_LANES, sum, gap);
        sum += threadIdx.x % WARP >= gap ? before : 0;
    }
    __syncthreads(); // An earlier call may still be reading the sums.
    if (threadIdx.x % WARP == WARP - 1)
        warp_sums[threadIdx.x / WARP] = sum;
    __syncthreads();
    *total = 0;
    for (int warp = 0; warp < WARPS; warp++) {
        sum += warp < threadIdx.x / WARP ? warp_sums[warp] : 0;
        *total += warp_sums[warp];
    }
    return sum - value;
}

// Each block replaces one digit's counts by those of all earlier tiles.
__global__ void scan_counts(unsigned *counts, unsigned *totals, int tiles) {
    enum { RUN = 8 };
    unsigned *row = &counts[blockIdx.x * tiles];
    unsigned carried = 0;
    for (int first = 0; first < tiles; first += RUN * BLOCK) {
        const int at = first + RUN * threadIdx.x;
        unsigned own[RUN], sum = 0, total;
#pragma unroll
        for (int i = 0; i < RUN; i++)
            sum += own[i] = at + i < tiles ? row[at + i] : 0;
        sum = carried + sum_before(sum, &total);
#pragma unroll
        for (int i = 0; i < RUN; sum += own[i++])
            if (at + i < tiles)
                row[at + i] = sum;
        carried += total;
    }
    if (threadIdx.x == 0)
        totals[blockIdx.x] = carried;
}

// Returns the lanes that have the same digit as this one, by a vote on each of its bits.
__device__ unsigned lanes_with(int digit) {
    unsigned same = ALL_LANES;
#pragma unroll
    for (int bit = 1; bit < DIGITS; bit *= 2) {
        const unsigned votes = __ballot_sync(ALL_LANES, digit & bit);
        same &= digit & bit ? votes : ~votes;
    }
    return same;
}

// Gives each key the number of earlier keys in its warp that have its digit. Then `starts` gets,
// for each warp and digit, the number of those in earlier warps. Thread d returns the tile's count
// of d.
__device__ unsigned rank_keys(unsigned short ranks[EACH], unsigned starts[WARPS][DIGITS],
                              const unsigned own[EACH], int shift) {
    for (int warp = 0; warp < WARPS; warp++)
        starts[warp][threadIdx.x] = 0;
    __syncthreads();
    unsigned *seen = starts[threadIdx.x / WARP];
    const unsigned earlier_lanes = (1U << threadIdx.x % WARP) - 1;
#pragma unroll
    for (int row = 0; row < EACH; row++) {
        const int digit = digit_of(own[row], shift);
        const unsigned same = lanes_with(digit);
        const unsigned before = seen[digit];
        ranks[row] = before + __popc(same & earlier_lanes);
        __syncwarp();
        if ((same & earlier_lanes) == 0)
            seen[digit] = before + __popc(same);
        __syncwarp();
    }
    __syncthreads();
    unsigned count = 0;
    for (int warp = 0; warp < WARPS; warp++) {
        const unsigned in_warp = starts[warp][threadIdx.x];
        starts[warp][threadIdx.x] = count;
        count += in_warp;
    }
    return count;
}

// Thread d returns where this tile's first key with the digit d belongs.
__device__ unsigned first_place(const unsigned *counts, const unsigned *totals) {
    unsigned all;
    return counts[threadIdx.x * gridDim.x + blockIdx.x] + sum_before(totals[threadIdx.x], &all);
}

// A warp's 32 keys mostly have 32 different digits, so each of them is written to a sector of its
// own.
__global__ void scatter(unsigned *out, const unsigned *keys, const unsigned *counts,
                        const unsigned *totals, int n, int shift) {
    __shared__ unsigned starts[WARPS][DIGITS], places[DIGITS];
    unsigned own[EACH];
    unsigned short ranks[EACH];
    load_keys(own, keys, n, blockIdx.x);
    places[threadIdx.x] = first_place(counts, totals);
    rank_keys(ranks, starts, own, shift);
    __syncthreads();
#pragma unroll
    for (int row = 0; row < EACH; row++) {
        const int digit = digit_of(own[row], shift);
        if (place_of(blockIdx.x, row) < n)
            out[places[digit] + starts[threadIdx.x / WARP][digit] + ranks[row]] = own[row];
    }
}

// A tile has about 24 keys with each digit, and those end up side by side. So scatter them in
// shared memory, where that is cheap. Thread d gives the tile's count of d, and gets where those
// keys begin.
__device__ unsigned sort_tile(unsigned sorted[TILE], unsigned starts[WARPS][DIGITS],
                              const unsigned own[EACH], const unsigned short ranks[EACH],
                              unsigned count, int shift) {
    unsigned all;
    const unsigned place_in_tile = sum_before(count, &all);
    for (int warp = 0; warp < WARPS; warp++)
        starts[warp][threadIdx.x] += place_in_tile;
    __syncthreads();
#pragma unroll
    for (int row = 0; row < EACH; row++)
        sorted[starts[threadIdx.x / WARP][digit_of(own[row], shift)] + ranks[row]] = own[row];
    return place_in_tile;
}

// Then copy the tile out in order. Thread d gives how far the keys with the digit d move.
__device__ void write_tile(unsigned *out, const unsigned sorted[TILE], int key_count, unsigned move,
                           int shift) {
    __shared__ unsigned moves[DIGITS];
    moves[threadIdx.x] = move;
    __syncthreads();
#pragma unroll
    for (int row = 0; row < EACH; row++) {
        const int i = row * BLOCK + threadIdx.x;
        if (i < key_count)
            out[moves[digit_of(sorted[i], shift)] + i] = sorted[i];
    }
}

// The launch bounds ask the compiler to use few enough registers for 3 blocks on a multiprocessor.
__global__ void __launch_bounds__(BLOCK, 3)
    scatter_in_order(unsigned *out, const unsigned *keys, const unsigned *counts,
                     const unsigned *totals, int n, int shift) {
    __shared__ unsigned starts[WARPS][DIGITS], sorted[TILE];
    unsigned own[EACH];
    unsigned short ranks[EACH];
    load_keys(own, keys, n, blockIdx.x);
    const unsigned place = first_place(counts, totals);
    const unsigned count = rank_keys(ranks, starts, own, shift);
    const unsigned place_in_tile = sort_tile(sorted, starts, own, ranks, count, shift);
    write_tile(out, sorted, n - blockIdx.x * TILE, place - place_in_tile, shift);
}

// The totals do not depend on the keys' order, so one reading gives those of all four passes.
__global__ void count_all(unsigned *totals, const unsigned *keys, int n) {
    __shared__ unsigned own_counts[PASSES][DIGITS];
    for (int pass = 0; pass < PASSES; pass++)
        own_counts[pass][threadIdx.x] = 0;
    __syncthreads();
    for (int tile = blockIdx.x; tile < TILES; tile += gridDim.x) {
        unsigned own[EACH];
        load_keys(own, keys, n, tile);
#pragma unroll
        for (int row = 0; row < EACH; row++)
            for (int pass = 0; pass < PASSES && place_of(tile, row) < n; pass++)
                atomicAdd(&own_counts[pass][digit_of(own[row], 8 * pass)], 1U);
    }
    __syncthreads();
    for (int pass = 0; pass < PASSES; pass++)
        atomicAdd(&totals[pass * DIGITS + threadIdx.x], own_counts[pass][threadIdx.x]);
}

// The counts of earlier tiles are a scan for each digit, and the last rung of the lesson on scans
// shows how to do that on the way. A state is a count, with one of these flags in its top bits.
enum : unsigned { IS_OWN_COUNT = 1U << 30, IS_TOTAL = 2U << 30 };

// Thread d returns how many keys of the earlier tiles have the digit d.
__device__ unsigned count_before(volatile unsigned *states, int tile) {
    unsigned sum = 0, state = 0;
    for (int earlier = tile - 1; earlier >= 0 && state < IS_TOTAL; earlier--) {
        while ((state = states[earlier * DIGITS + threadIdx.x]) == 0)
            continue;
        sum += state % IS_OWN_COUNT;
    }
    return sum;
}

// A tile publishes its counts before it sorts, so by the time that it looks back it seldom waits.
__global__ void __launch_bounds__(BLOCK, 3)
    look_back(unsigned *out, unsigned *states, const unsigned *keys, const unsigned *totals, int n,
              int shift) {
    __shared__ unsigned starts[WARPS][DIGITS], sorted[TILE], number;
    if (threadIdx.x == 0)
        number = atomicAdd(&states[gridDim.x * DIGITS], 1U);
    __syncthreads();
    const int tile = number;
    unsigned own[EACH], all;
    unsigned short ranks[EACH];
    load_keys(own, keys, n, tile);
    const unsigned smaller = sum_before(totals[shift / 8 * DIGITS + threadIdx.x], &all);
    const unsigned count = rank_keys(ranks, starts, own, shift);
    volatile unsigned *published = &states[tile * DIGITS + threadIdx.x];
    *published = IS_OWN_COUNT | count;
    const unsigned place_in_tile = sort_tile(sorted, starts, own, ranks, count, shift);
    const unsigned before = count_before(states, tile);
    *published = IS_TOTAL | (before + count);
    write_tile(out, sorted, n - tile * TILE, smaller + before - place_in_tile, shift);
}

// The input, the check and the picture.

__device__ unsigned scramble(unsigned bits) {
    bits = (bits ^ bits >> 16) * 2654435761U;
    bits = (bits ^ bits >> 15) * 2246822519U;
    return bits ^ bits >> 13;
}

// The keys' top bytes lie along three waves that move, and their other bytes are random.
__global__ void fill(unsigned *in, int n, int step) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned bits = scramble(i);
    const int wave = bits % 3;
    const float height =
        0.2F + 0.27F * wave + 0.14F * sinf((5.0F + 4 * wave) * i / n + 0.02F * step);
    if (i < n)
        in[i] = (unsigned)(height * 4294967296.0F) + scramble(bits) / 16;
}

__global__ void compare(int *wrong, unsigned long long *balance, const unsigned *out,
                        const unsigned *in, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    if (i > 0 && out[i - 1] > out[i])
        atomicAdd(wrong, 1);
    atomicAdd(balance, (unsigned long long)scramble(in[i]) - scramble(out[i]));
}

__global__ void count_losses(int *wrong, const unsigned long long *balance) {
    *wrong += *balance != 0;
}

// Several dots may fall on one pixel, and then write the same value.
__global__ void draw(float *picture, const unsigned *keys, int n, float brightness) {
    const int dot = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned key = keys[(long long)dot * n / (COLUMNS * DOTS)];
    picture[(ROWS - 1 - key / (LAST_KEY / ROWS + 1)) * COLUMNS + dot / DOTS] = brightness;
}
