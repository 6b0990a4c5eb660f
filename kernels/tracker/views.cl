// The tracker's picture: the frame, and the cloud of particles over it.
#include "tracker/layout.h"
#include "video/draw.h"

// A heavier particle is larger and lighter, from violet by way of orange to nearly white.
static inline KsColour colour_of(float heft, float opacity) {
    const float red = min(130 + 330 * heft, 255.0F);
    const float green = 110 + 140 * heft * heft;
    const float blue = max(255 - 420 * heft, 340 * heft - 150);
    return KS_RGBA(red, green, blue, 255 * opacity);
}

// There are two marks for each particle, of which one shows. The heavy ones take the second, which
// is drawn later, so that the crowd does not bury them.
kernel void draw_cloud(global KsMark *canvas, uint first, global const Particle *particles,
                       global const uint *weights, uint count, float4 to_world, float dot_size) {
    const uint i = get_global_id(0);
    if (i >= count)
        return;
    const float heft = sqrt((float)weights[i] / ONE_WEIGHT);
    const float x = to_world.x + to_world.z * (float)particles[i].now.x;
    const float y = to_world.y + to_world.w * (float)particles[i].now.y;
    const KsMark dot = {x, y, x, y, dot_size * (0.7F + heft), colour_of(heft, 0.6F + 0.4F * heft)};
    const KsMark nothing = {0, 0, 0, 0, 0, 0};
    const bool is_heavy = heft > 0.5F;
    canvas[first + i + (is_heavy ? count : 0)] = dot;
    canvas[first + i + (is_heavy ? 0 : count)] = nothing;
}
