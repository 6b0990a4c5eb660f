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
    // The sim's own `read` parses the file. An output may then bring the file up to date in place.
    bool is_read_by_sim;
    // Each step gets a frame of it, so there is a playhead. It is not kept in memory, and a
    // checkpoint holds only its path.
    bool is_streamed;
    bool has_colours; // Its values are KsColours.

    KsType type;       // Of InputFile.values.
    size_t max_values; // That a file, or its copy in a checkpoint, may have.

    // Each of these may be NULL. `read` is so if the sim parses the file, or if it is streamed. It
    // takes the file's `contents`, or reads them from `path` if they are NULL.
    InputFile *(*read)(const char *path, GBytes *contents, GError **error);
    // Refuses values that `read` would never have given, as a checkpoint may have been edited.
    bool (*check)(const InputFile *input, GError **error);
} InputKind;

#define MAX_INPUT_FILE_SIZE ((size_t)1 << 30)

const InputKind *input_kind_of(const KsSim *sim);

// Returns the sim's built-in image or dataset, or NULL if it has neither.
InputFile *input_sample_of(const KsSim *sim);

#endif
