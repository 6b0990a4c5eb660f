// Launches the kernels that find every query's neighbours, on each rung.
#include "knn/knn.h"

enum {
    MAX_QUERIES_PER_LAUNCH = 1 << 15, // Bounds the memory for their survivors.
    STAGE_GROWTH = 4,                 // Each stage of the sieve ends this many times as far on.
    SPARE_CANDIDATES = 2, // With these, a query seldom has to retest every point. See exact.cl.
};

Search knn_search(KsRun *run) {
    const Knn *knn = ks_params(run);
    const Progress *progress = ks_host(run, &knn_progress);
    const DatasetSize dataset = progress->dataset;
    return (Search){
        dataset.points + progress->added,  round_up(dataset.dimensions, 4), (uint32_t)knn->k, 0,
        dataset.queries + progress->added, knn->mode == MODE_INCREMENTAL};
}

// Returns enough for the whole first stage, and for twice as many as usually survive a later one.
static uint32_t survivor_capacity(uint32_t k) {
    return TILE + 2 * (STAGE_GROWTH - 1) * k;
}

// Returns how many points the search in floats finds for each query.
static uint32_t candidate_count(const Knn *knn) {
    return ks_least((uint32_t)knn->k + (knn_uses_doubles(knn) ? SPARE_CANDIDATES : 0), MAX_K);
}

void knn_shape_search(KsRun *run, DatasetSize dataset) {
    const bool uses_doubles = knn_uses_doubles(ks_params(run));
    const uint32_t k = candidate_count(ks_params(run));
    const size_t depth = round_up(dataset.dimensions, DEPTH_UNIT);
    const size_t points = round_up(dataset.points + MAX_ADDED_POINTS, TILE);
    const size_t queries =
        round_up(ks_least(dataset.queries + MAX_ADDED_POINTS, MAX_QUERIES_PER_LAUNCH), TILE);
    const size_t slot_words = sizeof(Slot) / sizeof(uint32_t);
    ks_shape(run, &knn_point_panels, KS_SHAPE(points / TILE, depth, TILE));
    ks_shape(run, &knn_point_slots, KS_SHAPE(points, slot_words));
    ks_shape(run, &knn_query_panels, KS_SHAPE(queries / TILE, depth, TILE));
    ks_shape(run, &knn_query_slots, KS_SHAPE(queries, slot_words));
    ks_shape(run, &knn_survivors, KS_SHAPE(survivor_capacity(k), queries));
    ks_shape(run, &knn_counts, KS_SHAPE(queries));
    ks_shape(run, &knn_bars, KS_SHAPE(queries));
    ks_shape(run, &knn_distances, KS_SHAPE(k, queries));
    ks_shape(run, &knn_candidates,
             KS_SHAPE(uses_doubles ? dataset.queries + MAX_ADDED_POINTS : 1, k));
    ks_shape(run, &knn_exact,
             KS_SHAPE(uses_doubles ? dataset.points + MAX_ADDED_POINTS + 2 : 1,
                      round_up(dataset.dimensions, 4)));
}

static uint32_t gcd(uint32_t a, uint32_t b) {
    while (b > 0) {
        const uint32_t remainder = a % b;
        a = b;
        b = remainder;
    }
    return a;
}

// Steps of the golden ratio spread any range of the slots evenly over the file.
static void shuffle_points(KsRun *run, Search search) {
    uint32_t multiplier = (uint32_t)(0.6180339887 * search.points);
    while (gcd(multiplier, search.points) != 1)
        multiplier++;
    const KsGrid grid = {
        {round_up(search.points, TILE)}, {TILE}, search.dimensions, .timer = SEARCH_TIMER};
    KS_LAUNCH(run, KERNEL(rounds, pack_points), grid, &knn_point_panels, &knn_point_slots,
              &knn_points, &knn_turns, search, multiplier);
}

static void pack_queries(KsRun *run, Search search, uint32_t width) {
    const KsGrid grid = {
        {round_up(search.count, width)}, {TILE}, search.dimensions, .timer = SEARCH_TIMER};
    KS_LAUNCH(run, KERNEL(rounds, pack_queries), grid, &knn_query_panels, &knn_query_slots,
              &knn_points, &knn_queries, search, width);
}

static void sift(KsRun *run, Search search, const KsBuffer *results) {
    const KsGrid each_query = {
        {search.count}, {64}, search.k * search.dimensions, .timer = SEARCH_TIMER};
    pack_queries(run, search, TILE);
    KS_LAUNCH(run, KERNEL(sieve, open_sieve), ((KsGrid){{round_up(search.count, TILE)}, {TILE}}),
              &knn_bars, &knn_counts, search);
    for (uint32_t first = 0, end = TILE; first < search.points; first = end, end *= STAGE_GROWTH) {
        const Stage stage = {first, ks_least(end, search.points), survivor_capacity(search.k)};
        const KsGrid tiles = {{ks_divide_up(search.count, TILE) * TILE_THREADS,
                               ks_divide_up(stage.end - first, TILE)},
                              {TILE_THREADS},
                              search.dimensions,
                              .timer = SEARCH_TIMER};
        KS_LAUNCH(run, KERNEL(sieve, sift), tiles, &knn_survivors, &knn_counts, &knn_query_panels,
                  &knn_point_panels, &knn_point_slots, &knn_bars, search, stage);
        KS_LAUNCH(run, KERNEL(sieve, measure_survivors), each_query, results, &knn_distances,
                  &knn_bars, &knn_counts, &knn_survivors, &knn_points, &knn_query_slots,
                  &knn_point_slots, search, stage);
    }
}

static void search_in_floats(KsRun *run, Search search, const KsBuffer *results) {
    const uint32_t effort = search.points * search.dimensions;
    if (ks_rung(run) == PLAIN) {
        KS_LAUNCH(run, KERNEL(plain, search_plain),
                  ((KsGrid){{search.count}, {32}, effort, .timer = SEARCH_TIMER}), results,
                  &knn_points, &knn_turns, &knn_queries, search);
    } else if (ks_rung(run) == BATCHES) {
        pack_queries(run, search, BATCH_QUERIES);
        const KsGrid grid = {
            {ks_divide_up(search.count, BATCH_QUERIES)}, {8}, effort, .timer = SEARCH_TIMER};
        KS_LAUNCH(run, KERNEL(batches, search_batches), grid, results, &knn_points, &knn_turns,
                  &knn_query_panels, search);
    } else {
        sift(run, search, results);
    }
}

static void search_in_doubles(KsRun *run, Search search) {
    const Progress *progress = ks_host(run, &knn_progress);
    Search wider = search;
    wider.k = candidate_count(ks_params(run));
    search_in_floats(run, wider, &knn_candidates);
    const KsGrid grid = {
        {search.count}, {32}, search.points * search.dimensions, .timer = SEARCH_TIMER};
    KS_LAUNCH(run, KERNEL(exact, refine), grid, &knn_neighbours, &knn_candidates, &knn_exact,
              &knn_points, &knn_turns, &knn_queries, search, wider.k,
              progress->dataset.points + MAX_ADDED_POINTS);
}

void knn_find_neighbours(KsRun *run, uint32_t first_query) {
    Search search = knn_search(run);
    const uint32_t end = search.count;
    if (ks_rung(run) == SIEVE && first_query < end)
        shuffle_points(run, search);
    for (search.first = first_query; search.first < end; search.first += search.count) {
        search.count = ks_least(end - search.first, MAX_QUERIES_PER_LAUNCH);
        if (knn_uses_doubles(ks_params(run)))
            search_in_doubles(run, search);
        else
            search_in_floats(run, search, &knn_neighbours);
    }
}
