// What a sim takes as its INPUT: nothing, a matrix that the sim parses itself, a grey or a colour
// image, a dataset of points with classes, or a video.
//
// A KsSim says so through several fields. Only input_kind_of() reads those, when a scene is made
// for the sim. The rest of the host asks the scene's InputKind.
#ifndef CORE_INPUT_KIND_H
#define CORE_INPUT_KIND_H

#include "core/input_file.h"

typedef struct {
    bool takes_file;
    // The sim's own `read` parses the file. An output may then update the file in place.
    bool is_read_by_sim;
    // Each step gets one frame of the file, so there is a playhead. The file is not kept in memory,
    // and a checkpoint holds only its path.
    bool is_streamed;
    bool has_classes; // It is a dataset.
    bool has_colours; // The values are KsColours.

    KsType type;       // The type of InputFile.values.
    size_t max_values; // The limit for a file, and for its copy in a checkpoint.

    // Parses `contents`, or reads the file at `path` if `contents` is NULL. This function is NULL
    // if the sim parses the file, or if the file is streamed.
    InputFile *(*read)(const char *path, GBytes *contents, GError **error);
    // Refuses values that `read` would never have given, as a checkpoint may have been edited. This
    // function is NULL if any values will do.
    bool (*check)(const InputFile *input, GError **error);
} InputKind;

// Returns the sim's kind of input, which is static and never NULL.
const InputKind *input_kind_of(const KsSim *sim);

// Reads the sim's built-in image or dataset, for the caller to unref. NULL if it has neither.
InputFile *input_sample_of(const KsSim *sim);

#endif
