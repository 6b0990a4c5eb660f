// One convolution layer, as the textbook has it: a thread for each pixel of each output plane.
//
// The thread takes a weighted sum of the 3 by 3 pixels around its own, over all the input planes,
// and applies the leaky ReLU.
#include "waifu2x/layout.h"

kernel void convolve_plain(global float *out_planes, global const float *in_planes,
                           global const float *weights, global const float *biases, Pass pass) {
    const uint pixel = get_global_id(0);
    const uint output = get_global_id(1);
    if (pixel >= pass.length || output >= pass.outputs)
        return;
    float sum = biases[pass.first_bias + output];
    for (uint input = 0; input < pass.inputs; input++)
        for (uint dy = 0; dy < FILTER_SIDE; dy++)
            for (uint dx = 0; dx < FILTER_SIDE; dx++)
                sum += weights[weight_at(pass, output, input, dy * FILTER_SIDE + dx)] *
                       in_planes[input * pass.stride + pixel + dy * pass.pitch + dx];
    out_planes[output * pass.stride + pixel] = leaky_relu(sum, pass);
}
