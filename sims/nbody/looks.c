// The colours, sizes and brightness that bodies are born with.
#include "nbody/start.h"

static const double crowd = 8192; // With fewer bodies each is larger, and the whole is dimmer.

Hue hue_between(Hue from, Hue to, double share) {
    share = fmax(0, fmin(share, 1));
    return (Hue){from.red + share * (to.red - from.red),
                 from.green + share * (to.green - from.green),
                 from.blue + share * (to.blue - from.blue)};
}

// Gold in the middle, and blue outside.
Hue hue_of_radius(double share_inside) {
    const Hue gold = {1.35, 0.8, 0.3};
    const Hue rose = {1.0, 0.62, 0.6};
    const Hue blue = {0.25, 0.5, 1.3};
    return share_inside < 0.4 ? hue_between(gold, rose, share_inside / 0.4)
                              : hue_between(rose, blue, (share_inside - 0.4) / 0.35);
}

Look lamp_look(Hue hue, double light, double size) {
    return (Look){(float)(light * hue.red), (float)(light * hue.green), (float)(light * hue.blue),
                  (float)size, INFINITY};
}

static Look look_of(const Bodies *bodies, Hue hue, double light, double size) {
    const double count = (double)bodies->count;
    const double each = light * pow(fmin(1, count / crowd), 0.4) / count;
    return lamp_look(hue, each, size * fmax(1.3, 1.9 * pow(crowd / count, 0.2)));
}

// As in the sky, a few stars are far brighter than the rest. The larger the crowd, the more so.
Look star_look(const Bodies *bodies, Hue hue, double light, Dice *dice) {
    const double scatter = fmin(0.008 * sqrt((double)bodies->count), 1.3);
    const double rank = dice_normal(dice);
    return look_of(bodies, hue, light * exp(scatter * (rank - scatter / 2)),
                   1 + 0.25 * scatter * fmax(0, rank - 1.5));
}

// Dark matter shows only when bodies are coloured by mass, and leaves no trail.
Look dark_look(const Bodies *bodies) {
    Look look = look_of(bodies, (Hue){0}, 0, 1);
    look.trail = 0;
    return look;
}
