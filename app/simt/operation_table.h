// The macros with which the operations_*.c files define their operations.
//
// Each file has one list, with a line for each operation:
//
//     OPERATION(identifier, "name", result type, the types of the sources a, b, c and d,
//     expression)
//
// The list is expanded twice: into the functions, and into the table of them.
#ifndef SIMT_OPERATION_TABLE_H
#define SIMT_OPERATION_TABLE_H

#include "simt/operations.h"

// The types of the lists. A predicate (P) is 0 or 1. A half (H) is the low 16 bits of a register.
// NO marks a source that is not used.
typedef uint32_t U32, P, H, NO;
typedef int32_t S32;
typedef uint64_t U64;
typedef int64_t S64;
typedef float F32;
typedef double F64;

// clang-format off
#define TYPE_U32 {'u', 4}
#define TYPE_S32 {'s', 4}
#define TYPE_F32 {'f', 4}
#define TYPE_U64 {'u', 8}
#define TYPE_S64 {'s', 8}
#define TYPE_F64 {'f', 8}
#define TYPE_P {'p', 4}
#define TYPE_H {'f', 2}
#define TYPE_NO {0}
// clang-format on

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define OPERATION_FUNCTION(identifier, name, R, A, B, C, D, expression)                   \
    VECTORISED static void identifier(void *result, const void *all_a, const void *all_b, \
                                      const void *all_c, const void *all_d) {             \
        EVERY_LANE (lane) {                                                               \
            G_GNUC_UNUSED const A a = ((const A *)all_a)[lane];                           \
            G_GNUC_UNUSED const B b = ((const B *)all_b)[lane];                           \
            G_GNUC_UNUSED const C c = ((const C *)all_c)[lane];                           \
            G_GNUC_UNUSED const D d = ((const D *)all_d)[lane];                           \
            ((R *)result)[lane] = (R)(expression);                                        \
        }                                                                                 \
    }
#define OPERATION_ENTRY(identifier, name, R, A, B, C, D, expression) \
    {name, identifier, TYPE_##R, {TYPE_##A, TYPE_##B, TYPE_##C, TYPE_##D}},
// NOLINTEND(bugprone-macro-parentheses)

// Each table ends with an entry that has no name.
extern const LaneOperation integer_operations[];
extern const LaneOperation float_operations[];
extern const LaneOperation conversion_operations[];
extern const LaneOperation library_operations[];

#endif
