#version 430 core
// Turns the fixed-point sums of splat.comp into a texture of floats, and zeroes them.

layout(local_size_x = 16, local_size_y = 8) in;
layout(std430, binding = 1) buffer Sums { uint sums[]; };
layout(rgba32f, binding = 0) writeonly uniform image2D hdr;

const float fixed_point = 65536;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(hdr))))
        return;
    int at = 3 * (pixel.y * imageSize(hdr).x + pixel.x);
    imageStore(hdr, pixel, vec4(sums[at], sums[at + 1], sums[at + 2], 0) / fixed_point);
    sums[at] = sums[at + 1] = sums[at + 2] = 0;
}
