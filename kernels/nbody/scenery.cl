// The drawing kernels: they turn bodies into glowing points, and their recent paths into trails.
#include "real.h"

#include "nbody/colour_map.h"
#include "nbody/layout.h"

enum { SAMPLE_FLOATS = 6 }; // A position and a velocity.

static inline float speed_of(global const Wide *velocity, Wide inverse_speed) {
    real square = 0;
    for (uint axis = 0; axis < 3; axis++) {
        const real component = narrow(velocity[axis]) * narrow(inverse_speed);
        square += component * component;
    }
    return sqrt((float)square);
}

static inline Rgb light_of(Scenery scenery, Look appearance, Wide mass,
                           global const Wide *velocity) {
    const Rgb origin_colour = {appearance.red, appearance.green, appearance.blue};
    if (scenery.colour == COLOUR_ORIGIN)
        return origin_colour;
    const bool by_mass = scenery.colour == COLOUR_MASS;
    const float relative_mass = (float)(narrow(mass) * narrow(scenery.inverse_mass));
    const float value = by_mass ? 0.5F + log2(relative_mass + 1e-9F) / 5
                                : speed_of(velocity, scenery.inverse_speed);
    const float brightness =
        fmax((origin_colour.red + origin_colour.green + origin_colour.blue) / 2,
             by_mass ? scenery.uniform_light : 0);
    const Rgb rgb = colour_map(value >= 0 ? value : 0); // The comparison also turns NaN into 0.
    const Rgb light = {rgb.red * brightness, rgb.green * brightness, rgb.blue * brightness};
    return light;
}

// Returns a body's position relative to the centre of the view. The subtraction comes before the
// conversion to float, so that no digits are lost.
static inline KsVertex vertex_of(Scenery scenery, global const Wide *coordinates, size_t body) {
    float offset[3];
    for (uint axis = 0; axis < 3; axis++) {
        const Wide centre = scenery.followed ? coordinates[3 * (scenery.followed - 1) + axis]
                                             : scenery.centre[axis];
        offset[axis] = (float)(narrow(coordinates[3 * body + axis]) - narrow(centre));
    }
    const KsVertex vertex = {offset[0], offset[1], offset[2], 0, 0, 0, 0};
    return vertex;
}

kernel void draw_bodies(global KsVertex *canvas, uint first, Scenery scenery,
                        global const Wide *mass, global const Wide *position,
                        global const Wide *velocity, global const Look *appearances) {
    const size_t i = get_global_id(0);
    if (i >= scenery.bodies)
        return;
    const Rgb light = light_of(scenery, appearances[i], mass[i], &velocity[3 * i]);
    KsVertex vertex = vertex_of(scenery, scenery.velocities ? velocity : position, i);
    vertex.size = light.red + light.green + light.blue > 0 ? appearances[i].size : 0;
    vertex.red = light.red * scenery.exposure;
    vertex.green = light.green * scenery.exposure;
    vertex.blue = light.blue * scenery.exposure;
    canvas[first + i] = vertex;
}

static inline size_t sample_at(Trails trails, uint trail, uint age) {
    const uint slot = (trails.newest + trails.length - age) % trails.length;
    return ((size_t)trail * trails.length + slot) * SAMPLE_FLOATS;
}

// Writes a trail's vertices: the body itself, its samples from the newest to the oldest, and a
// vertex of size 0 that separates it from the next trail.
kernel void draw_trails(global KsVertex *canvas, uint first, Scenery scenery, Trails trails,
                        global const float *samples, global const Wide *mass,
                        global const Wide *position, global const Wide *velocity,
                        global const Look *appearances) {
    const uint vertex_index = get_global_id(0);
    const uint trail = get_global_id(1);
    if (vertex_index >= trails.filled + 2)
        return;
    const size_t body = (size_t)trail * trails.spacing;
    KsVertex vertex = vertex_of(scenery, scenery.velocities ? velocity : position, body);
    if (vertex_index > 0 && vertex_index <= trails.filled) {
        global const float *sample =
            &samples[sample_at(trails, trail, vertex_index - 1) + (scenery.velocities ? 3 : 0)];
        vertex.x = sample[0];
        vertex.y = sample[1];
        vertex.z = sample[2];
    }
    const float max_samples = appearances[body].trail * scenery.samples_per_time;
    const float length = scenery.followed && max_samples > 0
                             ? (float)trails.full_length
                             : fmin(max_samples, (float)trails.full_length);
    const float fade = 1 - (float)vertex_index / (length + 1);
    const Rgb light = light_of(scenery, appearances[body], mass[body], &velocity[3 * body]);
    const float max_channel = fmax(fmax(light.red, light.green), fmax(light.blue, 1e-30F));
    const float brightness = scenery.exposure * scenery.trail_light * fade * fade / max_channel;
    vertex.size = vertex_index <= trails.filled && fade > 0 ? scenery.trail_size : 0;
    vertex.red = light.red * brightness;
    vertex.green = light.green * brightness;
    vertex.blue = light.blue * brightness;
    canvas[first + trail * (trails.filled + 2) + vertex_index] = vertex;
}

// Draws three lines through the origin. Each has two ends and a separating vertex of size 0.
kernel void draw_axes(global KsVertex *canvas, uint first, float half_length) {
    const uint i = get_global_id(0);
    const float end = i % 3 == 0 ? -half_length : half_length;
    const KsVertex vertex = {i / 3 == 0 ? end : 0,
                             i / 3 == 1 ? end : 0,
                             i / 3 == 2 ? end : 0,
                             i % 3 == 2 ? 0 : 1.5F,
                             0.3F,
                             0.34F,
                             0.5F};
    canvas[first + i] = vertex;
}

// Copies the positions and velocities of the first few bodies, so that the host can label them.
kernel void report_places(global Wide *planets, global const Wide *position,
                          global const Wide *velocity, uint bodies) {
    const uint index = get_global_id(0);
    if (index >= 3 * bodies)
        return;
    planets[index] = position[index];
    planets[3 * bodies + index] = velocity[index];
}
