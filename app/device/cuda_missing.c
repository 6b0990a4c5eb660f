// Takes the place of cuda.c in a build without the CUDA Toolkit's headers.
#include "device/backend.h"

static bool list(G_GNUC_UNUSED GArray *infos, GError **error) {
    return failure(error, "this build has no CUDA; for an NVIDIA GPU, install the CUDA Toolkit and "
                          "build again");
}

const Backend cuda_backend = {.name = "cuda", .list = list};
