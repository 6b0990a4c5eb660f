#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for dladdr.
#include "user/program_faults.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <string.h>

#include "io/file.h"

enum { MAX_FRAMES = 24, MAX_MESSAGES = 100 };

ProgramFaults program_faults_new(const ProgramBuild *build, bool checks) {
    return (ProgramFaults){
        build, checks, .reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

// Takes ownership of `key`.
static bool is_new(ProgramFaults *faults, char *key) {
    return g_hash_table_add(faults->reported, key) &&
           g_hash_table_size(faults->reported) <= MAX_MESSAGES;
}

void program_fault(ProgramFaults *faults, Fault fault, const char *message) {
    faults->has_found |= faults->checks;
    if (!is_new(faults, g_strdup_printf("%d %s %s %u %s", fault.kind, fault.kernel, fault.file,
                                        fault.line, fault.line > 0 ? "" : message)))
        return;
    fflush(stdout); // So that the message comes after what the program has printed.
    log_error("%s", message);
    fault_log_add(fault, message);
}

// Returns the command that turns the program's frames on the stack into lines, for the caller to
// free. A frame holds the address after its call, which may be in the next line. After a crash, the
// first holds that of the instruction itself.
static GStrv lines_command(const char *binary, bool is_at_instruction) {
    void *frames[MAX_FRAMES];
    const int count = backtrace(frames, MAX_FRAMES);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, "addr2line", "--inlines", "--exe", binary, "0", NULL);
    for (int i = 0; i < count; i++) {
        Dl_info info = {0};
        if (!dladdr(frames[i], &info) || !g_str_equal(info.dli_fname, binary))
            continue;
        g_autofree char *offset =
            g_strdup_printf("%tx", (char *)frames[i] - (char *)info.dli_fbase - !is_at_instruction);
        g_strv_builder_add(command, offset);
        is_at_instruction = false;
    }
    return g_strv_builder_end(command);
}

// Fills in the innermost line that is in one of the user's files. In a launch, that is the kernel's
// own stand-in, which is passed over.
static void find_line(const Source *source, GStrv command, Fault *fault) {
    g_autofree char *output = NULL;
    g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                 &output, NULL, NULL, NULL);
    g_auto(GStrv) places = g_strsplit(output ? output : "", "\n", 0);
    g_auto(GStrv) files = source_files(source);
    for (char **place = places; *place; place++) {
        char *colon = strrchr(*place, ':');
        const unsigned line = colon ? (unsigned)g_ascii_strtoull(colon + 1, NULL, 10) : 0;
        if (colon)
            *colon = '\0';
        for (char **file = files; line > 0 && *file; file++) {
            g_autofree char *text =
                is_same_file(*place, *file) ? source_line(source, *file, line) : NULL;
            if (text && !strstr(text, "__global__") && !g_str_equal(text, "{")) {
                g_strlcpy(fault->file, *file, sizeof fault->file);
                fault->line = line;
                return;
            }
        }
    }
}

// Returns the text with the host's line below it, and fills in the fault's place. Returns NULL if
// the same calls have led to a message before.
static char *with_host_line(ProgramFaults *faults, bool has_crashed, const char *text,
                            Fault *fault) {
    g_auto(GStrv) command = lines_command(faults->build->binary, has_crashed);
    if (!is_new(faults, g_strjoinv(" ", command)))
        return NULL;
    find_line(faults->build->source, command, fault);
    g_autofree char *line = source_line(faults->build->source, fault->file, fault->line);
    return fault->line > 0
               ? g_strdup_printf("%s\n  %s:%u: %s", text, fault->file, fault->line, line)
               : g_strdup(text);
}

static void report_on_host(ProgramFaults *faults, FaultKind kind, bool has_crashed,
                           const char *text) {
    faults->has_found |= faults->checks;
    Fault fault = {kind};
    g_autofree char *message = with_host_line(faults, has_crashed, text, &fault);
    if (message)
        program_fault(faults, fault, message);
}

void program_host_fault(ProgramFaults *faults, FaultKind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    report_on_host(faults, kind, false, text);
}

void program_host_crash(ProgramFaults *faults, const char *cause, const char *advice) {
    g_autofree char *text =
        g_strdup_printf("the program's host code has crashed (%s)%s", cause, advice);
    report_on_host(faults, FAULT_CRASH, true, text);
}

void program_warn(ProgramFaults *faults, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fflush(stdout);
    if (is_new(faults, g_strdup(text)))
        log_error("%s", text);
}

void program_warn_at_call(ProgramFaults *faults, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *message = with_host_line(faults, false, text, &(Fault){0});
    if (message)
        program_warn(faults, "%s", message);
}
