#version 330 core
// A rectangle of the screen, with a rectangle of a texture on it. Drawn as four bare vertices.

uniform vec4 screen_rect; // Left, top, right and bottom, in clip space.
uniform vec2 texel_count; // From the texture's top left corner to the rectangle's far one.

out vec2 texel;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    texel = corner * texel_count;
    gl_Position = vec4(mix(screen_rect.xy, screen_rect.zw, corner), 0, 1);
}
