// Defines the buffers that the knn sim's files share.
#include "knn/knn.h"

const KsBuffer knn_classes = {"classes", "Each point's, or -1.", KS_I32, KS_STATE};
const KsBuffer knn_rounds = {"rounds", "When it was settled: 0 if labelled, or -1.", KS_I32,
                             KS_STATE};
const KsBuffer knn_neighbours = {"neighbours", "[query, rank]", KS_I32, KS_STATE};
const KsBuffer knn_progress = {"progress", "See Progress.", KS_U32, KS_HOST_STATE};
const KsBuffer knn_clicks = {"clicks", "Where points were added.", KS_F32, KS_HOST_STATE};
const KsBuffer knn_frame = {"frame", "See Axes.", KS_F64, KS_HOST_STATE};
const KsBuffer knn_points = {"points", "[point, axis], shifted and scaled.", KS_F32, KS_INPUT};
const KsBuffer knn_turns = {"turns", "Each point's order. 0 if it is labelled.", KS_U32, KS_INPUT};
const KsBuffer knn_queries = {"queries", "The points to classify.", KS_U32, KS_INPUT};
const KsBuffer knn_truths = {"truths", "The true classes, or -1.", KS_I32, KS_INPUT};
const KsBuffer knn_places = {"places", "In the picture. See Place.", KS_F32, KS_INPUT};
const KsBuffer knn_plane = {"plane", "The picture's corner and axes.", KS_F32, KS_INPUT};
const KsBuffer knn_point_panels = {"point_panels", "Shuffled and packed.", KS_F32, KS_SCRATCH};
const KsBuffer knn_point_slots = {"point_slots", "See Slot.", KS_U32, KS_SCRATCH, .is_raw = true};
const KsBuffer knn_query_panels = {"query_panels", "Packed.", KS_F32, KS_SCRATCH};
const KsBuffer knn_query_slots = {"query_slots", "See Slot.", KS_U32, KS_SCRATCH, .is_raw = true};
const KsBuffer knn_survivors = {"survivors", "Of a stage of the sieve.", KS_I32, KS_SCRATCH,
                                .is_unordered = true};
const KsBuffer knn_counts = {"counts", "Of each query's survivors.", KS_U32, KS_SCRATCH};
const KsBuffer knn_bars = {"bars", "Each query's threshold in the sieve.", KS_F32, KS_SCRATCH,
                           .is_raw = true};
const KsBuffer knn_distances = {"distances", "Of the nearest so far.", KS_F32, KS_SCRATCH,
                                .is_raw = true};
const KsBuffer knn_exact = {"exact", "[point, axis] in doubles, for fp64.", KS_F64, KS_INPUT};
const KsBuffer knn_candidates = {"candidates", "[query, rank] by floats, for fp64.", KS_I32,
                                 KS_SCRATCH};
const KsBuffer knn_shortlists = {"shortlists", "For the regions.", KS_I32, KS_SCRATCH};
const KsBuffer knn_picked = {"picked", "See Picked.", KS_I32, KS_SCRATCH};
