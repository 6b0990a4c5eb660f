// The snake's arithmetic: sums along an outline, crossings, and the criterion in integers.
#include <string.h>

#include "contours.h"

extern const KsProgram test_misfit_program;

static InputFile *random_greys(GRand *random, int width, int height) {
    InputFile *image = greys_new(width, height);
    for (int i = 0; i < width * height; i++)
        greys_in(image)[i] = (uint16_t)g_rand_int(random);
    return image;
}

static Node random_node(GRand *random, int width, int height) {
    return (Node){g_rand_int_range(random, 0, width + 1), g_rand_int_range(random, 0, height + 1)};
}

static int64_t twice_the_area(const GArray *polygon) {
    const Node *nodes = (const Node *)polygon->data;
    int64_t sum = 0;
    for (unsigned i = 0, j = polygon->len - 1; i < polygon->len; j = i++)
        sum += (int64_t)nodes[j].x * nodes[i].y - (int64_t)nodes[i].x * nodes[j].y;
    return sum;
}

// Grows a triangle by putting in nodes from anywhere, which makes it a maze of spikes.
static GArray *random_polygon(GRand *random, int width, int height) {
    GArray *polygon = g_array_new(FALSE, FALSE, sizeof(Node));
    const Node triangle[] = {{0, 0}, {width, g_rand_int_range(random, 0, height)}, {0, height}};
    g_array_append_vals(polygon, triangle, 3);
    for (int tries = g_rand_int_range(random, 0, 400); tries > 0; tries--) {
        const unsigned at = (unsigned)g_rand_int_range(random, 0, (int)polygon->len);
        const Node node = random_node(random, width, height);
        g_array_insert_val(polygon, at, node);
        if (crosses_itself((Node *)polygon->data, polygon->len) || twice_the_area(polygon) <= 0)
            g_array_remove_index(polygon, at);
    }
    return polygon;
}

// The sizes lie round those of a work group's tile, and of the lanes that share an edge.
static void sums_along_any_simple_polygon_are_those_of_its_pixels(void **state) {
    static const int sizes[][2] = {{1, 1},    {2, 7},    {9, 9},   {37, 300},
                                   {1023, 5}, {1024, 3}, {2500, 9}};
    rung_or_skip(*state);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < KS_COUNT(sizes); i++) {
        g_autoptr(InputFile) image = random_greys(random, sizes[i][0], sizes[i][1]);
        g_autoptr(Engine) engine = start_snake(*state, image, "box=0,0,1,1");
        for (int trial = 0; trial < 40; trial++) {
            g_autoptr(GArray) polygon = random_polygon(random, sizes[i][0], sizes[i][1]);
            put_polygon(engine, (Node *)polygon->data, polygon->len);
            assert_tallies_are_exact(engine);
        }
    }
}

static void the_longest_white_row_and_column_fit(void **state) {
    rung_or_skip(*state);
    for (int is_tall = 0; is_tall < 2; is_tall++) {
        const int width = is_tall ? 3 : MAX_IMAGE_SIDE;
        const int height = is_tall ? MAX_IMAGE_SIDE : 3;
        g_autoptr(InputFile) image = greys_new(width, height);
        memset(greys_in(image), 0xFF, g_bytes_get_size(image->values));
        g_autoptr(Engine) engine = start_snake(*state, image, "box=0,0,1,1");
        put_polygon(engine, (Node[]){{0, 0}, {width, 1}, {width, height}, {1, height}}, 4);
        assert_tallies_are_exact(engine);
        assert_near(engine_observables(engine)->values[MEAN_INSIDE], UINT16_MAX, 0);
    }
}

// On so small a grid, most polygons touch themselves or run along themselves somewhere.
static void crossings_are_seen_exactly(G_GNUC_UNUSED void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    unsigned simple = 0;
    for (int trial = 0; trial < 200000; trial++) {
        Node nodes[6];
        const size_t count = 3 + (size_t)trial % 4;
        bool meets = false;
        for (size_t i = 0; i < count; i++)
            nodes[i] = random_node(random, 3, 3);
        for (size_t i = 0; i < count; i++)
            for (size_t j = 0; j < i; j++)
                meets |= edges_intersect(nodes[i], nodes[(i + 1) % count], nodes[j], nodes[j + 1]);
        assert_int_equal(meets, crosses_itself(nodes, count));
        simple += !meets;
    }
    assert_in_range(simple, 20000, 100000);
}

