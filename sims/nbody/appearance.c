// Chooses the colours, sizes and brightnesses that the bodies are given at the start.
#include "nbody/start.h"

// With fewer bodies, each is larger and the whole is dimmer.
static const double reference_count = 8192;

Rgb mix_colours(Rgb from, Rgb to, double fraction) {
    fraction = fmax(0, fmin(fraction, 1));
    return (Rgb){from.red + fraction * (to.red - from.red),
                 from.green + fraction * (to.green - from.green),
                 from.blue + fraction * (to.blue - from.blue)};
}

// Returns gold at the centre, and blue at the outside.
Rgb colour_at_radius(double mass_fraction) {
    const Rgb gold = {1.35, 0.8, 0.3};
    const Rgb rose = {1.0, 0.62, 0.6};
    const Rgb blue = {0.25, 0.5, 1.3};
    return mass_fraction < 0.4 ? mix_colours(gold, rose, mass_fraction / 0.4)
                               : mix_colours(rose, blue, (mass_fraction - 0.4) / 0.35);
}

Look point_appearance(Rgb colour, double light, double size) {
    return (Look){(float)(light * colour.red), (float)(light * colour.green),
                  (float)(light * colour.blue), (float)size, INFINITY};
}

Look scaled_appearance(const Bodies *bodies, Rgb colour, double light, double size) {
    const double count = (double)bodies->count;
    const double light_per_body = light * pow(fmin(1, count / reference_count), 0.4) / count;
    return point_appearance(colour, light_per_body,
                            size * fmax(1.3, 1.9 * pow(reference_count / count, 0.2)));
}

// Brightness is log-normal, so that a few stars far outshine the rest, as in the sky. The spread
// grows with the number of bodies.
Look star_appearance(const Bodies *bodies, Rgb colour, double light, Rng *rng) {
    const double count = (double)bodies->count;
    const double sigma = fmin(0.008 * sqrt(count), 1.3 + 0.14 * fmax(0, log2(count / 131072)));
    const double deviate = rng_normal(rng);
    return scaled_appearance(bodies, colour, light * exp(sigma * (deviate - sigma / 2)),
                             1 + 0.25 * sigma * fmax(0, deviate - 1.5 - 2 * fmax(0, sigma - 1.3)));
}

// Dark matter shows only when bodies are coloured by mass, and leaves no trail.
Look dark_matter_appearance(const Bodies *bodies) {
    Look appearance = scaled_appearance(bodies, (Rgb){0}, 0, 1);
    appearance.trail = 0;
    return appearance;
}
