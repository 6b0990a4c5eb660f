// Queues a product on the current rung: the packing before its kernel, the kernel, and what is left
// to do after it.
#include "matmul/matmul.h"

enum {
    // A split product is given about this many groups, which fill a large GPU.
    SPLIT_GROUPS = 256,
    WGMMA_GROUPS = 128,
    MAX_PARTS = 32,
    MIN_PART_DEPTH = 4 * DEPTH_UNIT,
};

// How the sums are cut into parts: see kernels/matmul/parts.h.
typedef struct {
    uint32_t count, depth;
} Parts;

static Parts parts_of(Product product, uint32_t tile_side, uint32_t groups) {
    const uint32_t tiles =
        ks_divide_up(product.rows, tile_side) * ks_divide_up(product.columns, tile_side);
    const uint32_t wanted =
        ks_least(ks_least(groups / tiles, MAX_PARTS), ks_divide_up(product.depth, MIN_PART_DEPTH));
    const uint32_t depth = round_up(ks_divide_up(product.depth, wanted ? wanted : 1), DEPTH_UNIT);
    return (Parts){ks_divide_up(product.depth, depth), depth};
}

// `wgmma` packs two parts of each entry of B, and so needs twice the panels. Where those would take
// much memory, it does without, and takes B in two halves.
static uint32_t b_panel_count(const Matmul *matmul) {
    const size_t max_doubled_entries = 32 << 20;
    const uint32_t panels = ks_divide_up((uint32_t)matmul_tile_at(matmul, 0).width, TILE);
    const size_t entries = (size_t)panels * round_up((uint32_t)matmul->k, DEPTH_UNIT) * TILE;
    return 2 * entries <= max_doubled_entries ? 2 * panels : round_up(panels, 2);
}

void matmul_shape_scratch_buffers(KsRun *run) {
    const Matmul *matmul = ks_params(run);
    const KsBox tile = matmul_tile_at(matmul, 0);
    const size_t depth = round_up((uint32_t)matmul->k, DEPTH_UNIT);
    ks_shape(run, &matmul_a_panels,
             KS_SHAPE(ks_divide_up((uint32_t)tile.height, TILE), depth, TILE));
    ks_shape(run, &matmul_b_panels, KS_SHAPE(b_panel_count(matmul), depth, TILE));
    // Enough for any tile of C, and for its corner.
    const size_t entries = (size_t)(tile.width + CORNER) * (size_t)(tile.height + CORNER);
    const size_t all_parts =
        entries * ks_least(MAX_PARTS, ks_divide_up((uint32_t)matmul->k, MIN_PART_DEPTH));
    const size_t all_groups = (size_t)WGMMA_GROUPS * TILE * TILE;
    ks_shape(run, &matmul_partial_sums, KS_SHAPE(all_parts < all_groups ? all_parts : all_groups));
}

static KsGrid timed(KsGrid grid, uint32_t effort) {
    grid.effort = effort;
    grid.timer = PRODUCT_TIMER;
    return grid;
}

static KsGrid entry_grid(Product product) {
    return timed((KsGrid){{product.columns, product.rows}, {128, 2}}, 1);
}

// Packs A and B into panels. The groups are shaped so that neighbouring threads read neighbouring
// entries.
static void pack(KsRun *run, Product product, uint32_t rows, uint32_t columns) {
    const uint32_t depth = round_up(product.depth, DEPTH_UNIT);
    const Packing a = {product.rows, product.depth, rows, product.a.first, product.a.pitch, 1};
    const Packing b = {product.columns, product.depth, columns, product.b.first, 1,
                       product.b.pitch};
    KS_LAUNCH(run, KERNEL(matrices, pack_panels),
              ((KsGrid){{round_up(a.count, rows) / 4, depth}, {4, 64}, .timer = PRODUCT_TIMER}),
              &matmul_a_panels, &matmul_a, a);
    KS_LAUNCH(run, KERNEL(matrices, pack_panels),
              ((KsGrid){{round_up(b.count, columns) / 4, depth}, {32, 8}, .timer = PRODUCT_TIMER}),
              &matmul_b_panels, &matmul_b, b);
}

static void multiply_packed(KsRun *run, const KsKernel *kernel, KsGrid grid, const KsBuffer *c,
                            Product product) {
    const bool in_strips = ks_rung(run) == STRIPS;
    pack(run, product, in_strips ? STRIP_ROWS : TILE, in_strips ? STRIP_COLUMNS : TILE);
    KS_LAUNCH(run, kernel, timed(grid, product.depth), c, &matmul_a_panels, &matmul_b_panels,
              product);
}

