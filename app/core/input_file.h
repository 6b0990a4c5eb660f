// A file that a sim has read, as it is kept in memory: its INPUT, its built-in sample, or a file
// that a parameter names. Restarts, other devices and checkpoints all use this copy, and never read
// the file again. It is reference-counted, and does not change once it has its values.
#ifndef CORE_INPUT_FILE_H
#define CORE_INPUT_FILE_H

#include "base/text.h"
#include "kernelscope/sim.h"
#include "media/video.h"

typedef struct {
    char *name; // The file's name without its folder, as valid UTF-8.
    // The path as it was typed, or for a video, made absolute. NULL for a sample, and for values
    // that came from a checkpoint.
    char *path;

    size_t rows, columns;
    // Elements of the InputKind's type, or bytes for a parameter's file. NULL for a video.
    GBytes *values;

    // What of the file was left out or changed, or why a dataset has no values. Or NULL.
    char *warning;
    GBytes *piped; // What a pipe sent, if it may have to be read again. Otherwise NULL.

    // Only an image has these.
    bool is_damaged;       // The decoder had to guess a part of it.
    KsUnits units;         // Of its greys.
    GBytes *deep_colours;  // Its KsDeepColours, if the file has more than 8 bits. Otherwise NULL.
    GBytes *profile;       // The ICC profile of its colours, or NULL.
    uint64_t profile_size; // What a checkpoint says of that, before the profile itself is loaded.
    uint32_t page, pages;  // The page that this is, counted from 1, and how many the file has.

    // Only a dataset has these. KsExamples explains the names. Dataset, in io/dataset.h, explains
    // the spellings, which may be NULL.
    GStrv column_names, class_names, spellings;
    GBytes *row_spellings;
    char *roles; // Dataset explains these two as well.
    GBytes *carried;
    uint64_t carried_size;    // What a checkpoint says of that, before it is loaded.
    ShortString class_column; // The heading that was asked for, or "".

    // Only a video has these. A pipe can be opened only once, so `opened` keeps the open video
    // until the first player takes it.
    VideoInfo video;
    Video *_Atomic opened;
} InputFile;

#define MAX_INPUT_FILE_SIZE ((size_t)1 << 30)

// A sim's position in its video.
typedef struct {
    VideoPosition place;
    bool is_taken; // A step has used this frame, so the next step gets another.
} Playhead;

// Returns an input with one reference and no values. The caller sets those.
InputFile *input_file_new(const char *name, size_t rows, size_t columns);

// The same as input_file_new(), with the last part of `path` for the name.
InputFile *input_file_named_after(const char *path, size_t rows, size_t columns);

InputFile *input_file_ref(InputFile *input);
void input_file_unref(InputFile *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(InputFile, input_file_unref)

// Opens the video at `path`, or the built-in sample if that is NULL.
InputFile *input_file_of_video(const char *path, GError **error);

// Returns the open video at its first frame, for the caller to close. Refuses a video whose size
// has changed since it was first opened.
Video *input_file_play(InputFile *input, GError **error);

#endif
