#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for nftw.
#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/text.h"
#include "io/protected_files.h"

enum { VIDEO4LINUX_MAJOR = 81 }; // The major device number of cameras.
enum { MAX_STEM_LENGTH = 200 };  // Keeps a temporary name, with its suffix, short enough.

GBytes *file_read_unprotected(const char *path, size_t max_size, GError **error) {
    enum { CHUNK_SIZE = 1 << 16 };
    struct stat status;
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        (void)refusal(error, "%s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    bool too_large = fstat(fileno(stream), &status) == 0 && (size_t)status.st_size > max_size;
    while (!too_large && !feof(stream) && !ferror(stream)) {
        uint8_t chunk[CHUNK_SIZE];
        const size_t got = fread(chunk, 1, CHUNK_SIZE, stream);
        too_large = bytes->len + got > max_size;
        g_byte_array_append(bytes, chunk, too_large ? 0 : (unsigned)got);
    }
    const bool ok = too_large ? refusal(error, "it is over the limit of %s",
                                        format_bytes((double)max_size).text)
                              : !ferror(stream) || refusal(error, "%s", g_strerror(errno));
    fclose(stream);
    return ok ? g_byte_array_free_to_bytes(g_steal_pointer(&bytes)) : NULL;
}

GBytes *file_read(const char *path, size_t max_size, GError **error) {
    protect_input(path);
    return file_read_unprotected(path, max_size, error);
}

static bool is_special(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

static FILE *open_temporary(AtomicFile *file) {
    struct stat old;
    const bool exists = stat(file->path, &old) == 0;
    if (!exists && errno != ENOENT)
        return NULL;
    if (exists && S_ISDIR(old.st_mode)) {
        errno = EISDIR;
        return NULL;
    }
    if (exists && access(file->path, W_OK) != 0)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(file->path);
    g_autofree char *name = g_path_get_basename(file->path);
    char *temporary = g_strdup_printf("%s/%.*s.XXXXXX", folder, MAX_STEM_LENGTH, name);
    const int descriptor = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, exists ? 0600 : 0666);
    if (descriptor < 0) {
        g_free(temporary);
        return NULL;
    }
    if (exists) // Some file systems have no modes, which is no reason to fail.
        (void)fchmod(descriptor, (old.st_mode & 0777) | S_IWUSR);
    file->temporary = temporary;
    return fdopen(descriptor, "wb");
}

// Returns where a chain of symbolic links ends, even if no file is there yet.
static char *link_target(const char *path) {
    enum { MAX_LINKS = 40 };
    char *target = g_strdup(path);
    for (int i = 0; i < MAX_LINKS; i++) {
        g_autofree char *next = g_file_read_link(target, NULL);
        if (!next)
            break;
        g_autofree char *folder = g_path_get_dirname(target);
        g_free(target);
        target = g_path_is_absolute(next) ? g_strdup(next) : g_build_filename(folder, next, NULL);
    }
    return target;
}

AtomicFile *atomic_file_open(const char *path, GError **error) {
    if (strcmp(path, "-") != 0 && !check_not_protected(path, error))
        return NULL;
    g_autoptr(AtomicFile) file = g_new0(AtomicFile, 1);
    file->path = is_special(path) ? g_strdup(path) : link_target(path);
    errno = ENOENT;
    if (strcmp(path, "-") == 0)
        file->stream = stdout;
    else if (is_special(path))
        file->stream = fopen(path, "wbe");
    else if (*path != '\0')
        file->stream = open_temporary(file);
    if (file->stream)
        return g_steal_pointer(&file);
    (void)refusal(error, "cannot write '%s': %s; choose another place", path, g_strerror(errno));
    return NULL;
}

static bool write_failed(const AtomicFile *file, GError **error) {
    return failure(error, "could not write '%s': %s", file->path, g_strerror(errno));
}

bool atomic_file_check(const AtomicFile *file, GError **error) {
    return !ferror(file->stream) || write_failed(file, error);
}

// Opens the file by name, because a library may have replaced it with a file of its own.
static bool sync_to_disk(const char *path) {
    const int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    const bool ok = descriptor >= 0 && fsync(descriptor) == 0;
    if (descriptor >= 0)
        close(descriptor);
    return ok;
}

bool atomic_file_commit(AtomicFile *file, GError **error) {
    if (fflush(file->stream) != 0 || ferror(file->stream) ||
        (file->temporary &&
         (!sync_to_disk(file->temporary) || rename(file->temporary, file->path) != 0)))
        return write_failed(file, error);
    if (file->temporary)
        mark_as_own_output(file->path);
    g_clear_pointer(&file->temporary, g_free);
    return true;
}

void atomic_file_free(AtomicFile *file) {
    if (file->stream && file->stream != stdout)
        fclose(file->stream);
    if (file->temporary)
        unlink(file->temporary);
    g_free(file->temporary);
    g_free(file->path);
    g_free(file);
}

bool file_write_text(const char *path, const char *text, GError **error) {
    g_autoptr(AtomicFile) file = atomic_file_open(path, error);
    if (file)
        fputs(text, file->stream);
    return file && atomic_file_commit(file, error);
}

bool file_rename_to_backup(const char *path, char **new_path, GError **error) {
    struct stat status;
    *new_path = NULL;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return true;
    const char *extension = strrchr(path, '.');
    g_autofree char *stem = g_strndup(path, extension ? (size_t)(extension - path) : strlen(path));
    g_autofree char *other = unused_path(stem, extension ? extension : "");
    if (rename(path, other) != 0)
        return refusal(error, "cannot set the earlier '%s' aside: %s", path, g_strerror(errno));
    *new_path = g_steal_pointer(&other);
    return true;
}

bool check_not_pipe(const char *path, GError **error) {
    struct stat status;
    const bool is_stream =
        stat(path, &status) == 0 &&
        (S_ISFIFO(status.st_mode) ||
         (S_ISCHR(status.st_mode) && major(status.st_rdev) != VIDEO4LINUX_MAJOR));
    return !is_stream || refusal(error,
                                 "'%s' is a pipe or a device, which could block the run for "
                                 "ever; name it on the command line",
                                 path);
}

char *path_from(const char *folder, const char *given) {
    if (!folder || !*given)
        return g_strdup(given);
    char *decoded =
        g_str_has_prefix(given, "file://") ? g_filename_from_uri(given, NULL, NULL) : NULL;
    if (decoded)
        return decoded;
    if (g_str_has_prefix(given, "~/"))
        return g_build_filename(g_get_home_dir(), given + 2, NULL);
    return g_path_is_absolute(given) || g_str_equal(folder, ".")
               ? g_strdup(given)
               : g_build_filename(folder, given, NULL);
}

bool is_same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && !is_special(a) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool check_writable(const char *path, GError **error) {
    if (is_special(path) && access(path, W_OK) == 0) // Opening a pipe would end its reader's input.
        return true;
    g_autoptr(AtomicFile) file = atomic_file_open(path, error);
    return file != NULL;
}

bool check_plain_file(const char *path, GError **error) {
    return !is_special(path) ||
           refusal(error, "cannot write '%s': it is a pipe or a device; name a file", path);
}

bool check_output_path(const char *path, const char *extension, GError **error) {
    return has_extension(path, extension)
               ? check_writable(path, error)
               : refusal(error, "the name '%s' must end with %s", path, extension);
}

bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot, extension) == 0;
}

char *unused_path(const char *stem, const char *extension) {
    for (unsigned number = 1;; number++) {
        char *path = g_strdup_printf("%s-%u%s", stem, number, extension);
        if (!g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
            return path;
        g_free(path);
    }
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *place) {
    return remove(path);
}

void remove_tree(const char *path) {
    enum { OPEN_FOLDERS = 8 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
