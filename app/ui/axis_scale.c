#include "ui/axis_scale.h"

#include <math.h>

static const double epsilon = 1e-6;

static Scale linear(double low, double high, double margin, int max_ticks) {
    if (low > high) { // No data.
        low = 0;
        high = 1;
    } else if (high - low <= 1e-9 * fabs(high)) {
        const double padding =
            margin > 0 && high != 0 ? 0.1 * fabs(high) : fmax(1, 1e-3 * fabs(high));
        high += padding;
        low -= margin > 0 ? padding : 0;
    } else {
        const double padding = margin * (high - low);
        low -= padding;
        high += padding;
    }
    const double min_tick = (high - low) / max_ticks;
    const double power = pow(10, floor(log10(min_tick)));
    const double multiple = min_tick > 5 * power   ? 10
                            : min_tick > 2 * power ? 5
                            : min_tick > power     ? 2
                                                   : 1;
    return (Scale){low, high, multiple * power};
}

// Ticks are whole powers, or thirds of a decade (1, 2, 5) where there would be too few of those.
static Scale logarithmic(double base, double low, double high, double margin, int max_ticks) {
    Scale scale = low > high ? linear(0, 1, 0, 1)
                             : linear(log(low) / log(base), log(high) / log(base), margin, 1);
    const double shortfall = fmax(0, (base == 10 ? 0.8 : 1) - (scale.max - scale.min));
    scale.min -= shortfall / 2;
    scale.max += shortfall / 2;
    const double powers = scale.max - scale.min;
    scale.tick = base == 10 && powers < 0.4 * max_ticks ? 1 / 3.0 : ceil(powers / max_ticks);
    scale.base = base;
    return scale;
}

Scale scale_for(KsAxis axis, double low, double high, double margin, int max_ticks) {
    if (axis.min != axis.max) {
        low = axis.min;
        high = axis.max;
        margin = 0;
    }
    return axis.is_log ? logarithmic(10, low, high, margin, max_ticks)
                       : linear(low, high, margin, max_ticks);
}

Scale scale_log2(double low, double high, double margin, int max_ticks) {
    return logarithmic(2, low, high, margin, max_ticks);
}

Scale scale_categorical(const char *const *names) {
    return (Scale){-0.5, g_strv_length((char **)names) - 0.5, 1, .names = names};
}

double scale_position(const Scale *scale, double value) {
    if (scale->base > 0)
        value = value > 0 ? log(value) / log(scale->base) : scale->min;
    const double fraction = (value - scale->min) / (scale->max - scale->min);
    return scale->from + CLAMP(fraction, 0, 1) * (scale->to - scale->from);
}

// Returns a label such as "15e-7", or "0.9998" where that is shorter.
static ShortString scientific_label(double value, double tick) {
    int power = (int)floor(log10(tick) + 1e-6);
    double digits = round(value / pow(10, power));
    if (fabs(digits) < 100 && fmod(digits, 10) == 0) {
        digits /= 10;
        power++;
    }
    ShortString label;
    if (fabs(digits) < 1000 || power > 0 || power < -9)
        g_snprintf(label.text, sizeof label.text, "%.0fe%d", digits, power);
    else
        g_snprintf(label.text, sizeof label.text, "%.*f", -power, value);
    return label;
}

static ShortString power_label(const Scale *scale, double value) {
    ShortString label = format_rounded(value);
    if (scale->base == 2 && scale->max >= 14 && value >= 1024) {
        const int thousands = (int)fmin(log2(value) / 10, 4);
        g_snprintf(label.text, sizeof label.text, "%.0f%ci", ldexp(value, -10 * thousands),
                   " KMGT"[thousands]);
    } else if (scale->base == 10 && (scale->max >= 5 || scale->min <= -4)) {
        label = format_power(value);
    } else if (value < 1) {
        g_ascii_formatd(label.text, sizeof label.text, "%.3g", value);
    }
    return label;
}

bool scale_tick(const Scale *scale, int i, double *value, ShortString *label) {
    *value = (ceil(scale->min / scale->tick - epsilon) + i) * scale->tick + 0.0;
    if (!(*value <= scale->max + epsilon * scale->tick))
        return false;
    const int decimals = (int)fmax(0, -floor(log10(scale->tick) + epsilon));
    if (scale->base > 0) {
        const double power = floor(*value + epsilon);
        *value = pow(scale->base, power) * round(pow(scale->base, *value - power));
        *label = power_label(scale, *value);
    } else if (scale->names) {
        *label = short_string(scale->names[i]);
    } else if (*value == 0 && (decimals > 3 || scale->tick > 1)) {
        *label = (ShortString){"0"};
    } else if (decimals > 3 || scale->tick >= 1e6) {
        *label = scientific_label(*value, scale->tick);
    } else if (decimals == 0) {
        *label = format_rounded(*value);
    } else {
        g_snprintf(label->text, sizeof label->text, "%.*f", decimals, *value);
    }
    return true;
}
