// The tracker's drawing kernels: the video frame (from video/draw.h), and the cloud of particles
// over it.
#include "tracker/layout.h"
#include "video/draw.h"

// Runs from violet through orange to nearly white, as a particle's weight grows.
static inline KsColour colour_of(float emphasis, float opacity) {
    const float red = min(130 + 330 * emphasis, 255.0F);
    const float green = 110 + 140 * emphasis * emphasis;
    const float blue = max(255 - 420 * emphasis, 340 * emphasis - 150);
    return KS_RGBA(red, green, blue, 255 * opacity);
}

// Each particle has two marks, of which only one is visible. Heavy particles use the second, which
// is drawn later, so that light ones do not cover them.
kernel void draw_cloud(global KsMark *canvas, uint first, global const Particle *particles,
                       global const uint *weights, uint count, float4 to_world, float dot_size) {
    const uint i = get_global_id(0);
    if (i >= count)
        return;
    const float emphasis = sqrt((float)weights[i] / ONE_WEIGHT);
    const float x = to_world.x + to_world.z * (float)particles[i].current.x;
    const float y = to_world.y + to_world.w * (float)particles[i].current.y;
    const KsMark dot = {
        x, y, x, y, dot_size * (0.7F + emphasis), colour_of(emphasis, 0.6F + 0.4F * emphasis)};
    const KsMark hidden = {0, 0, 0, 0, 0, 0};
    const bool is_heavy = emphasis > 0.5F;
    canvas[first + i + (is_heavy ? count : 0)] = dot;
    canvas[first + i + (is_heavy ? 0 : count)] = hidden;
}
