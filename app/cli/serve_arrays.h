// Reads the arrays and the launch that a client's request describes, and describes types to the
// client.
//
//     "arrays": [{"name": "x", "type": "<f4", "shape": [256], "offset": 0, "raw": false, "colour":
//     false}] "kernel": "scale", "grid": [4, 1, 1], "block": [64, 1, 1], "shared": 0 "arguments":
//     [0, "AAEAAA=="]
//
// An offset is within the shared file. An argument is an array's index, or a value's bytes in
// Base64.
#ifndef CLI_SERVE_ARRAYS_H
#define CLI_SERVE_ARRAYS_H

#include <jansson.h>

#include "user/array_sim.h"

// Returns a sim with the request's arrays, whose contents it borrows from `shared`. Unless `file`
// is NULL, its step is the request's launch of one of that file's kernels.
ArraySim *request_array_sim(const json_t *request, GBytes *shared, const KernelFile *file,
                            GError **error);

// Returns an object with the struct's "size", and its "numbers" as [name, type, offset].
json_t *json_layout(const StructLayout *layout);

#endif
