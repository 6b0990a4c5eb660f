// Computes the outlines of the generated shapes, in the unit square. All of them lie off its
// centre.
#include <math.h>

#include "snake/snake.h"

static const double two_pi = 6.283185307179586;

static KsPoint polar(KsPoint centre, double radius, double turns) {
    return (KsPoint){centre.x + radius * cos(two_pi * turns),
                     centre.y + radius * sin(two_pi * turns)};
}

// Each shape function returns the point that is a fraction `along` of the way around its outline.

static KsPoint star(double along) {
    const double corner = floor(10 * along + 1e-9);
    return polar((KsPoint){0.54, 0.53}, fmod(corner, 2) == 0 ? 0.39 : 0.17, corner / 10 - 0.22);
}

static KsPoint flower(double along) {
    return polar((KsPoint){0.46, 0.52}, 0.28 + 0.09 * cos(6 * two_pi * along), along + 0.03);
}

// The outline runs out along one arc, and back along a smaller one.
static KsPoint horseshoe(double along) {
    const bool is_outer = along < 0.5;
    const double fraction = is_outer ? 2 * along : 2 - 2 * along;
    return polar((KsPoint){0.53, 0.48}, is_outer ? 0.36 : 0.19, 0.78 * fraction - 0.08);
}

// A fractal coastline: a sum of ever shorter waves, each lower than the last.
static KsPoint island(double along) {
    double radius = 0.3;
    for (int waves = 2; waves <= 24; waves++)
        radius += 0.11 * pow(waves, -1.15) * cos(two_pi * waves * (along + 0.618 * waves));
    return polar((KsPoint){0.52, 0.48}, radius, along);
}

void snake_shape(int image, int size, Node outline[OUTLINE_NODES]) {
    static KsPoint (*const shapes[])(double) = {[IMAGE_STAR] = star,
                                                [IMAGE_FLOWER] = flower,
                                                [IMAGE_HORSESHOE] = horseshoe,
                                                [IMAGE_ISLAND] = island};
    for (int i = 0; i < OUTLINE_NODES; i++) {
        const KsPoint point = shapes[image]((double)i / OUTLINE_NODES);
        outline[i] = (Node){(int32_t)lround(size * point.x), (int32_t)lround(size * point.y)};
    }
}
