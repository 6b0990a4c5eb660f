// The k nearest neighbours as the textbook has it: a thread for each query tries every point.
//
// Who is near a query does not depend on anyone's class. So all the lists can be found at once,
// though the classes have to be settled in order.
#include "knn/nearest.h"

kernel void search_plain(global int *neighbours, global const float4 *points,
                         global const uint *turns, global const uint *queries, Search search) {
    if (get_global_id(0) >= search.count)
        return;
    const uint query = search.first + (uint)get_global_id(0);
    Nearest nearest;
    forget_all(&nearest, search.k);
    float limit = endless();
    for (uint point = 0; point < search.points; point++) {
        if (turns[point] > last_turn_for(search, query))
            continue;
        const float distance = distance_between(points, search, queries[query], point);
        if (distance < limit)
            limit = offer(&nearest, search.k, distance, (int)point);
    }
    for (uint i = 0; i < search.k; i++)
        neighbours[query * search.k + i] = nearest.points[i];
}
