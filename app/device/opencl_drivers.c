#include "device/opencl_drivers.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "device/opencl_common.h"

// Rusticl lists no device unless this variable names its driver. We name the drivers for AMD and
// Intel GPUs, on which it has passed Khronos's conformance tests.
static const char rusticl_variable[] = "RUSTICL_ENABLE";
static const char rusticl_drivers[] = "radeonsi,iris";
enum { OLDEST_TRUSTED_MESA = 24 };

// PoCL lists no device if it cannot write its cache, which is in the user's home. In that case,
// point it to a private temporary folder.
static void ensure_pocl_cache(void) {
    g_autofree char *default_folder = g_build_filename(g_get_user_cache_dir(), "pocl", NULL);
    if (g_getenv("POCL_CACHE_DIR") ||
        (g_mkdir_with_parents(default_folder, 0700) == 0 && access(default_folder, W_OK) == 0))
        return;
    g_autofree char *fallback =
        g_strdup_printf("%s/kernelscope-pocl-%u", g_get_tmp_dir(), getuid());
    struct stat status;
    mkdir(fallback, 0700);
    // The cache holds code, so the folder must belong to this user and be closed to others.
    if (lstat(fallback, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == getuid() &&
        (status.st_mode & 077) == 0)
        g_setenv("POCL_CACHE_DIR", fallback, FALSE);
}

void opencl_prepare_environment(void) {
    g_setenv(rusticl_variable, rusticl_drivers, FALSE);
    ensure_pocl_cache();

    // PoCL sets this as it loads. Adding a variable moves the whole environment, which would crash
    // the thread that is opening the window if it read one just then. Replacing a value is safe.
    g_setenv("HWLOC_PLUGINS_PATH", "/dev/null", FALSE);
}

bool opencl_is_rusticl(const DeviceInfo *info) {
    return g_str_has_prefix(info->driver, "rusticl ");
}

bool opencl_is_old_rusticl(const DeviceInfo *info) {
    return opencl_is_rusticl(info) && g_strcmp0(g_getenv(rusticl_variable), rusticl_drivers) == 0 &&
           g_ascii_strtoll(info->driver + strlen("rusticl "), NULL, 10) < OLDEST_TRUSTED_MESA;
}

char *gpu_advice_for(const char *kernel_driver, bool can_open_gpu, bool has_rusticl) {
    const bool is_amd = g_strcmp0(kernel_driver, "amdgpu") == 0;
    const char *vendor = is_amd ? "AMD" : "Intel";
    if (!can_open_gpu)
        return g_strdup_printf("To use the %s GPU, join the group 'render' and log in again",
                               vendor);
    if (!has_rusticl)
        return g_strdup_printf("To use the %s GPU, install %s", vendor,
                               is_amd ? "mesa-opencl-icd" : "intel-opencl-icd or mesa-opencl-icd");
    return g_strdup_printf("To use the %s GPU, set %s=%s, or install Mesa %d or later", vendor,
                           rusticl_variable, is_amd ? "radeonsi" : "iris", OLDEST_TRUSTED_MESA);
}

// Linux has a render node for each GPU, whose folder links to its driver.
char *opencl_gpu_advice(const GArray *infos) {
    static const char nodes[] = "/sys/class/drm";
    for (unsigned i = 0; i < infos->len; i++)
        if (g_array_index(infos, DeviceInfo, i).is_gpu)
            return NULL;
    g_autofree char *platforms = opencl_platform_names();
    g_autoptr(GDir) folder = g_dir_open(nodes, 0, NULL);
    for (const char *node; folder && (node = g_dir_read_name(folder));) {
        g_autofree char *link = g_build_filename(nodes, node, "device", "driver", NULL);
        g_autofree char *target =
            g_str_has_prefix(node, "renderD") ? g_file_read_link(link, NULL) : NULL;
        g_autofree char *driver = target ? g_path_get_basename(target) : NULL;
        g_autofree char *file = g_build_filename("/dev/dri", node, NULL);
        if (driver && g_strv_contains(KS_NAMES("amdgpu", "i915", "xe"), driver))
            return gpu_advice_for(driver, access(file, R_OK | W_OK) == 0,
                                  strstr(platforms, "rusticl") != NULL);
    }
    return NULL;
}
