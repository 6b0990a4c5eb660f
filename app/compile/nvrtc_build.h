// Compiles kernel source for an NVIDIA GPU with NVRTC, CUDA's run-time compiler. It needs the NVRTC
// library, but neither a driver nor a GPU.
//
// An `architecture` is a compute capability, such as 90 for sm_90. `driver_major` is the newest
// major version of CUDA that the driver runs.
#ifndef COMPILE_NVRTC_BUILD_H
#define COMPILE_NVRTC_BUILD_H

#include "compile/source.h"

typedef struct {
    int major, minor; // NVRTC's version.
    int architecture; // The target: the GPU's own, or a lower one if NVRTC is too old for that.
} NvrtcTarget;

// Whether cubins for the target may use `wgmma`. They are then built for sm_90a.
static inline bool nvrtc_has_wgmma(NvrtcTarget target) {
    return target.architecture == 90 && target.major >= 12;
}

// Finds the installed NVRTC that best supports the GPU and the driver, and describes it in `target`
// unless that is NULL. If there is none, the error says what to install.
bool nvrtc_find(int architecture, int driver_major, NvrtcTarget *target, GError **error);

// Returns the compiled code, from the disk cache if it is there. The code is normally a cubin
// (machine code), because PTX would not load on a driver that is older than NVRTC. For a GPU that
// is newer than NVRTC it is PTX, which the driver then compiles. A compile error is a refusal that
// holds NVRTC's log. The caller drops the reference.
GBytes *nvrtc_build(const Source *source, int architecture, int driver_major, GError **error);

// Returns the name and version of the NVRTC that nvrtc_build_ptx() would use, for the caller to
// free, or NULL if there is none.
char *nvrtc_ptx_compiler(void);

// Returns PTX for the simt device, as ptx_build() does.
char *nvrtc_build_ptx(const Source *source, bool is_unoptimised, GError **error);

#endif
