// Reading the lattices and pictures that kernelscope makes, with none of its own code.
#pragma once

#include "process.h"

// Most tests share one small lattice, as each new shape costs PoCL a compilation.
#define SMALL "--set size=36"
enum { SIDE = 36 };

// A lattice is a string with a character for each spin, row by row.
enum { UP = '+', DOWN = '-', UNCLEAR = '?' };

char *lattice_read(const char *npy_path);
// What a headless run on the cpu backend ends with. It is SMALL unless `arguments` set a size.
char *lattice_after(const char *arguments);
void assert_lattice(const char *npy_path, const char *expected);

typedef struct {
    int x, y, width, height;
} Box;

typedef struct {
    int width, height;
    uint32_t pixels[]; // 0xRRGGBB
} Picture;

// In a window of this size the lattice fills a square on the left, and the panel the rest.
#define WINDOW "--window 528x360"
enum { WINDOW_WIDTH = 528, VIEW_SIDE = 360, SPIN_PIXELS = VIEW_SIDE / SIDE };

Picture *picture_new(int width, int height);
Picture *picture_read(const char *png_path);
bool pictures_match(const Picture *a, const Picture *b, Box box);
// The SMALL lattice that a WINDOW shows: gold is up, and navy is down.
char *picture_lattice(const Picture *picture);
