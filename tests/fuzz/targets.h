// Every parser of ours, as a target for the fuzzer and for test_parsers.c.
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include "base/error.h"

// The same bytes in two forms. The text ends at the first zero.
typedef struct {
    const char *path;
    const char *text;
    size_t size; // Of the file.
} Specimen;

typedef struct {
    const char *name;
    const char *extension;
    // False after a refusal. It aborts if what it has accepted is unsound.
    bool (*read)(Specimen specimen, GError **error);
    const char *texts[6];                 // Seeds, up to the first NULL.
    void (*add_seeds)(GPtrArray *to_add); // More of them, as GBytes. Or NULL.
} Target;

extern const Target targets[];
extern const size_t target_count;

// Of GBytes. The target accepts each.
GPtrArray *target_seeds(const Target *target);

// Aborts on any end but acceptance, or a refusal with a message.
bool target_read(const Target *target, const void *bytes, size_t size, GError **error);

// From seeds.c.
void add_tipsy_seeds(GPtrArray *seeds);
void add_npy_seeds(GPtrArray *seeds);
void add_tiff_seeds(GPtrArray *seeds);
void add_fits_seeds(GPtrArray *seeds);
void add_npy_picture_seeds(GPtrArray *seeds);
void add_model_seeds(GPtrArray *seeds);
void add_checkpoint_seeds(GPtrArray *seeds);
void add_scene_seeds(GPtrArray *seeds);

// An empty file in the temporary folder, which is removed with this.
typedef char Scrap;
Scrap *scrap_new(const char *extension);
void scrap_free(Scrap *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scrap, scrap_free)

#endif
