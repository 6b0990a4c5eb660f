// The generated points. The classes take turns, and each moves along its shape as the file goes on,
// so that the labelled points lie at one end and the classes spread from there.
#include <math.h>

#include "dice/dice.h"
#include "knn/knn.h"

static KsPoint polar(double radius, double turns) {
    return (KsPoint){radius * cos(2 * M_PI * turns), radius * sin(2 * M_PI * turns)};
}

// The square root keeps the points evenly dense as the arm grows longer.
static KsPoint on_spiral(double share, double start) {
    const double radius = sqrt(0.03 + 0.97 * share);
    return polar(radius, start + 1.35 * radius);
}

static KsPoint on_moon(double share, int which) {
    const KsPoint arc = polar(0.7, 0.5 * (1 - share));
    return which % 2 ? (KsPoint){0.35 - arc.x, 0.175 - arc.y}
                     : (KsPoint){arc.x - 0.35, arc.y - 0.175};
}

// From the middle outwards, with the radii that a Gaussian blob has.
static KsPoint in_blob(double share, double start, Dice *dice) {
    const KsPoint middle = polar(0.55, start + 0.25);
    const KsPoint out = polar(0.2 * sqrt(-2 * log(1 - 0.99 * share)), dice_uniform(dice));
    return (KsPoint){middle.x + out.x, middle.y + out.y};
}

int32_t knn_generate(const Knn *knn, const KsRandom *key, uint32_t index, float *point) {
    Dice dice = {key, index};
    if (knn->data == DATA_RANDOM) { // Its classes are slices across the first axis.
        for (int axis = 0; axis < knn->dimensions; axis++)
            point[axis] = (float)(2 * dice_uniform(&dice) - 1);
        return (int32_t)fmin((point[0] + 1) / 2 * (float)knn->classes, knn->classes - 1);
    }
    const int classes = knn->data == DATA_MOONS ? 2 : knn->classes;
    const int which = (int)(index % (uint32_t)classes);
    const double share = (index + 0.5) / (knn->labelled + knn->unlabelled);
    const double start = (double)which / classes;
    const KsPoint place = knn->data == DATA_SPIRALS ? on_spiral(share, start)
                          : knn->data == DATA_MOONS ? on_moon(share, which)
                                                    : in_blob(share, start, &dice);
    for (int axis = 0; axis < knn->dimensions; axis++)
        point[axis] = (float)((axis == 0   ? place.x
                               : axis == 1 ? place.y
                                           : 0) +
                              knn->scatter * dice_normal(&dice));
    return which;
}
