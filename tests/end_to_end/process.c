#include "process.h"

#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../required_devices.h"

enum { PATIENCE_SECONDS = 240, POLL_MICROSECONDS = 5000, STATUS_AFTER_SIGNAL = 128 };

int folder_enter(void **state) {
    char *folder = g_dir_make_tmp("kernelscope-test-XXXXXX", NULL);
    *state = folder;
    return folder ? chdir(folder) : -1;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *place) {
    return remove(path);
}

int folder_leave(void **state) {
    const int open_folders = 8;
    g_autofree char *folder = *state;
    return chdir("/") || nftw(folder, remove_entry, open_folders, FTW_DEPTH | FTW_PHYS);
}

char *path_beside_tests(const char *name) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self);
    return g_build_filename(folder, name, NULL);
}

bool has_program(const char *name) {
    g_autofree char *path = g_find_program_in_path(name);
    return path != NULL;
}

const char *python_with_numpy(void) {
    static const char *const pythons[] = {"python3", "/usr/bin/python3"};
    for (size_t i = 0; i < G_N_ELEMENTS(pythons); i++) {
        g_autoptr(Process) probe =
            process_wait(process_start("env %s -c 'import numpy'", pythons[i]));
        if (probe->status == DONE)
            return pythons[i];
    }
    return NULL;
}

void file_write(const char *path, const char *text) {
    assert_true(g_file_set_contents(path, text, -1, NULL));
}

char *file_text(const char *path) {
    char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        fail_msg("'%s' is missing", path);
    return text;
}

gint64 generous_deadline(void) {
    return g_get_monotonic_time() + PATIENCE_SECONDS * G_TIME_SPAN_SECOND;
}

bool keep_waiting(gint64 deadline) {
    g_usleep(POLL_MICROSECONDS);
    return g_get_monotonic_time() < deadline;
}

// A failed assertion skips clean-up, and that must not leave programs running for ever.
static void end_with_parent(G_GNUC_UNUSED void *unused) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

Process *process_start(const char *format, ...) {
    Process *process = g_new0(Process, 1);
    va_list arguments;
    va_start(arguments, format);
    process->command = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < G_N_ELEMENTS(process->files); i++)
        process->files[i] = memfd_create("output", MFD_CLOEXEC);
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_shell_parse_argv(process->command, NULL, &words, &error) ||
        !g_spawn_async_with_fds(NULL, words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                                end_with_parent, NULL, &process->pid, -1, process->files[0],
                                process->files[1], &error))
        fail_msg("%s: %s", process->command, error->message);
    return process;
}

static char *text_in(int file) {
    struct stat status; // Seeking would move the place that a running program writes at.
    assert_int_equal(fstat(file, &status), 0);
    const off_t size = status.st_size;
    char *text = g_malloc0((size_t)size + 1);
    assert_int_equal(pread(file, text, (size_t)size, 0), size);
    return text;
}

bool process_has_ended(Process *process) {
    int status = 0;
    if (process->pid == 0 || waitpid(process->pid, &status, WNOHANG) == 0)
        return process->pid == 0;
    process->pid = 0;
    process->status =
        WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_AFTER_SIGNAL + WTERMSIG(status);
    process->out = text_in(process->files[0]);
    process->err = text_in(process->files[1]);
    process->json = json_loads(process->out, 0, NULL);
    return true;
}

bool process_has_printed(const Process *process) {
    char first = 0;
    return pread(process->files[0], &first, 1, 0) == 1;
}

unsigned process_count_messages(const Process *process, const char *part) {
    g_autofree char *messages = text_in(process->files[1]);
    unsigned count = 0;
    for (const char *at = strstr(messages, part); at; at = strstr(at + 1, part))
        count++;
    return count;
}

Process *process_wait(Process *process) {
    const gint64 deadline = generous_deadline();
    while (!process_has_ended(process)) {
        if (!keep_waiting(deadline)) {
            kill(process->pid, SIGKILL);
            fail_msg("%s\nnever ended", process->command);
        }
    }
    return process;
}

void process_free(Process *process) {
    if (process->pid != 0) {
        kill(process->pid, SIGKILL);
        waitpid(process->pid, NULL, 0);
    }
    close(process->files[0]);
    close(process->files[1]);
    json_decref(process->json);
    g_free(process->command);
    g_free(process->out);
    g_free(process->err);
    g_free(process);
}

