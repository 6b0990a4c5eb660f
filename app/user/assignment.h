// An assignment is a sketch that holds the teacher's solution, and declares how others' kernels are
// tested against it. docs/homework.md has the format.
#ifndef USER_ASSIGNMENT_H
#define USER_ASSIGNMENT_H

#include "user/sketch.h"
#include "user/sketch_model.h"

typedef struct {
    const SketchTest *test;
    Scene *scene;
    GPtrArray *loads, *expected; // As from contents_new(): what the case's files hold.
} TestCase;

typedef struct {
    char *name;
    SourceSet *source_set;
    Sketch *sketch;
    GArray *cases; // Of TestCase.
    uint64_t max_instructions;
} Assignment;

// `name` is a built-in puzzle's, with or without its number, or else a file's.
Assignment *assignment_read(const char *name, GError **error);
void assignment_free(Assignment *assignment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Assignment, assignment_free)

static inline bool test_is_limit(const SketchTest *test) {
    return test->help != NULL;
}

// Whether the path leads to one of the assignment's source files.
bool assignment_has_file(const Assignment *assignment, const char *path);

#endif
