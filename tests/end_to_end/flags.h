// A video whose every frame can be told from its counts or from its picture.
#pragma once

#include "results.h"

// Frame N has N + 1 red columns on the left, and is blue elsewhere. It plays at 25 frames a second.
enum { FLAG_WIDTH = 64, FLAG_HEIGHT = 36, RED_BIN = 90, BLUE_BIN = 96 };
void flags_write(const char *path, int frames);

// Where a WINDOW shows the frame, above the bars.
static const Box stage = {0, 37, VIEW_SIDE, 202};

// The colour on screen at the middle of a pixel of the frame.
uint32_t stage_colour(const Picture *picture, int x, int y);
