#include "bodies.h"

#include <math.h>
#include <string.h>

enum { VISIBLE_CONTRAST = 60, STAR_RADIUS = 14, BLUR_RADIUS = 2 };
static const double spot_tolerance = 1.5; // In pixels.

static Bodies *bodies_new(size_t count) {
    Bodies *bodies = g_malloc0(sizeof(Bodies) + count * sizeof bodies->rows[0]);
    bodies->count = count;
    return bodies;
}

Bodies *bodies_scattered(size_t count) {
    Bodies *bodies = bodies_new(count);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < count; i++) {
        bodies->rows[i][MASS] = g_rand_double_range(random, 0.1, 1.9) / (double)count;
        for (int column = X; column < COLUMNS; column++)
            bodies->rows[i][column] = g_rand_double_range(random, -1, 1) / (column < VX ? 1 : 3);
    }
    return bodies;
}

void bodies_write(const Bodies *bodies, const char *csv_path) {
    g_autoptr(GString) text = g_string_new(HEADER);
    for (size_t i = 0; i < bodies->count; i++)
        for (int column = 0; column < COLUMNS; column++)
            g_string_append_printf(text, "%.17g%c", bodies->rows[i][column],
                                   column == VZ ? '\n' : ',');
    file_write(csv_path, text->str);
}

Bodies *bodies_read(const char *csv_path) {
    g_autofree char *text = file_text(csv_path);
    assert_true(g_str_has_prefix(text, HEADER));
    char *at = text + strlen(HEADER);
    size_t count = 0;
    for (const char *letter = at; *letter; letter++)
        count += *letter == '\n';
    Bodies *bodies = bodies_new(count);
    for (size_t i = 0; i < count; i++) {
        for (int column = 0; column < COLUMNS; column++, at++) {
            const char *start = at;
            bodies->rows[i][column] = g_ascii_strtod(start, &at);
            assert_true(at > start && *at == (column == VZ ? '\n' : ','));
        }
    }
    assert_string_equal(at, "");
    return bodies;
}

void assert_bodies(const char *csv_path, const Bodies *expected, double tolerance) {
    g_autofree Bodies *bodies = bodies_read(csv_path);
    assert_int_equal(bodies->count, expected->count);
    for (size_t i = 0; i < bodies->count; i++) {
        for (int column = 0; column < COLUMNS; column++) {
            const double got = bodies->rows[i][column];
            const double wanted = expected->rows[i][column];
            const bool signs_agree = tolerance > 0 || !signbit(got) == !signbit(wanted);
            if (!(fabs(got - wanted) <= tolerance && signs_agree))
                fail_msg("%s, body %zu, column %d: %.17g, not %.17g", csv_path, i + 1, column + 1,
                         got, wanted);
        }
    }
}

static int light_of(const Picture *picture, int x, int y) {
    x = CLAMP(x, 0, picture->width - 1);
    y = CLAMP(y, 0, picture->height - 1);
    const uint32_t pixel = picture->pixels[y * picture->width + x];
    return (uint8_t)(pixel >> 16) + (uint8_t)(pixel >> 8) + (uint8_t)pixel;
}

int light_at(const Picture *picture, Spot spot) {
    int most = 0;
    for (int y = (int)spot.y - 1; y <= (int)spot.y + 1; y++)
        for (int x = (int)spot.x - 1; x <= (int)spot.x + 1; x++)
            most = MAX(most, light_of(picture, x, y));
    return most;
}

bool has_light(const Picture *picture, Box box) {
    int least = G_MAXINT;
    int most = 0;
    for (int y = box.y; y < box.y + box.height; y++) {
        for (int x = box.x; x < box.x + box.width; x++) {
            least = MIN(least, light_of(picture, x, y));
            most = MAX(most, light_of(picture, x, y));
        }
    }
    return most - least >= VISIBLE_CONTRAST;
}

// Lines and letters are thin, so this dims them far more than it does a star.
static int blurred(const Picture *picture, int x, int y) {
    int sum = 0;
    for (int down = -BLUR_RADIUS; down <= BLUR_RADIUS; down++)
        for (int right = -BLUR_RADIUS; right <= BLUR_RADIUS; right++)
            sum += light_of(picture, x + right, y + down);
    return sum;
}

// A star's core is a plateau of white, so its brightest pixel may be anywhere on that.
static Spot middle_of_core(const Picture *picture, int peak_x, int peak_y) {
    const double level = 0.85 * blurred(picture, peak_x, peak_y);
    Spot sum = {0, 0};
    double weight = G_MINDOUBLE;
    for (int y = peak_y - STAR_RADIUS; y <= peak_y + STAR_RADIUS; y++) {
        for (int x = peak_x - STAR_RADIUS; x <= peak_x + STAR_RADIUS; x++) {
            const double excess = fmax(0, blurred(picture, x, y) - level);
            sum = (Spot){sum.x + excess * (x + 0.5), sum.y + excess * (y + 0.5)};
            weight += excess;
        }
    }
    return (Spot){sum.x / weight, sum.y / weight};
}

static Spot brightest_away_from(const Picture *picture, Box box, Spot taken) {
    int most = -1;
    int peak_x = 0;
    int peak_y = 0;
    for (int y = box.y; y < box.y + box.height; y++) {
        for (int x = box.x; x < box.x + box.width; x++) {
            const int light = blurred(picture, x, y);
            if (light > most && hypot(x - taken.x, y - taken.y) > STAR_RADIUS) {
                most = light;
                peak_x = x;
                peak_y = y;
            }
        }
    }
    return middle_of_core(picture, peak_x, peak_y);
}

Stars stars_in(const Picture *picture, Box box) {
    const Spot first = brightest_away_from(picture, box, (Spot){INFINITY, INFINITY});
    const Spot second = brightest_away_from(picture, box, first);
    return first.x < second.x ? (Stars){{first, second}} : (Stars){{second, first}};
}

static bool is_near(Spot a, Spot b) {
    return hypot(a.x - b.x, a.y - b.y) <= spot_tolerance;
}

bool stars_are_at(Stars stars, Spot one, Spot other) {
    return (is_near(stars.spots[0], one) && is_near(stars.spots[1], other)) ||
           (is_near(stars.spots[0], other) && is_near(stars.spots[1], one));
}
