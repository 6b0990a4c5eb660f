// What the snake's suites share: images to give it, and polygons judged with none of its own code.
#ifndef TESTS_CONTOURS_H
#define TESTS_CONTOURS_H

#include "snake/snake.h"
#include "support.h"

// A case for each rung on each backend that runs it. The state is "DEVICE RUNG".
// clang-format off
#define ON_EVERY_RUNG(test) \
    ON(test, "cpu plain"), ON(test, "cpu lazy"), ON(test, "opencl groups"), \
    ON(test, "opencl ahead"), ON(test, "cuda plain"), ON(test, "cuda lazy"), \
    ON(test, "cuda groups"), ON(test, "cuda ahead")
// clang-format on

// Skips the test if the device of "DEVICE RUNG" is missing.
void rung_or_skip(const char *where);

// Its pixels start as zeros.
InputFile *greys_new(int width, int height);
uint16_t *greys_in(const InputFile *image);

// With no image, the settings name one.
Engine *start_snake(const char *where, InputFile *image, const char *settings);
void converge(Engine *engine);

GArray *polygon_of(Engine *engine); // Of Node.
void put_polygon(Engine *engine, const Node *nodes, size_t count);
Snake regions_of(Engine *engine);

// A byte for each pixel: 1 if its centre is inside.
uint8_t *fill_by_pixels(const Node *nodes, size_t count, int width, int height);
bool crosses_itself(const Node *nodes, size_t count);

// The engine's tallies are those of the pixels that fill_by_pixels() gives.
void assert_tallies_are_exact(Engine *engine);

// Intersection over union, of the engine's polygon and another.
double overlap_with(Engine *engine, const Node *nodes, size_t count);

#endif
