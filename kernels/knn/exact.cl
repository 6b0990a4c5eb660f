// The k nearest neighbours in doubles, for coordinates that floats cannot hold.
//
// A float has seven digits, which is too few for map coordinates or timestamps. But floats are
// fast, and their error is bounded. So a rung first finds a few more than k candidates in floats,
// and only those are measured in doubles. That is enough if even the last candidate's float
// distance proves it too far. Any other query measures, in doubles, every point that the floats
// cannot rule out.
#include "knn/nearest.h"

typedef struct {
    double distances[MAX_K]; // Squared, and in rising order.
    int points[MAX_K];
    uint count;
} ExactTopK;

static inline double exact_distance(global const double *exact, uint dimensions, uint a, uint b) {
    double sum = 0;
    for (uint axis = 0; axis < dimensions; axis++) {
        const double difference = exact[a * dimensions + axis] - exact[b * dimensions + axis];
        sum = fma(difference, difference, sum);
    }
    return sum;
}

// Inserts a point among the k nearest, unless it is too far or is there already.
static inline void exact_insert(ExactTopK *nearest, uint k, double distance, int point) {
    uint rank = nearest->count;
    while (rank > 0 &&
           (distance < nearest->distances[rank - 1] ||
            (distance == nearest->distances[rank - 1] && point < nearest->points[rank - 1])))
        rank--;
    if (rank == k || (rank > 0 && nearest->points[rank - 1] == point))
        return;
    nearest->count = min(nearest->count + 1, k);
    for (uint i = nearest->count - 1; i > rank; i--) {
        nearest->distances[i] = nearest->distances[i - 1];
        nearest->points[i] = nearest->points[i - 1];
    }
    nearest->distances[rank] = distance;
    nearest->points[rank] = point;
}

// Returns an upper bound on what floats compute, in their own unit, for a true squared `distance`
// from a query. Rounding has moved each of the two points by up to 2^-24 of its length, and each
// term of the sum rounds again. The bound allows twice that.
static inline float float_bound(double distance, double query_length, Search search,
                                double to_float_unit) {
    const double rounding = 0x1p-23;
    const double underflow = 0x1p-50;
    const double length = sqrt(distance) * to_float_unit;
    const double upper =
        length * (1 + (search.dimensions + 4) * rounding) + 2 * rounding * query_length + underflow;
    return (float)(upper * upper);
}

static inline double norm_of(global const float4 *points, Search search, uint point) {
    double sum = 0;
    for (uint i = 0; i < search.dimensions / 4; i++) {
        const float4 quad = points[point * (search.dimensions / 4) + i];
        sum += (double)quad.x * quad.x + (double)quad.y * quad.y + (double)quad.z * quad.z +
               (double)quad.w * quad.w;
    }
    return sqrt(sum);
}

// Returns the factor that turns a length in doubles into one in floats. `exact` holds the points in
// doubles, the floats' origin in row `info_row`, and this factor at the start of the next row.
static inline double unit_ratio(global const double *exact, uint dimensions, uint info_row) {
    return exact[(info_row + 1) * dimensions];
}

kernel void refine(global int *neighbours, global const int *candidates, global const double *exact,
                   global const float4 *points, global const uint *orders,
                   global const uint *queries, Search search, uint candidate_count, uint info_row) {
    if (get_global_id(0) >= search.count)
        return;
    const uint query = search.first + (uint)get_global_id(0);
    const uint self = queries[query];
    const uint k = search.k;
    ExactTopK nearest;
    nearest.count = 0;
    int last = UNKNOWN; // Stays UNKNOWN if the query has fewer eligible points than candidates.
    for (uint i = 0; i < candidate_count; i++) {
        last = candidates[query * candidate_count + i];
        if (last != UNKNOWN)
            exact_insert(&nearest, k, exact_distance(exact, search.dimensions, self, (uint)last),
                         last);
    }

    const double to_float_unit = unit_ratio(exact, search.dimensions, info_row);
    const double length = norm_of(points, search, self);
    // The host refuses a dataset with fewer than k labelled points, so there are candidates.
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage)
    float bound = float_bound(nearest.distances[nearest.count - 1], length, search, to_float_unit);
    const bool is_proven =
        last == UNKNOWN || squared_distance(points, search, self, (uint)last) > bound;
    for (uint point = 0; !is_proven && point < search.points; point++) {
        if (orders[point] > max_order_for(search, query) ||
            squared_distance(points, search, self, point) > bound)
            continue;
        const double distance = exact_distance(exact, search.dimensions, self, point);
        if (distance > nearest.distances[k - 1])
            continue;
        exact_insert(&nearest, k, distance, (int)point);
        bound = float_bound(nearest.distances[k - 1], length, search, to_float_unit);
    }
    for (uint i = 0; i < nearest.count; i++)
        neighbours[query * k + i] = nearest.points[i];
}

// Computes the doubles of a point that was added by a click, and so has only floats.
kernel void widen_point(global double *exact, global const float *points, uint dimensions,
                        uint point, uint info_row) {
    const uint axis = get_global_id(0);
    if (axis < dimensions)
        exact[point * dimensions + axis] =
            exact[info_row * dimensions + axis] +
            points[point * dimensions + axis] / unit_ratio(exact, dimensions, info_row);
}
