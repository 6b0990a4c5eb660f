// A layer of the network as the textbook has it: a thread for each pixel of each output plane.
//
// It weighs the 3 by 3 pixels round its own in every input plane, and adds them up.
#include "waifu2x/layout.h"

kernel void convolve_plain(global float *made, global const float *given,
                           global const float *weights, global const float *biases, Pass pass) {
    const uint pixel = get_global_id(0);
    const uint output = get_global_id(1);
    if (pixel >= pass.length || output >= pass.outputs)
        return;
    float sum = biases[pass.first_bias + output];
    for (uint input = 0; input < pass.inputs; input++)
        for (uint dy = 0; dy < SIDE; dy++)
            for (uint dx = 0; dx < SIDE; dx++)
                sum += weights[weight_at(pass, output, input, dy * SIDE + dx)] *
                       given[input * pass.stride + pixel + dy * pass.pitch + dx];
    made[output * pass.stride + pixel] = rectified(sum, pass);
}
