// Finds the gravitational constant G, from a named system of units or from the units in a table's
// header.
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nbody/nbody.h"

// In SI units. The Sun's GM is known far better than its mass, so the mass is derived from that.
#define G_SI 6.6743e-11
#define SOLAR_MASS (1.32712440018e20 / G_SI)
#define AU 149597870700.0
#define PARSEC 3.0856775814913673e16
#define DAY 86400.0
#define YEAR (365.25 * DAY)

typedef struct {
    const char *names; // In lower case, each between two bars.
    double size;
} Unit;

static const Unit masses[] = {{"|kg|kilogram|kilograms|", 1},
                              {"|g|", 1e-3},
                              {"|msun|msol|solmass|solar|solarmass|solarmasses|m☉|", SOLAR_MASS},
                              {"|mearth|earthmass|earthmasses|", 3.986004418e14 / G_SI},
                              {"|mjup|jupitermass|jupitermasses|", 1.26686534e17 / G_SI},
                              {NULL}};
static const Unit lengths[] = {{"|m|metre|metres|meter|meters|", 1},
                               {"|cm|", 1e-2},
                               {"|km|", 1e3},
                               {"|au|", AU},
                               {"|pc|", PARSEC},
                               {"|kpc|", 1e3 * PARSEC},
                               {"|mpc|", 1e6 * PARSEC},
                               {NULL}};
static const Unit times[] = {{"|s|sec|second|", 1},       {"|d|day|days|", DAY},
                             {"|yr|year|years|a|", YEAR}, {"|myr|", 1e6 * YEAR},
                             {"|gyr|", 1e9 * YEAR},       {NULL}};

static double g_in(double mass, double length, double speed) {
    return G_SI * mass / (length * speed * speed);
}

// Returns the size of the unit that is named by `length` bytes of a text, or NaN. A number may
// scale it, as in "1e10msun" or "10^6km".
static double size_of(const Unit *units, const char *text, size_t length) {
    char *rest = NULL;
    double factor = isdigit((unsigned char)*text) ? strtod(text, &rest) : 1;
    if (rest && *rest == '^')
        factor = pow(factor, strtod(rest + 1, &rest));
    const size_t skipped = rest ? (size_t)(rest - text) : 0;
    char key[64];
    snprintf(key, sizeof key, "|%.*s|", (int)(length - (skipped < length ? skipped : length)),
             text + skipped);
    while (units->names && !strstr(units->names, key))
        units++;
    return units->names ? factor * units->size : NAN;
}

// Returns the size of the unit in a heading such as "vx (km/s)". It is 0 if the heading has no
// physical unit, and NaN if that is not known.
static double unit_of(const char *heading, int column) {
    char unit[48] = "";
    const char *bracket = strpbrk(heading, "([");
    for (size_t length = 0;
         bracket && *++bracket && !strchr(")]", *bracket) && length + 1 < sizeof unit;)
        if (!strchr(" _*", *bracket))
            unit[length++] = (char)tolower((unsigned char)*bracket);
    const size_t slash = strcspn(unit, "/");
    if (!*unit || strstr(unit, "code") || strstr(unit, "body") || strstr(unit, "arb") ||
        strcmp(unit, "-") == 0)
        return 0;
    if (column < COLUMN_VX)
        return size_of(column == COLUMN_MASS ? masses : lengths, unit, strlen(unit));
    return unit[slash] ? size_of(lengths, unit, slash) /
                             size_of(times, unit + slash + 1, strlen(unit + slash + 1))
                       : NAN;
}

static double g_or_zero(double g) {
    return g >= MIN_G && g <= MAX_G ? g : 0;
}

// The three axes have one unit, which need not be repeated.
double nbody_g_of_header(KsRun *run) {
    const char *stated = strstr(ks_input_heading(run, COLUMN_MASS), "(G=");
    if (stated) // As our own output has it.
        return g_or_zero(strtod(stated + strlen("(G="), NULL));
    double units[3] = {0}; // Of mass, length and speed.
    bool has_any = false;
    for (int column = 0; column < COLUMN_KIND; column++) {
        const double unit = unit_of(ks_input_heading(run, (size_t)column), column);
        double *kept = &units[(column + 2) / 3];
        if (unit == 0)
            continue;
        has_any = true;
        *kept = *kept == 0 || *kept == unit ? unit : NAN;
    }
    return has_any ? g_or_zero(g_in(units[0], units[1], units[2])) : 1;
}

// Returns the G of the input's header: 1 if it has no units, and 0 if they leave G open.
static double g_of_input(KsRun *run) {
    const KsMatrix input = ks_input(run);
    return ((const Nbody *)ks_params(run))->shape == SHAPE_FILE && input.columns > COLUMN_G
               ? input.values[COLUMN_G]
               : 1;
}

double nbody_default_g(KsRun *run) {
    const double systems[] = {[UNITS_HEADER] = g_of_input(run) > 0 ? g_of_input(run) : 1,
                              [UNITS_NBODY] = 1,
                              [UNITS_AU_DAY] = g_in(SOLAR_MASS, AU, AU / DAY),
                              [UNITS_AU_YEAR] = g_in(SOLAR_MASS, AU, AU / YEAR),
                              [UNITS_PC] = g_in(SOLAR_MASS, PARSEC, 1e3),
                              [UNITS_KPC] = g_in(SOLAR_MASS, 1e3 * PARSEC, 1e3),
                              [UNITS_SI] = G_SI};
    return systems[((const Nbody *)ks_params(run))->units];
}

void nbody_check_units(KsRun *run) {
    const Nbody *nbody = ks_params(run);
    if (nbody->units == UNITS_HEADER && nbody->G == 1 && g_of_input(run) == 0)
        ks_refuse(run, "the units in the input's header leave G open. Give a known one for each "
                       "of mass, length and speed, as in 'mass (Msun)', 'x (AU)' and 'vx (AU/d)'. "
                       "Or set units=au-day for those three, units=nbody for G = 1, or G to "
                       "another number");
}
