#version 330 core
// Widens a line into a ribbon, as core OpenGL draws only lines of one pixel.

layout(lines) in;
layout(triangle_strip, max_vertices = 4) out;

in Glow {
    vec3 peak;
    vec3 light;
    float sigma;
} glow[];

uniform vec2 pixels;

out vec3 light;
out float across; // From -1 to 1.

void main() {
    if (glow[0].sigma == 0 || glow[1].sigma == 0)
        return;
    vec2 ends[2] = vec2[](gl_in[0].gl_Position.xy / gl_in[0].gl_Position.w,
                          gl_in[1].gl_Position.xy / gl_in[1].gl_Position.w);
    vec2 along = (ends[1] - ends[0]) * pixels;
    vec2 sideways = vec2(-along.y, along.x) / max(length(along), 1e-9) * 2 / pixels;
    for (int corner = 0; corner < 4; corner++) {
        int end = corner / 2;
        light = glow[end].light;
        across = corner % 2 * 2 - 1;
        gl_Position = vec4(ends[end] + sideways * across * 3 * glow[end].sigma, 0, 1);
        EmitVertex();
    }
}
