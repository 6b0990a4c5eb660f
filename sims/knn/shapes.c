// Generates the built-in data sets. Consecutive points cycle through the classes, and each class
// moves along its shape as the index grows. So the labelled points lie at one end of a shape, and
// the classes spread from there.
#include <math.h>

#include "knn/knn.h"
#include "rng/rng.h"

static KsPoint polar(double radius, double orders) {
    return (KsPoint){radius * cos(2 * M_PI * orders), radius * sin(2 * M_PI * orders)};
}

// The square root keeps the points evenly dense as the arm grows longer.
static KsPoint on_spiral(double fraction, double start) {
    const double radius = sqrt(0.03 + 0.97 * fraction);
    return polar(radius, start + 1.35 * radius);
}

static KsPoint on_moon(double fraction, int class_id) {
    const KsPoint arc = polar(0.7, 0.5 * (1 - fraction));
    return class_id % 2 ? (KsPoint){0.35 - arc.x, 0.175 - arc.y}
                        : (KsPoint){arc.x - 0.35, arc.y - 0.175};
}

// Fills a blob from its centre outwards, with the radii of a Gaussian.
static KsPoint in_blob(double fraction, double start, Rng *rng) {
    const KsPoint centre = polar(0.55, start + 0.25);
    const KsPoint offset = polar(0.2 * sqrt(-2 * log(1 - 0.99 * fraction)), rng_uniform(rng));
    return (KsPoint){centre.x + offset.x, centre.y + offset.y};
}

int32_t knn_generate(const Knn *knn, const KsRandom *key, uint32_t index, float *point) {
    Rng rng = {key, index};
    if (knn->data == DATA_RANDOM) { // The classes are slices across the first axis.
        for (int axis = 0; axis < knn->dimensions; axis++)
            point[axis] = (float)(2 * rng_uniform(&rng) - 1);
        return (int32_t)fmin((point[0] + 1) / 2 * (float)knn->classes, knn->classes - 1);
    }
    const int classes = knn->data == DATA_MOONS ? 2 : knn->classes;
    const int class_id = (int)(index % (uint32_t)classes);
    const double fraction = (index + 0.5) / (knn->labelled + knn->unlabelled);
    const double start = (double)class_id / classes;
    const KsPoint position = knn->data == DATA_SPIRALS ? on_spiral(fraction, start)
                             : knn->data == DATA_MOONS ? on_moon(fraction, class_id)
                                                       : in_blob(fraction, start, &rng);
    for (int axis = 0; axis < knn->dimensions; axis++)
        point[axis] = (float)((axis == 0   ? position.x
                               : axis == 1 ? position.y
                                           : 0) +
                              knn->scatter * rng_normal(&rng));
    return class_id;
}
