// What one --over asks for: a setting, or the device, and its values.
#ifndef SWEEP_AXIS_H
#define SWEEP_AXIS_H

#include "core/scene.h"
#include "device/registry.h"

enum { MAX_POINTS = 10000, DEVICE_AXIS = -1 };

typedef struct {
    const char *name;
    int setting;          // Or DEVICE_AXIS.
    const KsParam *param; // NULL for the device and the kernel.
    GStrv values;         // Each is valid, and spelt as the program would.
    size_t count;
    bool is_numeric;
    bool is_geometric; // It was given with a factor.
} Axis;

// `text` is "NAME=FROM:TO:STEP", "NAME=FROM:TO:xFACTOR", "NAME=A,B,C", or a NAME whose values can
// be listed. Clear the axis whether or not this succeeds.
bool axis_read(Axis *axis, const char *text, const Scene *scene, DeviceRegistry *registry,
               GError **error);
void axis_clear(Axis *axis);

// Where a value lies in a plot: at its number, or else at its place in the list.
double axis_place(const Axis *axis, size_t index);

// Whether it changes how fast a sim runs, and not what it computes.
bool axis_is_about_speed(const Axis *axis);

#endif
