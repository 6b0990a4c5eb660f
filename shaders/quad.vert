#version 330 core
// Maps a rectangle of a texture onto a rectangle of the screen. It needs no vertex buffer, as the
// four corners come from gl_VertexID.

uniform vec4 screen_rect; // Left, top, right and bottom, in clip space.
uniform vec2 texel_count; // The texture coordinates at the bottom right. The top left has 0.

out vec2 texel;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    texel = corner * texel_count;
    gl_Position = vec4(mix(screen_rect.xy, screen_rect.zw, corner), 0, 1);
}
