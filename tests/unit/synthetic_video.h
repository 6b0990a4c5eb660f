// Frames that a test paints itself, and the bins that their pixels belong in.
#ifndef TESTS_SYNTHETIC_VIDEO_H
#define TESTS_SYNTHETIC_VIDEO_H

#include "clips.h"

typedef struct {
    uint8_t red, green, blue;
} Rgb;

typedef struct {
    int width, height, frames;
    Rgb (*paint)(int x, int y, int frame);
} SyntheticVideo;

// PPM pictures, one after another, which play as a video of 25 frames a second.
void write_synthetic_video(const char *name, SyntheticVideo video);

// A colour that looks random, and is the same for the same three numbers.
Rgb speckle(int x, int y, int frame);

Engine *start_on_video(const char *sim, const char *name, const char *device_id, const char *format,
                       ...) G_GNUC_PRINTF(4, 5);

typedef struct {
    int hues, saturations, greys;
    int min_saturation, min_value; // In thousandths.
} Levels;

static const Levels classic_levels = {10, 10, 10, 100, 200};

int bins_of(Levels levels);

// By the textbook's formulas for HSV, in doubles. It shares nothing with the kernels.
int expected_bin(Rgb colour, Levels levels);

// bins_of(levels) counts, for the caller to free.
uint32_t *expected_counts(SyntheticVideo video, int frame, KsBox box, Levels levels);

#endif
