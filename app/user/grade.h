// Grades a submission: runs each case, and words what went wrong for the student.
#ifndef USER_GRADE_H
#define USER_GRADE_H

#include "user/case_run.h"

typedef struct {
    const SketchTest *test;
    bool has_passed;
    char *output;
    const CaseRun *run; // The case that the output is about. NULL if the submission did not build.
    size_t buffer;      // That case's first wrong answer, or else its first answer.
    size_t first_wrong; // An element of that buffer, or SIZE_MAX.
    uint32_t
        launch; // For a limit that is not met: the launch and the statement that do most. Or 0.
    uint16_t place;
} TestResult;

// It points into the assignment.
typedef struct {
    Submission *submission; // NULL if it did not build.
    GPtrArray *runs;        // A CaseRun for each case.
    size_t count;
    TestResult results[MAX_TESTS]; // In the order of the assignment's lines.
} Grade;

// Refuses an assignment whose limits cannot be read, or that cannot be graded on this machine.
bool grade_check_assignment(const Assignment *assignment, GError **error);

// Takes ownership of the submission. It fails only if the assignment does.
Grade *grade_new(const Assignment *assignment, Submission *submission, GError **error);

// Takes the grade of the assignment's own kernels. It refuses what would wrong the whole class,
// such as a reference with a race, or a limit that nobody can meet.
bool grade_check_reference(const Assignment *assignment, const Grade *grade, GError **error);

// Returns a grade of zero, with that reason for every test.
Grade *grade_of_failure(const Assignment *assignment, const char *reason);

void grade_free(Grade *grade);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grade, grade_free)

// Returns the result that the student should see first: that of a case before that of a limit. It
// is NULL for full marks.
const TestResult *grade_first_failure(const Grade *grade);

#endif
