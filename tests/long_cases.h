// The cases that build or run every rung of every sim take minutes while the compilers' caches are
// empty. They run in CI, which sets KERNELSCOPE_TEST_EVERY_RUNG=1, and wherever a device is
// required, as CI has no GPU.
#ifndef TESTS_LONG_CASES_H
#define TESTS_LONG_CASES_H

#include <glib.h>

#define SKIP_UNLESS_EVERY_RUNG_IS_WANTED                                                         \
    do {                                                                                         \
        if (!g_getenv("KERNELSCOPE_TEST_EVERY_RUNG") && !g_getenv("KERNELSCOPE_TEST_REQUIRE")) { \
            print_message("This needs KERNELSCOPE_TEST_EVERY_RUNG=1.\n");                        \
            skip();                                                                              \
        }                                                                                        \
    } while (0)

#endif
