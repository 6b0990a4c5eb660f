// The physics of the Ising model: its conditions, the chance of a flip, and the exact solution.
#include <math.h>

#include "ising/ising.h"

double ising_temperature(const Ising *ising, uint32_t replica, uint32_t band) {
    if (ising->layout == LAYOUT_SINGLE)
        return ising->temperature;
    const double along = ising->layout == LAYOUT_GRID ? replica / (ising->lattices - 1.0)
                                                      : band / (ising_lattice(ising).bands - 1.0);
    return ising->temperature_low + along * (ising->temperature_high - ising->temperature_low);
}

// The field during a sweep, which are counted from 1.
double ising_field(const Ising *ising, uint64_t sweep) {
    const double phase = (double)(sweep % (uint64_t)ising->field_period) / ising->field_period;
    return ising->field + ising->field_swing * sin(2 * M_PI * phase);
}

// The chance of a flip that raises the energy by `cost`. At zero temperature, the limit.
static double chance_of_flip(int rule, double cost, double temperature) {
    const double exponent = cost == 0 ? 0 : cost / temperature;
    return rule == RULE_METROPOLIS ? fmin(1, exp(-exponent)) : 1 / (1 + exp(exponent));
}

Odds ising_odds(const Ising *ising, double temperature, double field) {
    Odds odds = {0};
    for (int situation = 0; situation < SITUATIONS; situation++) {
        const int spin = situation >= SITUATION_UP ? 1 : -1;
        const int opposed = situation % SITUATION_UP;
        const double cost = 2 * (ising->coupling * (4 - 2 * opposed) + field * spin);
        const double chance = chance_of_flip(ising->rule, cost, temperature);

        const uint64_t digits = (uint64_t)ldexp(chance, PLANES + 32);
        odds.threshold[situation] = digits >> PLANES;
        odds.certain[situation] = chance == 1 ? UINT32_MAX : 0;
        for (int plane = 0; plane < PLANES; plane++)
            odds.digit[plane][situation] = digits >> (PLANES + 31 - plane) & 1 ? UINT32_MAX : 0;
        odds.rest[situation] = (uint32_t)digits;
    }
    return odds;
}

// The complete elliptic integral K, from its complementary modulus, by Gauss's mean.
static double elliptic_k(double complement) {
    const int rounds = 12; // Each doubles the digits, once the two means are close.
    double a = 1;
    double b = complement;
    for (int i = 0; i < rounds; i++) {
        const double mean = (a + b) / 2;
        b = sqrt(a * b);
        a = mean;
    }
    return M_PI / (2 * a);
}

// The energy per spin of an infinite lattice in no field (Onsager, 1944).
double onsager_energy(double coupling, double temperature) {
    if (coupling == 0)
        return 0;
    const double t = tanh(2 * fabs(coupling) / temperature);
    const double from_critical = 2 * t * t - 1;
    return -fabs(coupling) / t * (1 + 2 / M_PI * from_critical * elliptic_k(fabs(from_critical)));
}

// Its spontaneous order: |M| for a ferromagnet, the staggered |M| for an antiferromagnet (Yang,
// 1952).
double onsager_order(double coupling, double temperature) {
    const double s = coupling == 0 ? 0 : sinh(2 * fabs(coupling) / temperature);
    return s > 1 ? pow(1 - pow(s, -4), 1.0 / 8) : 0;
}
