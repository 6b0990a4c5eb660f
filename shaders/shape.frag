#version 330 core
// Anti-aliases a 2D shape: its alpha is scaled by how much of this pixel the shape covers.

in vec2 offset;
flat in vec2 half_size;
flat in float radius;
flat in vec4 tint;
out vec4 colour;

void main() {
    vec2 outside = abs(offset) - half_size;
    vec2 overlap = clamp(0.5 - outside, vec2(0), min(2 * half_size, 1));
    float coverage = radius > 0 ? clamp(radius + 0.5 - length(max(outside, 0)), 0, 1)
                             : overlap.x * overlap.y;
    colour = vec4(tint.rgb, tint.a * coverage);
}
