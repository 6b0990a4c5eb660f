// Stands in for nvrtc_build.c in a program that was built without the CUDA Toolkit's headers.
#include "compile/nvrtc_build.h"

char *nvrtc_ptx_compiler(void) {
    return NULL;
}

char *nvrtc_build_ptx(G_GNUC_UNUSED const Source *source, G_GNUC_UNUSED bool is_unoptimised,
                      GError **error) {
    (void)failure(error, "this program was built without the CUDA Toolkit");
    return NULL;
}
