// Finding every query's neighbours, on each rung.
#include "knn/knn.h"

enum {
    MOST_AT_ONCE = 1 << 15, // Queries. It bounds the room for their survivors.
    GROWTH = 4,             // Of the sieve's stages.
    SPARE_CANDIDATES = 2, // With these, a query seldom has to try every point again. See exact.cl.
};

Search knn_search(KsRun *run) {
    const Knn *knn = ks_params(run);
    const Progress *progress = ks_host(run, &knn_progress);
    const Census census = progress->census;
    return (Search){
        census.points + progress->added,  rounded_up(census.dimensions, 4), (uint32_t)knn->k, 0,
        census.queries + progress->added, knn->mode == MODE_INCREMENTAL};
}

// For the whole first stage, or for twice as many as usually survive a later one.
static uint32_t room_for(uint32_t k) {
    return TILE + 2 * (GROWTH - 1) * k;
}

// How many points a rung finds for each query, in floats.
static uint32_t candidate_count(const Knn *knn) {
    return ks_least((uint32_t)knn->k + (knn_uses_doubles(knn) ? SPARE_CANDIDATES : 0), MOST_K);
}

void knn_shape_search(KsRun *run, Census census) {
    const bool uses_doubles = knn_uses_doubles(ks_params(run));
    const uint32_t k = candidate_count(ks_params(run));
    const size_t depth = rounded_up(census.dimensions, DEPTH_UNIT);
    const size_t points = rounded_up(census.points + MOST_ADDED, TILE);
    const size_t queries = rounded_up(ks_least(census.queries + MOST_ADDED, MOST_AT_ONCE), TILE);
    const size_t slot_words = sizeof(Slot) / sizeof(uint32_t);
    ks_shape(run, &knn_point_panels, KS_SHAPE(points / TILE, depth, TILE));
    ks_shape(run, &knn_point_slots, KS_SHAPE(points, slot_words));
    ks_shape(run, &knn_query_panels, KS_SHAPE(queries / TILE, depth, TILE));
    ks_shape(run, &knn_query_slots, KS_SHAPE(queries, slot_words));
    ks_shape(run, &knn_survivors, KS_SHAPE(room_for(k), queries));
    ks_shape(run, &knn_counts, KS_SHAPE(queries));
    ks_shape(run, &knn_bars, KS_SHAPE(queries));
    ks_shape(run, &knn_distances, KS_SHAPE(k, queries));
    ks_shape(run, &knn_candidates, KS_SHAPE(uses_doubles ? census.queries + MOST_ADDED : 1, k));
    ks_shape(run, &knn_exact,
             KS_SHAPE(uses_doubles ? census.points + MOST_ADDED + 2 : 1,
                      rounded_up(census.dimensions, 4)));
}

static uint32_t common_factor(uint32_t a, uint32_t b) {
    while (b > 0) {
        const uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

// Leaps of the golden ratio spread any stretch of the slots evenly over the file.
static void shuffle_points(KsRun *run, Search search) {
    uint32_t leap = (uint32_t)(0.6180339887 * search.points);
    while (common_factor(leap, search.points) != 1)
        leap++;
    const KsGrid grid = {
        {rounded_up(search.points, TILE)}, {TILE}, search.dimensions, .timer = SEARCH_TIMER};
    KS_LAUNCH(run, KERNEL(rounds, pack_points), grid, &knn_point_panels, &knn_point_slots,
              &knn_points, &knn_turns, search, leap);
}

static void pack_queries(KsRun *run, Search search, uint32_t width) {
    const KsGrid grid = {
        {rounded_up(search.count, width)}, {TILE}, search.dimensions, .timer = SEARCH_TIMER};
    KS_LAUNCH(run, KERNEL(rounds, pack_queries), grid, &knn_query_panels, &knn_query_slots,
              &knn_points, &knn_queries, search, width);
}

static void sift(KsRun *run, Search search, const KsBuffer *found) {
    const KsGrid each_query = {
        {search.count}, {64}, search.k * search.dimensions, .timer = SEARCH_TIMER};
    pack_queries(run, search, TILE);
    KS_LAUNCH(run, KERNEL(sieve, open_sieve), ((KsGrid){{rounded_up(search.count, TILE)}, {TILE}}),
              &knn_bars, &knn_counts, search);
    for (uint32_t first = 0, end = TILE; first < search.points; first = end, end *= GROWTH) {
        const Stage stage = {first, ks_least(end, search.points), room_for(search.k)};
        const KsGrid tiles = {{ks_divide_up(search.count, TILE) * TILE_THREADS,
                               ks_divide_up(stage.end - first, TILE)},
                              {TILE_THREADS},
                              search.dimensions,
                              .timer = SEARCH_TIMER};
        KS_LAUNCH(run, KERNEL(sieve, sift), tiles, &knn_survivors, &knn_counts, &knn_query_panels,
                  &knn_point_panels, &knn_point_slots, &knn_bars, search, stage);
        KS_LAUNCH(run, KERNEL(sieve, measure_survivors), each_query, found, &knn_distances,
                  &knn_bars, &knn_counts, &knn_survivors, &knn_points, &knn_query_slots,
                  &knn_point_slots, search, stage);
    }
}

static void search_in_floats(KsRun *run, Search search, const KsBuffer *found) {
    const uint32_t effort = search.points * search.dimensions;
    if (ks_rung(run) == PLAIN) {
        KS_LAUNCH(run, KERNEL(plain, search_plain),
                  ((KsGrid){{search.count}, {32}, effort, .timer = SEARCH_TIMER}), found,
                  &knn_points, &knn_turns, &knn_queries, search);
    } else if (ks_rung(run) == BATCHES) {
        pack_queries(run, search, BATCH_QUERIES);
        const KsGrid grid = {
            {ks_divide_up(search.count, BATCH_QUERIES)}, {8}, effort, .timer = SEARCH_TIMER};
        KS_LAUNCH(run, KERNEL(batches, search_batches), grid, found, &knn_points, &knn_turns,
                  &knn_query_panels, search);
    } else {
        sift(run, search, found);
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
              progress->census.points + MOST_ADDED);
}

void knn_find_neighbours(KsRun *run, uint32_t first_query) {
    Search search = knn_search(run);
    const uint32_t end = search.count;
    if (ks_rung(run) == SIEVE && first_query < end)
        shuffle_points(run, search);
    for (search.first = first_query; search.first < end; search.first += search.count) {
        search.count = ks_least(end - search.first, MOST_AT_ONCE);
        if (knn_uses_doubles(ks_params(run)))
            search_in_doubles(run, search);
        else
            search_in_floats(run, search, &knn_neighbours);
    }
}
