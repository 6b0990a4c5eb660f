// Turns a raster into a still for a sim, or into an array for a buffer. docs/video.md has the
// rules.
#ifndef MEDIA_RASTER_CONVERT_H
#define MEDIA_RASTER_CONVERT_H

#include "media/raster.h"
#include "media/still.h"

// Returns a new still, in the form that `mode` names.
Still *raster_to_still(const Raster *raster, StillReadMode mode, GError **error);

// Returns a new array of `type`: [y, x] of luma if `channels` is 1, and otherwise [y, x, channel]
// of RGB or RGBA. If the raster has a white and the type is a float, white becomes 1. Otherwise the
// values are the file's own, and one that the type cannot hold is refused.
Array *raster_to_array(const Raster *raster, KsType type, size_t channels, GError **error);

#endif