Process *kernelscope_start(const char *wrapper, const char *arguments) {
    g_autofree char *path = path_beside_tests("kernelscope");
    g_autofree char *quoted = g_shell_quote(path);
    return process_start("%s %s %s", wrapper, quoted, arguments);
}

G_GNUC_PRINTF(2, 0) static Process *run(const char *wrapper, const char *format, va_list values) {
    g_autofree char *arguments = g_strdup_vprintf(format, values);
    return process_wait(kernelscope_start(wrapper, arguments));
}

Process *kernelscope_try(const char *wrapper, const char *format, ...) {
    va_list values;
    va_start(values, format);
    Process *process = run(wrapper, format, values);
    va_end(values);
    return process;
}

Process *kernelscope(const char *wrapper, const char *format, ...) {
    va_list values;
    va_start(values, format);
    Process *process = run(wrapper, format, values);
    va_end(values);
    assert_status(process, DONE);
    return process;
}

void assert_status(const Process *process, int status) {
    if (process->status != status)
        fail_msg("%s\nended with %d, not %d:\n%s", process->command, process->status, status,
                 process->err);
}

void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("'%s' is missing from:\n%s", part, text);
}

void assert_one_message(const Process *process, const char *parts) {
    const char *end = strchr(process->err, '\n');
    if (!g_str_has_prefix(process->err, "kernelscope: ") || !end || end[1] != '\0')
        fail_msg("%s\nshould print one message, not:\n%s", process->command, process->err);
    g_auto(GStrv) wanted = g_strsplit(parts, "|", -1);
    for (char **part = wanted; *part; part++)
        assert_contains(process->err, *part);
}

// No limit on steps is given, so a mistake that is found only after the run is never found.
void assert_refused(const char *wrapper, const Mistake *mistakes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        g_autoptr(Process) run = kernelscope_try(wrapper, "--headless %s", mistakes[i].arguments);
        assert_status(run, REFUSED);
        assert_one_message(run, mistakes[i].message);
        if (strstr(mistakes[i].arguments, "--json"))
            assert_contains(run->err, text_at(run, "error"));
        else
            assert_string_equal(run->out, "");
    }
}

json_t *json_at(const Process *process, const char *path) {
    g_auto(GStrv) keys = g_strsplit(path, ".", -1);
    json_t *value = process->json;
    for (char **key = keys; *key; key++)
        value = json_is_array(value) ? json_array_get(value, g_ascii_strtoull(*key, NULL, 10))
                                     : json_object_get(value, *key);
    if (!value)
        fail_msg("%s\ngave no '%s':\n%s", process->command, path, process->out);
    return value;
}

const char *text_at(const Process *process, const char *path) {
    const char *text = json_string_value(json_at(process, path));
    assert_non_null(text);
    return text;
}

double number_at(const Process *process, const char *path) {
    const json_t *value = json_at(process, path);
    assert_true(json_is_number(value));
    return json_number_value(value);
}

// Many cases go through whichever devices there are, so they would pass without a required one.
static void assert_required_devices(const json_t *devices) {
    g_auto(GStrv) required = required_devices();
    for (char **id = required; *id; id++) {
        bool is_there = false;
        for (size_t i = 0; i < json_array_size(devices); i++)
            is_there |= g_str_equal(
                *id, json_string_value(json_object_get(json_array_get(devices, i), "id")));
        if (!is_there)
            fail_msg("KERNELSCOPE_TEST_REQUIRE names %s, which is not there", *id);
    }
}

GStrv devices_with(const char *wrapper, const char *field, const char *part) {
    g_autoptr(Process) listed = kernelscope(wrapper, "devices --json");
    const json_t *devices = json_at(listed, "devices");
    if (*wrapper == '\0') // A wrapper may hide devices on purpose.
        assert_required_devices(devices);
    GStrv ids = g_new0(char *, json_array_size(devices) + 1);
    for (size_t i = 0, count = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);
        const bool is_simt = g_str_equal(json_string_value(json_object_get(device, "id")), "simt");
        if (strstr(json_string_value(json_object_get(device, field)), part) && (*part || !is_simt))
            ids[count++] = g_strdup(json_string_value(json_object_get(device, "id")));
    }
    return ids;
}

unsigned count_devices(const char *wrapper, const char *field, const char *part) {
    g_auto(GStrv) ids = devices_with(wrapper, field, part);
    return g_strv_length(ids);
}