static long double exact_misfit(Tally region, int model, int looks) {
    const long double count = region.count;
    const long double mean = region.sum / count;
    const __int128 scatter =
        (__int128)region.count * region.squares - (__int128)region.sum * region.sum;
    if (model == GAUSSIAN)
        return count / 2 * logl((long double)scatter / count / count + 1.0L / 12);
    if (model == GAMMA)
        return looks * count * logl(mean + 1.0L / 256);
    return region.sum == 0 ? 0 : -region.sum * logl(mean);
}

// Of two greys, so that it could be real. Sizes and greys are spread over their orders of
// magnitude.
static Tally random_tally(GRand *random, bool is_largest) {
    const int64_t count =
        is_largest ? KS_MOST_GREYS : (int64_t)pow(KS_MOST_GREYS, g_rand_double(random));
    const int64_t some = (int64_t)pow((double)count, g_rand_double(random));
    const int64_t a = (int64_t)pow(LEVELS, g_rand_double(random)) - 1;
    const int64_t b = is_largest ? LEVELS - 1 : (int64_t)pow(LEVELS, g_rand_double(random)) - 1;
    return (Tally){count, some * a + (count - some) * b, some * a * a + (count - some) * b * b};
}

static void the_criterion_is_that_of_long_doubles(void **state) {
    enum { TRIALS = 3072 };
    Device *device = device_or_skip(*state);
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autofree Snake *asked = g_new(Snake, TRIALS);
    for (int i = 0; i < TRIALS; i++)
        asked[i] =
            (Snake){random_tally(random, i < 60), .nodes = i % 3, .padding = i % 2 ? 1 : 65535};
    g_autoptr(Memory) memory = memory_new(device, TRIALS * sizeof(Snake), NULL);
    g_assert_nonnull(memory);
    const Operation launch = {
        .kind = OPERATION_LAUNCH,
        .kernel = device_kernel(device, &(KsKernel){&test_misfit_program, "misfits"}, NULL),
        .items = {{0, 0, 0}, {TRIALS, 1, 1}, {32, 1, 1}, {TRIALS / 32, 1, 1}},
        .arguments = {&memory->handle},
        .sizes = {sizeof memory->handle}};
    assert_non_null(launch.kernel);
    assert_works(memory_transfer(OPERATION_WRITE, memory, asked, memory->size, &error));
    assert_works(device_submit(device, &launch, &error));
    assert_works(memory_transfer(OPERATION_READ, memory, asked, memory->size, &error));
    for (int i = 0; i < TRIALS; i++) {
        const long double exact = exact_misfit(asked[i].inside, asked[i].nodes, asked[i].padding);
        assert_near((double)((long double)asked[i].misfit / ONE_NAT - exact), 0,
                    2.0 / ONE_NAT + 1e-15 * fabs((double)exact));
    }
}

static void the_observables_follow_the_formulas(G_GNUC_UNUSED void **state) {
    static const uint16_t greys[] = {1000, 3000, 50, 70, 1000, 3000, 30, 50};
    static const char *const models[] = {"model=gaussian", "model=gamma looks=3", "model=poisson"};
    const double misfits[] = {2 * log(1e6 + 1.0 / 12) + 2 * log(200 + 1.0 / 12),
                              12 * log(2000 + 1.0 / 256) + 12 * log(50 + 1.0 / 256),
                              -8000 * log(2000) - 200 * log(50)};
    g_autoptr(InputFile) image = greys_new(4, 2);
    memcpy(greys_in(image), greys, sizeof greys);
    g_autoptr(Engine) engine = start_snake("cpu", image, "box=0,0,2,2 node_cost=1.5");
    for (size_t i = 0; i < KS_COUNT(models); i++) {
        change_settings(engine, models[i]);
        assert_near(engine_observables(engine)->values[CRITERION], misfits[i] + 4 * 1.5, 0.002);
        assert_near(engine_observables(engine)->values[MEAN_INSIDE], 2000, 0);
        assert_near(engine_observables(engine)->values[MEAN_OUTSIDE], 50, 0);
    }
    assert_near(engine_observables(engine)->values[GAIN], -8200 * log(1025) - misfits[2] - 4 * 1.5,
                0.002);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_RUNG(sums_along_any_simple_polygon_are_those_of_its_pixels),
        ON_EVERY_RUNG(the_longest_white_row_and_column_fit),
        cmocka_unit_test(crossings_are_seen_exactly),
        ON_EVERY_BACKEND(the_criterion_is_that_of_long_doubles),
        cmocka_unit_test(the_observables_follow_the_formulas),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
