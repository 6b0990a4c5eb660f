// Defines the buffers that the histogram sim's files share, and says which bins and which pixels
// the counts cover.
#include "histogram/histogram.h"

const KsBuffer histogram_counts = {"counts", "Pixels in each bin, and zeros after the last bin.",
                                   KS_U32, KS_RESULT};
const KsBuffer histogram_scroll = {"scroll", "A ring buffer of the latest frames' bin fractions.",
                                   KS_U16, KS_STATE};
const KsBuffer histogram_past = {"past", "The counts of the frame before.", KS_U32, KS_HOST_STATE};

Binning histogram_binning(const KsRun *run) {
    const Histogram *histogram = ks_params(run);
    return binning_of(histogram->hue_bins, histogram->saturation_bins, histogram->value_bins,
                      histogram->saturation_threshold, histogram->value_threshold);
}

BinCounts histogram_bin_counts(KsRun *run) {
    return (BinCounts){histogram_binning(run), ks_host(run, &histogram_counts)};
}

KsBox histogram_box(const KsRun *run) {
    const KsBox box = ks_box_within(((const Histogram *)ks_params(run))->box, whole_frame(run));
    return box.width > 0 ? box : whole_frame(run);
}
