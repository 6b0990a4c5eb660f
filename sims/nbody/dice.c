// Random vectors for the starting states.
#include "nbody/start.h"

Vector dice_direction(Dice *dice) {
    const double z = 2 * dice_uniform(dice) - 1;
    return turned_about_z((Vector){sqrt(1 - z * z), 0, z}, 2 * M_PI * dice_uniform(dice));
}

Vector dice_normal_vector(Dice *dice) {
    Vector vector;
    vector.x = dice_normal(dice);
    vector.y = dice_normal(dice);
    vector.z = dice_normal(dice);
    return vector;
}
