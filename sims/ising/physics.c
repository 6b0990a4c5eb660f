// Computes the physics of the Ising model: the temperature and field, the probability of a flip,
// and Onsager's exact solution.
#include <math.h>

#include "ising/ising.h"

double ising_temperature(const Ising *ising, uint32_t replica, uint32_t band) {
    if (ising->layout == LAYOUT_SINGLE)
        return ising->temperature;
    const double fraction = ising->layout == LAYOUT_GRID
                                ? replica / (ising->lattices - 1.0)
                                : band / (ising_lattice(ising).bands - 1.0);
    return ising->temperature_low + fraction * (ising->temperature_high - ising->temperature_low);
}

// Returns the field during a sweep. Sweeps are counted from 1.
double ising_field(const Ising *ising, uint64_t sweep) {
    const double phase = (double)(sweep % (uint64_t)ising->field_period) / ising->field_period;
    return ising->field + ising->field_swing * sin(2 * M_PI * phase);
}

// Returns the probability of accepting a flip. At zero temperature, the formulas give their limits.
static double flip_probability(int rule, double energy_change, double temperature) {
    const double exponent = energy_change == 0 ? 0 : energy_change / temperature;
    return rule == RULE_METROPOLIS ? fmin(1, exp(-exponent)) : 1 / (1 + exp(exponent));
}

// Returns the probability times 2^(BIT_PLANES + 32), rounded down.
static uint64_t flip_digits(const Ising *ising, int flip_case, double temperature, double field) {
    const int spin = flip_case >= FLIP_CASE_UP ? 1 : -1;
    const int opposed = flip_case % FLIP_CASE_UP;
    const double energy_change = 2 * (ising->coupling * (4 - 2 * opposed) + field * spin);
    return (uint64_t)ldexp(flip_probability(ising->rule, energy_change, temperature),
                           BIT_PLANES + 32);
}

// The probabilities of a heat-bath flip and of its reverse add up to 1. packed.cl relies on their
// leading digits being the same or opposite, which fails only if they are round numbers such as 1/4
// and 3/4. Those are then written as 0.0100... and 0.1011...
Odds ising_odds(const Ising *ising, double temperature, double field) {
    const uint64_t one = (uint64_t)1 << (BIT_PLANES + 32);
    Odds odds = {0};
    for (int flip_case = 0; flip_case < FLIP_CASES; flip_case++) {
        uint64_t digits = flip_digits(ising, flip_case, temperature, field);
        const uint64_t reverse = flip_digits(ising, FLIP_CASES - 1 - flip_case, temperature, field);
        if (digits < one && digits >> 32 > reverse >> 32 &&
            digits >> 32 != (one - 1 - reverse) >> 32)
            digits = one - 1 - reverse;

        odds.threshold[flip_case] = digits >> BIT_PLANES;
        odds.certain[flip_case] = digits == one ? UINT32_MAX : 0;
        for (int plane = 0; plane < BIT_PLANES; plane++)
            odds.digit[plane][flip_case] = digits >> (BIT_PLANES + 31 - plane) & 1 ? UINT32_MAX : 0;
        odds.low_digits[flip_case] = (uint32_t)digits;
    }
    return odds;
}

// Returns the probability of a bond between two spins that agree, times 2^32.
static uint64_t bond_threshold(double strength, double temperature) {
    return strength == 0 ? 0 : (uint64_t)ldexp(-expm1(-2 * fabs(strength) / temperature), 32);
}

BondOdds ising_odds_of_bonds(const Ising *ising, double temperature, double field) {
    return (BondOdds){.neighbour = bond_threshold(ising->coupling, temperature),
                      .ghost = bond_threshold(field, temperature),
                      .are_opposed = ising->coupling < 0 ? UINT32_MAX : 0,
                      .ghost_is_up = field > 0 ? UINT32_MAX : 0};
}

// Returns the complete elliptic integral K, from its complementary modulus, by Gauss's
// arithmetic-geometric mean.
static double elliptic_k(double complement) {
    const int iterations = 12; // Each doubles the correct digits, once the two means are close.
    double a = 1;
    double b = complement;
    for (int i = 0; i < iterations; i++) {
        const double mean = (a + b) / 2;
        b = sqrt(a * b);
        a = mean;
    }
    return M_PI / (2 * a);
}

// Returns the energy per spin of an infinite lattice in zero field (Onsager, 1944).
double onsager_energy(double coupling, double temperature) {
    if (coupling == 0)
        return 0;
    const double t = tanh(2 * fabs(coupling) / temperature);
    const double from_critical = 2 * t * t - 1;
    return -fabs(coupling) / t * (1 + 2 / M_PI * from_critical * elliptic_k(fabs(from_critical)));
}

// Returns the spontaneous order of an infinite lattice in zero field: |M| for a ferromagnet, and
// the staggered |M| for an antiferromagnet (Yang, 1952).
double onsager_order_parameter(double coupling, double temperature) {
    const double s = coupling == 0 ? 0 : sinh(2 * fabs(coupling) / temperature);
    return s > 1 ? pow(1 - pow(s, -4), 1.0 / 8) : 0;
}
