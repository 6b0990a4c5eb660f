// Drawing the lattice, and painting on it.
#include "core/drawing.h"
#include "spins.h"

static double share_up(const Spins *spins, int left, int top, int stride, bool staggered) {
    double up = 0;
    double all = 0;
    for (int y = top; y < MIN(top + stride, spins->size); y++) {
        for (int x = left; x < MIN(left + stride, spins->size); x++) {
            up += (spin_at(spins, x, y) > 0) != (staggered && (x + y) % 2);
            all++;
        }
    }
    return up / all;
}

static void check_layer(Engine *engine, const Frame *frame, int replica) {
    const Layer layer = g_array_index(frame->layers, Layer, replica);
    const KsTexels texels = layer.texels;
    const bool staggered = ((const Ising *)engine_scene(engine)->params)->view == VIEW_STAGGERED;
    g_autofree Spins *spins = spins_read(engine, replica);
    const uint8_t *texel = frame->pixels->data + texels.first;
    for (uint32_t y = 0; y < texels.height; y++)
        for (uint32_t x = 0; x < texels.width; x++)
            assert_near(*texel++,
                        255 * share_up(spins, (int)(texels.left + x * texels.stride),
                                       (int)(texels.top + y * texels.stride), (int)texels.stride,
                                       staggered),
                        0.5001);

    // The texels cover all that is in sight, and are not many more than the pixels.
    const KsRect seen = viewport_rect(frame->viewport, frame->world);
    const double left = seen.x - layer.image.place.x;
    const double top = seen.y - layer.image.place.y;
    assert_true(texels.left <= fmax(left, 0) && texels.top <= fmax(top, 0));
    assert_true(texels.left + texels.width * texels.stride >= fmin(left + seen.width, spins->size));
    assert_true(texels.top + texels.height * texels.stride >= fmin(top + seen.height, spins->size));
    assert_in_range(texels.width, 1, 2 * frame->viewport.width + 4);
}

// Returns the spins on a texel's side.
static uint32_t check_picture(Engine *engine, Viewport viewport, int lattices) {
    Frame *frame = frame_new();
    frame->viewport = viewport;
    frame->download_from = engine_buffer_set(engine)->device;
    assert_works(engine_draw(engine, frame, &error));
    assert_true(frame->has_picture && frame->has_pixels);
    assert_int_equal(frame->layers->len, lattices);
    for (int i = 0; i < lattices; i++)
        check_layer(engine, frame, i);
    const uint32_t stride = g_array_index(frame->layers, Layer, 0).texels.stride;
    frame_free(frame);
    return stride;
}

static void canvas_shows_the_mean_spins(void **state) {
    device_or_skip(*state);
    g_autoptr(Engine) engine = start_ising("cpu", "size=522");
    take_steps(engine, 10);
    move_to(engine, *state);
    for (int view = 0; view < 2; view++) {
        change_settings(engine, view == 0 ? "view=spins" : "view=staggered");
        assert_int_equal(check_picture(engine, (Viewport){CAMERA_HOME, 5, 5}, 1), 70);
        assert_int_equal(check_picture(engine, (Viewport){CAMERA_HOME, 80, 50}, 1), 7);
        assert_int_equal(check_picture(engine, (Viewport){{0.6, 0.3, 3}, 50, 50}, 1), 3);
        assert_int_equal(check_picture(engine, (Viewport){{0.7, 0.9, 2}, 100, 100}, 1), 2);
        assert_int_equal(check_picture(engine, (Viewport){{0.49, 0.2, 20}, 320, 200}, 1), 1);
        assert_int_equal(check_picture(engine, (Viewport){{0.99, 0.99, 20}, 320, 200}, 1), 1);
    }
}