static void multiply_directly(KsRun *run, const KsKernel *kernel, KsGrid grid, const KsBuffer *c,
                              Product product) {
    KS_LAUNCH(run, kernel, timed(grid, product.depth), c, &matmul_a, &matmul_b, product);
}

// Returns a grid with a group for each square tile.
static KsGrid tile_grid(Product product, uint32_t side, uint32_t threads) {
    return (KsGrid){
        {ks_divide_up(product.columns, side) * threads, ks_divide_up(product.rows, side)},
        {threads}};
}

// Returns the product for a kernel that works in parts, whose result is then in the partial sums.
static Product product_of_parts(Product product, Parts parts) {
    if (parts.count > 1)
        product.c = (Block){0, product.columns};
    return product;
}

static void add_parts(KsRun *run, const KsBuffer *c, Product product, Parts parts) {
    if (parts.count > 1)
        KS_LAUNCH(run, KERNEL(add_parts, add_parts), entry_grid(product), c, &matmul_partial_sums,
                  product, parts.count);
}

static void multiply_split(KsRun *run, const KsBuffer *c, Product product) {
    const Parts parts = parts_of(product, SPLIT_TILE, SPLIT_GROUPS);
    KsGrid grid = timed(tile_grid(product, SPLIT_TILE, SPLIT_THREADS), parts.depth);
    grid.size[2] = parts.count;
    KS_LAUNCH(run, KERNEL(split, multiply_split), grid, parts.count > 1 ? &matmul_partial_sums : c,
              &matmul_a, &matmul_b, product_of_parts(product, parts), parts.depth);
    add_parts(run, c, product, parts);
}

static void multiply_wgmma_at_once(KsRun *run, const KsBuffer *c, Product product) {
    const KsGrid quads = {
        {round_up(product.columns, TILE), round_up(product.depth, DEPTH_UNIT) / 4}, {TILE, 4}};
    KS_LAUNCH(run, KERNEL(wgmma, split_into_slabs), timed(quads, 1), &matmul_b_panels, &matmul_b,
              product);
    const Parts parts = parts_of(product, TILE, WGMMA_GROUPS);
    KsGrid grid = timed(tile_grid(product, TILE, WGMMA_THREADS), parts.depth);
    grid.size[2] = parts.count;
    grid.shared_bytes = WGMMA_SHARED_BYTES;
    KS_LAUNCH(run, KERNEL(wgmma, multiply_wgmma), grid, parts.count > 1 ? &matmul_partial_sums : c,
              &matmul_a, &matmul_b, product_of_parts(product, parts), parts.depth,
              &matmul_b_panels);
    add_parts(run, c, product, parts);
}

static void multiply_wgmma(KsRun *run, const KsBuffer *c, Product product) {
    const uint32_t max_columns = b_panel_count(ks_params(run)) / 2 * TILE;
    for (uint32_t left = 0; left < product.columns; left += max_columns) {
        Product part = product;
        part.columns = ks_least(product.columns - left, max_columns);
        part.b.first += left;
        part.c.first += left;
        multiply_wgmma_at_once(run, c, part);
    }
}

void matmul_multiply(KsRun *run, const KsBuffer *c, Product product) {
    const uint32_t rows = product.rows;
    const uint32_t columns = product.columns;
    switch (ks_rung(run)) {
    case PLAIN:
        multiply_directly(run, KERNEL(plain, multiply_plain), (KsGrid){{rows, columns}, {32, 8}}, c,
                          product);
        break;
    case COALESCED:
        multiply_directly(run, KERNEL(coalesced, multiply_coalesced),
                          (KsGrid){{columns, rows}, {32, 8}}, c, product);
        break;
    case STRIPS:
        multiply_packed(
            run, KERNEL(strips, multiply_strips),
            (KsGrid){{ks_divide_up(rows, STRIP_ROWS), ks_divide_up(columns, STRIP_COLUMNS)},
                     {8, 8}},
            c, product);
        break;
    case SHARED:
        multiply_directly(run, KERNEL(shared, multiply_shared),
                          (KsGrid){{columns, rows}, {SHARED_TILE, SHARED_TILE}}, c, product);
        break;
    case SPLIT:
        multiply_split(run, c, product);
        break;
    case REGISTERS:
        multiply_packed(run, KERNEL(registers, multiply_registers),
                        tile_grid(product, TILE, TILE_THREADS), c, product);
        break;
    case TENSOR:
        multiply_packed(run, KERNEL(tensor, multiply_tensor),
                        tile_grid(product, TILE, TENSOR_THREADS), c, product);
        KS_LAUNCH(run, KERNEL(non_finite, sum_non_finite_again), entry_grid(product), c, &matmul_a,
                  &matmul_b, product);
        break;
    default:
        multiply_wgmma(run, c, product);
    }
}
