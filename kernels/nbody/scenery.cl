// Turns bodies into glowing points, and their recent paths into lines.
#include "real.h"

#include "nbody/layout.h"

enum { SAMPLE_FLOATS = 6 }; // A position and a velocity.

typedef struct {
    float red, green, blue;
} Tint;

// From blue through rose to gold. Lightness rises all the way, for colour-blind viewers.
static inline Tint colour_map(float value) {
    const float low = clamp(2 * value, 0.0F, 1.0F);
    const float high = clamp(2 * value - 1, 0.0F, 1.0F);
    const Tint tint = {0.15F + 0.85F * low + 0.4F * high, 0.35F + 0.7F * high,
                       1.3F - 0.65F * low - 0.3F * high};
    return tint;
}

static inline float speed_of(global const Wide *velocity, Wide per_speed) {
    real square = 0;
    for (uint axis = 0; axis < 3; axis++) {
        const real part = narrow(velocity[axis]) * narrow(per_speed);
        square += part * part;
    }
    return sqrt((float)square);
}

static inline Tint light_of(Scenery scenery, Look look, Wide mass, global const Wide *velocity) {
    const Tint own = {look.red, look.green, look.blue};
    if (scenery.colour == COLOUR_ORIGIN)
        return own;
    const bool by_mass = scenery.colour == COLOUR_MASS;
    const float heaviness = (float)(narrow(mass) * narrow(scenery.per_mass));
    const float value =
        by_mass ? 0.5F + log2(heaviness + 1e-9F) / 5 : speed_of(velocity, scenery.per_speed);
    const float brightness =
        fmax((own.red + own.green + own.blue) / 2, by_mass ? scenery.even_light : 0);
    const Tint tint = colour_map(value >= 0 ? value : 0); // Not NaN.
    const Tint light = {tint.red * brightness, tint.green * brightness, tint.blue * brightness};
    return light;
}

// Where a body is in the picture. The difference is taken before any digits are lost.
static inline KsVertex vertex_of(Scenery scenery, global const Wide *places, size_t body) {
    float place[3];
    for (uint axis = 0; axis < 3; axis++) {
        const Wide centre =
            scenery.followed ? places[3 * (scenery.followed - 1) + axis] : scenery.centre[axis];
        place[axis] = (float)(narrow(places[3 * body + axis]) - narrow(centre));
    }
    const KsVertex vertex = {place[0], place[1], place[2], 0, 0, 0, 0};
    return vertex;
}

kernel void draw_bodies(global KsVertex *canvas, uint first, Scenery scenery,
                        global const Wide *mass, global const Wide *position,
                        global const Wide *velocity, global const Look *looks) {
    const size_t i = get_global_id(0);
    if (i >= scenery.bodies)
        return;
    const Tint light = light_of(scenery, looks[i], mass[i], &velocity[3 * i]);
    KsVertex vertex = vertex_of(scenery, scenery.velocities ? velocity : position, i);
    vertex.size = light.red + light.green + light.blue > 0 ? looks[i].size : 0;
    vertex.red = light.red * scenery.exposure;
    vertex.green = light.green * scenery.exposure;
    vertex.blue = light.blue * scenery.exposure;
    canvas[first + i] = vertex;
}

static inline size_t sample_at(Trails trails, uint trail, uint age) {
    const uint slot = (trails.newest + trails.length - age) % trails.length;
    return ((size_t)trail * trails.length + slot) * SAMPLE_FLOATS;
}

// Samples are taken from the point of view of the picture's centre. So the trails round a followed
// planet show the loops that its astronomers would see.
kernel void record_trails(global float *samples, Trails trails, Scenery scenery, Scenery moving,
                          global const Wide *position, global const Wide *velocity) {
    const uint trail = get_global_id(0);
    if (trail >= trails.count)
        return;
    const size_t body = (size_t)trail * trails.spacing;
    const KsVertex place = vertex_of(scenery, position, body);
    const KsVertex motion = vertex_of(moving, velocity, body);
    global float *sample = &samples[sample_at(trails, trail, 0)];
    sample[0] = place.x;
    sample[1] = place.y;
    sample[2] = place.z;
    sample[3] = motion.x;
    sample[4] = motion.y;
    sample[5] = motion.z;
}

// A trail is the body itself, its samples from the newest back, and a gap.
kernel void draw_trails(global KsVertex *canvas, uint first, Scenery scenery, Trails trails,
                        global const float *samples, global const Wide *mass,
                        global const Wide *position, global const Wide *velocity,
                        global const Look *looks) {
    const uint corner = get_global_id(0);
    const uint trail = get_global_id(1);
    if (corner >= trails.filled + 2)
        return;
    const size_t body = (size_t)trail * trails.spacing;
    KsVertex vertex = vertex_of(scenery, scenery.velocities ? velocity : position, body);
    if (corner > 0 && corner <= trails.filled) {
        global const float *sample =
            &samples[sample_at(trails, trail, corner - 1) + (scenery.velocities ? 3 : 0)];
        vertex.x = sample[0];
        vertex.y = sample[1];
        vertex.z = sample[2];
    }
    const float own = looks[body].trail * scenery.samples_per_time;
    const float length =
        scenery.followed && own > 0 ? (float)trails.wanted : fmin(own, (float)trails.wanted);
    const float left = 1 - (float)corner / (length + 1);
    const Tint light = light_of(scenery, looks[body], mass[body], &velocity[3 * body]);
    const float strongest = fmax(fmax(light.red, light.green), fmax(light.blue, 1e-30F));
    const float brightness = scenery.exposure * scenery.trail_light * left * left / strongest;
    vertex.size = corner <= trails.filled && left > 0 ? scenery.trail_size : 0;
    vertex.red = light.red * brightness;
    vertex.green = light.green * brightness;
    vertex.blue = light.blue * brightness;
    canvas[first + trail * (trails.filled + 2) + corner] = vertex;
}

// Three lines through the origin: for each, two ends and a gap.
kernel void draw_axes(global KsVertex *canvas, uint first, float reach) {
    const uint i = get_global_id(0);
    const float end = i % 3 == 0 ? -reach : reach;
    const KsVertex vertex = {i / 3 == 0 ? end : 0,
                             i / 3 == 1 ? end : 0,
                             i / 3 == 2 ? end : 0,
                             i % 3 == 2 ? 0 : 1.5F,
                             0.3F,
                             0.34F,
                             0.5F};
    canvas[first + i] = vertex;
}

// Hands the host the places of the first few bodies, for their names.
kernel void report_places(global Wide *named, global const Wide *position,
                          global const Wide *velocity, uint bodies) {
    const uint at = get_global_id(0);
    if (at >= 3 * bodies)
        return;
    named[at] = position[at];
    named[3 * bodies + at] = velocity[at];
}