static void canvas_shows_each_lattice_of_a_grid(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine = start_ising("cpu", "size=66 layout=grid lattices=5");
    take_steps(engine, 10);
    assert_true(check_picture(engine, (Viewport){CAMERA_HOME, 40, 30}, 5) > 1);
    assert_int_equal(check_picture(engine, (Viewport){CAMERA_HOME, 400, 300}, 5), 1);
}

static double distance_to(const KsStroke *stroke, double x, double y) {
    const double dx = stroke->to_x - stroke->from_x;
    const double dy = stroke->to_y - stroke->from_y;
    x -= stroke->from_x;
    y -= stroke->from_y;
    const double along = dx == 0 && dy == 0 ? 0 : (x * dx + y * dy) / (dx * dx + dy * dy);
    return hypot(x - CLAMP(along, 0, 1) * dx, y - CLAMP(along, 0, 1) * dy);
}

// Spins under the stroke must become `painted`, and all others stay as they were.
static void check_stroke(Engine *engine, KsStroke stroke, int painted) {
    g_autofree Spins *before = spins_read(engine, 0);
    assert_works(engine_drag(engine, &stroke, 1, &error));
    g_autofree Spins *after = spins_read(engine, 0);
    for (int y = 0; y < after->size; y++) {
        for (int x = 0; x < after->size; x++) {
            const double beyond = distance_to(&stroke, x + 0.5, y + 0.5) - stroke.radius;
            if (fabs(beyond) > 1e-9)
                assert_int_equal(spin_at(after, x, y),
                                 beyond < 0 ? painted : spin_at(before, x, y));
        }
    }
    assert_near(engine_observables(engine)->values[ENERGY], spins_energy(after, 1, 0), 1e-12);
}

static void brush_paints_what_it_covers(void **state) {
    device_or_skip(*state);
    g_autoptr(Engine) engine = start_ising(*state, "size=258");
    check_stroke(engine, (KsStroke){64, 30, 64, 30, 9.5, .begins = true}, 1);
    check_stroke(engine, (KsStroke){64, 30, 200.5, 141, 9.5}, 1);
    check_stroke(engine, (KsStroke){250, 250, 250, 250, 20, .begins = true, .shifted = true}, -1);
    check_stroke(engine, (KsStroke){250, 250, -40, 3, 4}, -1);
    check_stroke(engine, (KsStroke){-500, 900, -400, 900, 20}, -1);
}

static void brush_paints_down_when_most_spins_are_up(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine = start_ising("cpu", "size=66 start=up");
    check_stroke(engine, (KsStroke){33, 33, 33, 33, 30, .begins = true}, -1);
    assert_true(engine_observables(engine)->values[MAGNETIZATION] < 0);
    check_stroke(engine, (KsStroke){33, 33, 0, 0, 5}, -1); // A stroke keeps its colour.
    check_stroke(engine, (KsStroke){33, 33, 33, 33, 5, .begins = true}, 1);
}

static void brush_paints_one_lattice_of_a_grid(G_GNUC_UNUSED void **state) {
    g_autoptr(Engine) engine = start_ising("cpu", "size=64 start=up layout=grid lattices=4");
    assert_works(engine_drag(engine, &(KsStroke){100, 30, 100, 30, 8, .begins = true}, 1, &error));
    for (int i = 0; i < 4; i++) {
        g_autofree Spins *spins = spins_read(engine, i);
        const double down = (1 - spins_magnetization(spins, false)) / 2 * 64 * 64;
        assert_near(down, i == 1 ? G_PI * 8 * 8 : 0, i == 1 ? 15 : 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_EVERY_BACKEND(canvas_shows_the_mean_spins),
        cmocka_unit_test(canvas_shows_each_lattice_of_a_grid),
        ON_EVERY_BACKEND(brush_paints_what_it_covers),
        cmocka_unit_test(brush_paints_down_when_most_spins_are_up),
        cmocka_unit_test(brush_paints_one_lattice_of_a_grid),
    };
    return cmocka_run_group_tests(tests, NULL, close_shared_registry);
}
