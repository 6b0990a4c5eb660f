// Settles all the waiting points on the host, one after another. Where each point waits for the one
// before it, there is nothing to do in parallel, and one pass does the work of thousands of rounds.
#include <string.h>

#include "knn/knn.h"

// A tie goes to the class of the nearest neighbour, as in the kernel `vote`.
static int32_t majority_of(const int32_t *classes, const int32_t *neighbours, uint32_t k) {
    uint32_t votes[KS_MOST_CLASSES] = {0};
    for (uint32_t i = 0; i < k; i++)
        votes[classes[neighbours[i]]]++;
    int32_t winner = classes[neighbours[0]];
    for (uint32_t i = 1; i < k; i++)
        winner = votes[classes[neighbours[i]]] > votes[winner] ? classes[neighbours[i]] : winner;
    return winner;
}

// A query's neighbours all come before it, so they have their classes by the time of its turn. Each
// point still gets the round that would have settled it.
void knn_settle_in_order(KsRun *run) {
    const Search search = knn_search(run);
    const size_t count =
        ((const Progress *)ks_host(run, &knn_progress))->dataset.points + MAX_ADDED_POINTS;
    const int32_t done = (int32_t)((const Progress *)ks_host(run, &knn_progress))->rounds;
    const uint32_t *queries = ks_read(run, &knn_queries);
    const int32_t *neighbours = ks_read(run, &knn_neighbours);
    const int32_t *old_classes = ks_read(run, &knn_classes);
    const int32_t *old_rounds = ks_read(run, &knn_rounds);
    if (!queries || !neighbours || !old_classes || !old_rounds)
        return;
    int32_t *classes = memcpy(ks_write(run, &knn_classes), old_classes, count * sizeof *classes);
    int32_t *rounds = memcpy(ks_write(run, &knn_rounds), old_rounds, count * sizeof *rounds);
    for (uint32_t query = 0; query < search.count; query++, neighbours += search.k) {
        int32_t latest = done;
        bool can_vote = classes[queries[query]] == UNKNOWN;
        for (uint32_t i = 0; can_vote && i < search.k; i++) {
            can_vote = (uint32_t)neighbours[i] < count &&
                       (uint32_t)classes[neighbours[i]] < KS_MOST_CLASSES;
            latest = can_vote && rounds[neighbours[i]] > latest ? rounds[neighbours[i]] : latest;
        }
        if (!can_vote)
            continue;
        classes[queries[query]] = majority_of(classes, neighbours, search.k);
        rounds[queries[query]] = latest + 1;
    }
}

uint32_t knn_last_round(KsRun *run) {
    const Progress *progress = ks_host(run, &knn_progress);
    const int32_t *rounds = ks_read(run, &knn_rounds);
    int32_t last = 0;
    for (size_t i = 0; rounds && i < progress->dataset.points + progress->added; i++)
        last = rounds[i] > last ? rounds[i] : last;
    return (uint32_t)last;
}
