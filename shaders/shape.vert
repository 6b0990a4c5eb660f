#version 330 core
// Turns a KsMark into a quad, a little larger than the shape so that its edge can be anti-aliased.
// Every shape is treated as a rounded rectangle: a line is one of zero height with a radius, and a
// plain rectangle has a radius of 0.

layout(location = 0) in vec4 ends;
layout(location = 1) in float thickness;
layout(location = 2) in vec4 shape_colour;

uniform vec2 view_origin; // The point of the world at the picture's top left.
uniform float scale;      // Pixels per unit of the world.
uniform float picture_height;
uniform vec2 target_size; // In pixels.

out vec2 offset; // From the shape's middle, in pixels along and across it.
flat out vec2 half_size;
flat out float radius;
flat out vec4 tint;

void main() {
    vec2 from = (ends.xy - view_origin) * scale;
    vec2 span = (ends.zw - view_origin) * scale - from;
    bool is_line = thickness > 0;
    vec2 along = is_line && length(span) > 0 ? normalize(span) : vec2(1, 0);
    half_size = is_line ? vec2(length(span) / 2, 0) : abs(span) / 2;
    radius = is_line ? max(0.0005 * picture_height * thickness, 0.5) : 0;
    tint = shape_colour;

    offset = (2 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1) * (half_size + radius + 1);
    vec2 at = from + span / 2 + offset.x * along + offset.y * vec2(-along.y, along.x);
    gl_Position = vec4(2 * at.x / target_size.x - 1, 1 - 2 * at.y / target_size.y, 0, 1);
}
