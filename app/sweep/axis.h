// An axis of a sweep is what one --over asks for: a setting or the device, and its values.
#ifndef SWEEP_AXIS_H
#define SWEEP_AXIS_H

#include "core/scene.h"
#include "device/registry.h"

enum { MAX_POINTS = 10000, DEVICE_AXIS = -1 };

typedef struct {
    const char *name;
    int setting;          // The setting's number, or DEVICE_AXIS.
    const KsParam *param; // NULL for the device and the kernel.
    GStrv values;         // Each is valid, and in the spelling that the program prints.
    size_t count;
    bool is_numeric;
    bool is_geometric; // The range was given with a factor.
} Axis;

// Parses the argument of --over, and checks each value against `scene`. `text` is
// "NAME=FROM:TO:STEP", "NAME=FROM:TO:xFACTOR", "NAME=A,B,C", or a NAME whose values can be listed.
// Call axis_clear() whether or not this succeeds.
bool axis_read(Axis *axis, const char *text, const Scene *scene, DeviceRegistry *registry,
               GError **error);
void axis_clear(Axis *axis);

// Returns the x coordinate of value number `index` in a plot: the value itself if the axis is
// numeric, and otherwise the index.
double axis_position(const Axis *axis, size_t index);

// Whether the axis changes only how fast a sim runs, and not what it computes.
bool axis_affects_only_speed(const Axis *axis);

#endif
