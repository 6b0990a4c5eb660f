#version 330 core
// Shades the ribbon that line.geom has made, with a bell curve across it for soft edges.

in vec3 light;
in float across;

out vec4 colour;

void main() {
    float bell = 1 - across * across;
    bell *= bell;
    colour = vec4(light * bell * bell, 0);
}
