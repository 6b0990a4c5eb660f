// Five ways to sort, from a sorting network to a radix sort that keeps its writes together.
//
//: title Sorting
//: about Each dot is a key, with its place from left to right and its value upwards. The dim dots are the input, and the bright curve is the same keys after sorting.
//: param n = 8192, 1 to 134217728        "How many keys."
//: buffer float picture[ROWS][COLUMNS]   "The keys as dots."
//: buffer unsigned in[n]                 "The keys."
//: buffer unsigned out[n]                "The same keys, in order."
//: buffer unsigned other[n]              "The keys between two passes."
//: scratch unsigned counts[DIGITS][TILES] "How many keys of each tile have each digit, and then how many of the tiles before it."
//: scratch unsigned totals[DIGITS]       "How many keys have each digit."
//: scratch unsigned long long balance    "A checksum of the input, less that of the output."
//: result int wrong                      "The keys that are out of order, and 1 if any is lost."
//: rate 1e-9 * n "G keys/s"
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
//: step     for (gap = run / 2; gap >= TILE; gap /= 2)
//: step         swap_pairs(out, n, run, gap) over n group BLOCK
//: step     end
//: step     swap_in_tiles(out, n, run) over TILES * BLOCK group BLOCK
//: step end
//: rung radix      "Four passes, each of which counts one byte's values and moves every key to its place."
//: step copy group BLOCK
//: step for (shift = 0; shift < 32; shift += 8)
//: step     swap out, other
//: step     clear counts
//: step     count_globally(counts, other, n, shift) over TILES * BLOCK group BLOCK
//: step     scan_counts(counts, totals, TILES) over DIGITS * BLOCK group BLOCK
//: step     scatter(out, other, counts, totals, n, shift) over TILES * BLOCK group BLOCK
//: step end
//: rung private    "Each block counts in shared memory, and writes its counts once."
//: step copy group BLOCK
//: step for (shift = 0; shift < 32; shift += 8)
//: step     swap out, other
//: step     count_privately(counts, other, n, shift) over TILES * BLOCK group BLOCK
//: step     scan_counts(counts, totals, TILES) over DIGITS * BLOCK group BLOCK
//: step     scatter(out, other, counts, totals, n, shift) over TILES * BLOCK group BLOCK
//: step end
//: rung coalesced  "Each tile is sorted in shared memory first, so that neighbours are written together."
//: step count_privately(counts, in, n, 0) over TILES * BLOCK group BLOCK
//: step scan_counts(counts, totals, TILES) over DIGITS * BLOCK group BLOCK
//: step scatter_in_order(out, in, counts, totals, n, 0) over TILES * BLOCK group BLOCK
//: step for (shift = 8; shift < 32; shift += 8)
//: step     swap out, other
//: step     count_privately(counts, other, n, shift) over TILES * BLOCK group BLOCK
//: step     scan_counts(counts, totals, TILES) over DIGITS * BLOCK group BLOCK
//: step     scatter_in_order(out, other, counts, totals, n, shift) over TILES * BLOCK group BLOCK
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
#define EACH 16 // Keys for each thread.
#define TILE (BLOCK * EACH)
#define TILES ((n + TILE - 1) / TILE)
#define DIGITS 256 // The values of a byte. A block has a thread for each.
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
    __shared__ unsigned tile[TILE];
    const int first = blockIdx.x * TILE;
    const int count = min(TILE, n - first);
    for (int i = threadIdx.x; i < count; i += BLOCK)
        tile[i] = keys[first + i];
    __syncthreads();
    for (int gap = min(run, TILE) / 2; gap > 0; gap /= 2) {
        for (int pair = threadIdx.x; pair < TILE / 2; pair += BLOCK)
            order_pair(tile, count, pair, run, gap);
        __syncthreads();
    }
    for (int i = threadIdx.x; i < count; i += BLOCK)
        keys[first + i] = tile[i];
}

// Radix sort compares nothing. It orders the keys by their lowest byte, then by the next, and so on,
// and keeps keys with equal bytes in the order that they had. A key's new place is the number of keys
// with a smaller digit, plus those with the same digit in earlier tiles, plus those earlier in its own.

