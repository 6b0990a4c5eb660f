#version 330 core
// A KsMark as a quad, a little larger than it so that its edge can be smooth. Either kind is a
// rectangle with round corners: a line's has no breadth, and a plain rectangle's radius is 0.

layout(location = 0) in vec4 ends;
layout(location = 1) in float thickness;
layout(location = 2) in vec4 paint;

uniform vec2 corner; // The point of the world at the picture's top left.
uniform float scale; // Pixels to a unit of the world.
uniform float picture_height;
uniform vec2 pixels; // The size of the target.

out vec2 offset; // From the middle, in pixels along and across.
flat out vec2 half_size;
flat out float radius;
flat out vec4 tint;

void main() {
    vec2 from = (ends.xy - corner) * scale;
    vec2 span = (ends.zw - corner) * scale - from;
    bool is_line = thickness > 0;
    vec2 along = is_line && length(span) > 0 ? normalize(span) : vec2(1, 0);
    half_size = is_line ? vec2(length(span) / 2, 0) : abs(span) / 2;
    radius = is_line ? max(0.0005 * picture_height * thickness, 0.5) : 0;
    tint = paint;

    offset = (2 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1) * (half_size + radius + 1);
    vec2 at = from + span / 2 + offset.x * along + offset.y * vec2(-along.y, along.x);
    gl_Position = vec4(2 * at.x / pixels.x - 1, 1 - 2 * at.y / pixels.y, 0, 1);
}
