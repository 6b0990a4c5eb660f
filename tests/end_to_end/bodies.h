// The N-body sim's files and pictures, written and read with none of kernelscope's own code.
#pragma once

#include "results.h"

#define HEADER "mass,x,y,z,vx,vy,vz\n"
// Two bodies that fall from rest straight into each other, and two that start in one place.
#define HEAD_ON HEADER "1,-1,0,0,0,0,0\n1,1,0,0,0,0,0\n"
#define COINCIDENT HEADER "1,0,0,0,0,0,0\n1,0,0,0,0,0,0\n1,1,0,0,0,0,0\n"

enum { MASS, X, Y, Z, VX, VY, VZ, COLUMNS };

typedef struct {
    size_t count;
    double rows[][COLUMNS];
} Bodies;

// The same every time. Their masses add up to about 1, and every number needs all of its digits.
Bodies *bodies_scattered(size_t count);
void bodies_write(const Bodies *bodies, const char *csv_path);
Bodies *bodies_read(const char *csv_path);
// A tolerance of 0 asks for the same bits.
void assert_bodies(const char *csv_path, const Bodies *expected, double tolerance);

// In pixels from the top left corner, so the first pixel's middle is at (0.5, 0.5).
typedef struct {
    double x, y;
} Spot;

typedef struct {
    Spot spots[2];
} Stars;

// The most light within a pixel or two of a spot: red, green and blue together.
int light_at(const Picture *picture, Spot spot);
// Whether anything in the box stands out from the dark.
bool has_light(const Picture *picture, Box box);
// The middles of the two brightest glows, from left to right.
Stars stars_in(const Picture *picture, Box box);
// Whether they are at these two spots, in either order.
bool stars_are_at(Stars stars, Spot one, Spot other);
