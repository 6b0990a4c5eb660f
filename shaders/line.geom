#version 330 core
// Widens a line into a ribbon of two triangles, as core OpenGL draws lines only one pixel wide.

layout(lines) in;
layout(triangle_strip, max_vertices = 4) out;

in Splat {
    vec3 peak;
    vec3 light;
    float sigma;
} splat[];

uniform vec2 target_size;

out vec3 light;
out float across; // From -1 to 1.

void main() {
    if (splat[0].sigma == 0 || splat[1].sigma == 0)
        return;
    vec2 ends[2] = vec2[](gl_in[0].gl_Position.xy / gl_in[0].gl_Position.w,
                          gl_in[1].gl_Position.xy / gl_in[1].gl_Position.w);
    vec2 along = (ends[1] - ends[0]) * target_size;
    vec2 sideways = vec2(-along.y, along.x) / max(length(along), 1e-9) * 2 / target_size;
    for (int corner = 0; corner < 4; corner++) {
        int end = corner / 2;
        light = splat[end].light;
        across = corner % 2 * 2 - 1;
        gl_Position = vec4(ends[end] + sideways * across * 3 * splat[end].sigma, 0, 1);
        EmitVertex();
    }
}
