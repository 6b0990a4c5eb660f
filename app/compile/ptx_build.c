#include "compile/ptx_build.h"

#include <string.h>

#include "compile/clang_build.h"
#include "compile/nvrtc_build.h"
#include "compile/program_build.h"

#define INSTALL_CLANG "install clang 14 or later"

char *ptx_compilers(GError **error) {
    g_autofree char *clang = clang_find();
    g_autofree char *nvrtc = nvrtc_ptx_compiler();
    if (clang) {
        g_autofree char *name = g_path_get_basename(clang);
        return g_strconcat(name, nvrtc ? ", " : "", nvrtc ? nvrtc : "",
                           clang_find_libclc() ? "" : "; for all of OpenCL C, install libclc",
                           NULL);
    }
    if (nvrtc)
        return g_strconcat(nvrtc, "; for all of OpenCL C, install clang and libclc", NULL);
    (void)failure(error, "there is no compiler for it; " INSTALL_CLANG ", and libclc");
    return NULL;
}

char *ptx_build(const Source *source, PtxPurpose purpose, GError **error) {
    if (source->main_file) {
        g_autoptr(GBytes) code = program_build_kernels(source, purpose, 0, error);
        return code ? g_strndup(g_bytes_get_data(code, NULL), g_bytes_get_size(code)) : NULL;
    }
    g_autofree char *clang = clang_find();
    g_autoptr(GError) why = NULL;
    char *ptx = clang ? clang_build(clang, source, purpose, &why) : NULL;
    // NVRTC takes only a subset of OpenCL C, so it cannot do better at that than clang and libclc.
    const bool may_try_nvrtc =
        !source->is_confined && (!clang || source->is_cuda_c || !clang_find_libclc());
    g_autofree char *nvrtc = !ptx && may_try_nvrtc ? nvrtc_ptx_compiler() : NULL;
    const bool lacks_header = why && strstr(why->message, "file not found");
    const bool reports_nvrtc = nvrtc && (!clang || lacks_header);
    const bool is_unoptimised = purpose == PTX_TO_CHECK || purpose == PTX_TO_TRACE_FAULT;
    if (nvrtc)
        ptx = nvrtc_build_ptx(source, is_unoptimised, reports_nvrtc ? error : NULL);
    if (ptx || reports_nvrtc)
        return ptx;
    if (!clang) {
        (void)failure(error, "simt has no compiler; " INSTALL_CLANG);
        return NULL;
    }
    g_propagate_error(error, g_steal_pointer(&why));
    if (lacks_header && source->is_confined)
        error_append_line(error, "A submission may include the headers that simt has, and .h or "
                                 ".cuh files in its own folder.");
    else if (lacks_header && source->is_cuda_c)
        error_append_line(
            error, "If that is one of NVIDIA's headers, it needs the CUDA Toolkit, but no GPU.");
    return NULL;
}
