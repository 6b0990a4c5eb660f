// The k nearest neighbours as the textbook has it: a thread for each query tests every point.
//
// Which points are near a query does not depend on any point's class. So all the neighbour lists
// can be found in parallel, although the classes have to be assigned in order.
#include "knn/nearest.h"

kernel void search_plain(global int *neighbours, global const float4 *points,
                         global const uint *orders, global const uint *queries, Search search) {
    if (get_global_id(0) >= search.count)
        return;
    const uint query = search.first + (uint)get_global_id(0);
    TopK nearest;
    top_k_clear(&nearest, search.k);
    float threshold = float_infinity();
    for (uint point = 0; point < search.points; point++) {
        if (orders[point] > max_order_for(search, query))
            continue;
        const float distance = squared_distance(points, search, queries[query], point);
        if (distance < threshold)
            threshold = top_k_insert(&nearest, search.k, distance, (int)point);
    }
    for (uint i = 0; i < search.k; i++)
        neighbours[query * search.k + i] = nearest.points[i];
}
