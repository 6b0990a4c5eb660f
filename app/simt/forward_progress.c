#include "simt/forward_progress.h"

#include <glib.h>

#include "base/system.h"

void forward_progress_note(ForwardProgress *progress, uint64_t array, uint64_t offset) {
    for (unsigned i = 0; i < progress->range_count; i++) {
        CoveredRange *range = &progress->ranges[i];
        if (range->array == array) {
            progress->has_advanced |= offset < range->lowest || offset > range->highest;
            range->lowest = MIN(range->lowest, offset);
            range->highest = MAX(range->highest, offset);
            return;
        }
    }
    if (progress->range_count < MAX_TRACKED_ARRAYS)
        progress->ranges[progress->range_count++] = (CoveredRange){array, offset, offset};
}

double forward_progress_at_pause(ForwardProgress *progress) {
    const double time = now();
    if (progress->has_advanced || !progress->is_tracking)
        progress->last_advance = time;
    progress->is_tracking = true;
    progress->has_advanced = false;
    return time - progress->last_advance;
}