__device__ int digit_of(unsigned key, int shift) {
    return key >> shift & (DIGITS - 1);
}

// A warp has EACH rows of 32 neighbouring keys.
__device__ int place_of(int row) {
    return blockIdx.x * TILE + (threadIdx.x / WARP * EACH + row) * WARP + threadIdx.x % WARP;
}

__device__ void load_keys(unsigned own[EACH], const unsigned *keys, int n) {
#pragma unroll
    for (int row = 0; row < EACH; row++)
        own[row] = place_of(row) < n ? keys[place_of(row)] : LAST_KEY;
}

__global__ void count_globally(unsigned *counts, const unsigned *keys, int n, int shift) {
    for (int row = 0; row < EACH; row++)
        if (place_of(row) < n)
            atomicAdd(&counts[digit_of(keys[place_of(row)], shift) * gridDim.x + blockIdx.x], 1U);
}

// An atomic in shared memory is far cheaper than one in global memory. Giving each block its own
// copy of what is updated is called privatisation.
__global__ void count_privately(unsigned *counts, const unsigned *keys, int n, int shift) {
    __shared__ unsigned own_counts[DIGITS];
    unsigned own[EACH];
    load_keys(own, keys, n);
    own_counts[threadIdx.x] = 0;
    __syncthreads();
#pragma unroll
    for (int row = 0; row < EACH; row++)
        if (place_of(row) < n)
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

// Gives each key the number of earlier keys in its warp that have its digit. Then `starts` gets, for
// each warp and digit, the number of those in earlier warps. Thread d returns the tile's count of d.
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

// A warp's 32 keys mostly have 32 different digits, so each of them is written to a sector of its own.
__global__ void scatter(unsigned *out, const unsigned *keys, const unsigned *counts,
                        const unsigned *totals, int n, int shift) {
    __shared__ unsigned starts[WARPS][DIGITS], places[DIGITS];
    unsigned own[EACH];
    unsigned short ranks[EACH];
    load_keys(own, keys, n);
    places[threadIdx.x] = first_place(counts, totals);
    rank_keys(ranks, starts, own, shift);
    __syncthreads();
#pragma unroll
    for (int row = 0; row < EACH; row++) {
        const int digit = digit_of(own[row], shift);
        if (place_of(row) < n)
            out[places[digit] + starts[threadIdx.x / WARP][digit] + ranks[row]] = own[row];
    }
}

// A tile has about 16 keys with each digit, and those end up side by side. So scatter them in shared
// memory, where that is cheap, and then copy the tile out in order.
__global__ void __launch_bounds__(BLOCK, 4)
    scatter_in_order(unsigned *out, const unsigned *keys, const unsigned *counts,
                     const unsigned *totals, int n, int shift) {
    __shared__ unsigned starts[WARPS][DIGITS], shifts[DIGITS], tile[TILE];
    unsigned own[EACH], all;
    unsigned short ranks[EACH];
    load_keys(own, keys, n);
    const unsigned place = first_place(counts, totals);
    const unsigned place_in_tile = sum_before(rank_keys(ranks, starts, own, shift), &all);
    shifts[threadIdx.x] = place - place_in_tile;
    for (int warp = 0; warp < WARPS; warp++)
        starts[warp][threadIdx.x] += place_in_tile;
    __syncthreads();
#pragma unroll
    for (int row = 0; row < EACH; row++)
        tile[starts[threadIdx.x / WARP][digit_of(own[row], shift)] + ranks[row]] = own[row];
    __syncthreads();
#pragma unroll
    for (int row = 0; row < EACH; row++) {
        const int i = row * BLOCK + threadIdx.x;
        if (blockIdx.x * TILE + i < n)
            out[shifts[digit_of(tile[i], shift)] + i] = tile[i];
    }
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
    const float height = 0.2F + 0.27F * wave + 0.14F * sinf((5.0F + 4 * wave) * i / n + 0.02F * step);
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
