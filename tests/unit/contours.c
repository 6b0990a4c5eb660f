#include "contours.h"

#include <string.h>

#include "core/scene_input.h"
#include "core/settings.h"

enum { MAX_PASSES = 3000 };

void rung_or_skip(const char *where) {
    char device[16] = "";
    memcpy(device, where, strcspn(where, " "));
    device_or_skip(device);
}

InputFile *greys_new(int width, int height) {
    InputFile *image = input_file_new("test", (size_t)height, (size_t)width);
    const size_t size = image->rows * image->columns * sizeof(uint16_t);
    image->values = g_bytes_new_take(g_malloc0(size), size);
    return image;
}

uint16_t *greys_in(const InputFile *image) {
    return (uint16_t *)g_bytes_get_data(image->values, NULL);
}

Engine *start_snake(const char *where, InputFile *image, const char *settings) {
    g_auto(GStrv) words = g_strsplit(where, " ", 2);
    g_autoptr(Scene) scene = scene_new(built_in_sim("snake"));
    if (image) {
        scene_use_input(scene, image);
        assert_works(scene_assign(scene, "image=file", &error));
    }
    assert_works(scene_assign(scene, settings, &error));
    assert_works(scene_set(scene, "kernel", words[1] ? words[1] : "best", &error));
    Engine *engine = start_scene(scene, words[0]);
    if (words[1])
        assert_string_equal(engine_rung(engine)->name, words[1]);
    return engine;
}

void converge(Engine *engine) {
    for (int pass = 0; pass < MAX_PASSES && !engine_has_ended(engine); pass++)
        take_steps(engine, 1);
    assert_true(engine_has_ended(engine));
}

Snake regions_of(Engine *engine) {
    g_autoptr(GBytes) bytes = read_buffer(engine, &snake_regions);
    return *(const Snake *)g_bytes_get_data(bytes, NULL);
}

GArray *polygon_of(Engine *engine) {
    g_autoptr(GBytes) bytes = read_buffer(engine, &snake_polygon);
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Node)),
                               g_bytes_get_data(bytes, NULL), (unsigned)regions_of(engine).nodes);
}

void put_polygon(Engine *engine, const Node *nodes, size_t count) {
    const Buffer *polygon = buffer_set_find(engine_buffer_set(engine), &snake_polygon);
    assert_works(memory_transfer(OPERATION_WRITE, polygon->memory, (void *)nodes,
                                 count * sizeof *nodes, &error));
    ((Progress *)buffer_set_find(engine_buffer_set(engine), &snake_progress)->host)->nodes =
        (int64_t)count;
    assert_works(engine_drag(engine, NULL, 0, &error)); // That measures again.
    assert_works(engine_reach_step_end(engine, &error));
}

// In half pixels, so that centres are whole. A centre on an edge counts as right of it.
uint8_t *fill_by_pixels(const Node *nodes, size_t count, int width, int height) {
    uint8_t *mask = g_malloc0((size_t)width * (size_t)height);
    for (size_t i = 0; i < count; i++) {
        const Node a = nodes[i];
        const Node b = nodes[(i + 1) % count];
        for (int64_t y = MIN(a.y, b.y); y < MAX(a.y, b.y); y++) {
            for (int64_t x = 0; x < width; x++) {
                const int64_t right =
                    (2 * (x - a.x) + 1) * (b.y - a.y) - (2 * (y - a.y) + 1) * (b.x - a.x);
                mask[y * width + x] ^= b.y > a.y ? right >= 0 : right <= 0;
            }
        }
    }
    return mask;
}

// Solves a + s (b - a) = c + t (d - c). Neighbours, where b is c, may share only that point.
static bool share_a_point(Node a, Node b, Node c, Node d, bool are_neighbours) {
    const double ux = b.x - a.x, uy = b.y - a.y;
    const double vx = d.x - c.x, vy = d.y - c.y;
    const double wx = c.x - a.x, wy = c.y - a.y;
    const double determinant = ux * vy - uy * vx;
    if (determinant != 0) {
        const double s = (wx * vy - wy * vx) / determinant;
        const double t = (wx * uy - wy * ux) / determinant;
        return !are_neighbours && s >= 0 && s <= 1 && t >= 0 && t <= 1;
    }
    const double length = ux * ux + uy * uy;
    const double at_c = wx * ux + wy * uy;
    const double at_d = at_c + vx * ux + vy * uy;
    const double shared = fmin(fmax(at_c, at_d), length) - fmax(fmin(at_c, at_d), 0);
    return wx * uy == wy * ux && (are_neighbours ? shared > 0 : shared >= 0);
}

bool crosses_itself(const Node *nodes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const Node a = nodes[i];
        const Node b = nodes[(i + 1) % count];
        if (a.x == b.x && a.y == b.y)
            return true;
        for (size_t j = i + 1; j < count; j++)
            if (share_a_point(a, b, nodes[j], nodes[(j + 1) % count],
                              j == i + 1 || j + 1 == i + count))
                return true;
    }
    return count < 3;
}

static KsBox image_of(Engine *engine) {
    const KsRun run = engine_side_run(engine);
    return snake_whole_image(&run);
}

static uint8_t *mask_of(Engine *engine) {
    g_autoptr(GArray) nodes = polygon_of(engine);
    return fill_by_pixels((Node *)nodes->data, nodes->len, image_of(engine).width,
                          image_of(engine).height);
}

void assert_tallies_are_exact(Engine *engine) {
    const KsRun run = engine_side_run(engine);
    const KsBox roi = snake_roi(&run);
    g_autofree uint8_t *mask = mask_of(engine);
    g_autoptr(GBytes) bytes = read_buffer(engine, &snake_greys);
    const uint16_t *greys = g_bytes_get_data(bytes, NULL);
    Tally expected[2] = {0}; // The whole, and the inside.
    const int64_t width = image_of(engine).width;
    for (int64_t y = roi.y; y < roi.y + roi.height; y++) {
        for (int64_t i = y * width + roi.x; i < y * width + roi.x + roi.width; i++) {
            for (int region = 0; region <= mask[i]; region++) {
                expected[region].count++;
                expected[region].sum += greys[i];
                expected[region].squares += (int64_t)greys[i] * greys[i];
            }
        }
    }
    const Snake found = regions_of(engine);
    assert_memory_equal(&found.whole, &expected[0], sizeof(Tally));
    assert_memory_equal(&found.inside, &expected[1], sizeof(Tally));
    assert_int_equal(engine_observables(engine)->values[AREA], expected[1].count);
}

double overlap_with(Engine *engine, const Node *nodes, size_t count) {
    const KsBox image = image_of(engine);
    g_autofree uint8_t *found = mask_of(engine);
    g_autofree uint8_t *truth = fill_by_pixels(nodes, count, image.width, image.height);
    double both = 0;
    double either = 0;
    for (size_t i = 0; i < (size_t)image.width * (size_t)image.height; i++) {
        both += found[i] & truth[i];
        either += found[i] | truth[i];
    }
    return both / either;
}
