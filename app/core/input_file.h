// A file that a sim has read, as it is kept in memory: its INPUT, its built-in sample, or a file
// that a parameter names. Restarts, other devices and checkpoints all use this, and never go back
// to the file. It is counted by references, and does not change once it has its values.
#ifndef CORE_INPUT_FILE_H
#define CORE_INPUT_FILE_H

#include "kernelscope/sim.h"
#include "media/video.h"

typedef struct {
    char *name; // Without its folder, and fit to show.
    // As typed, but absolute for a video. NULL for a sample, and for what a checkpoint held.
    char *path;

    size_t rows, columns;
    GBytes *values;  // Of its InputKind's type, or bytes for a parameter's file. NULL for a video.
    bool is_damaged; // The decoder had to guess a part of the image.

    // Only a dataset has these. See KsExamples, and for the spellings, which may be NULL, Dataset.
    GStrv column_names, class_names, spellings;
    GBytes *row_spellings;

    // Only a video has these. A pipe can be opened only once, so `opened` waits for the first
    // player.
    VideoInfo video;
    Video *_Atomic opened;
} InputFile;

// A sim's position in its video.
typedef struct {
    VideoPlace place;
    bool is_taken; // A step has had this frame, so the next step gets another.
} Playhead;

// The caller sets the values.
InputFile *input_file_new(const char *name, size_t rows, size_t columns);
InputFile *input_file_ref(InputFile *input);
void input_file_unref(InputFile *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(InputFile, input_file_unref)

// Opens the video at `path`, or the built-in sample if that is NULL.
InputFile *input_file_of_video(const char *path, GError **error);

// Returns the video at its first frame, for the caller to close.
Video *input_file_play(InputFile *input, GError **error);

#endif
