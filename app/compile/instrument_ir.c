#include "compile/instrument_ir.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#include "compile/debug_info.h"

enum { MAX_ACCESS_SIZE = 16, MAX_SPLIT_COPY_SIZE = 128 };

typedef struct {
    GString *text;
    GHashTable
        *variables; // The names of the current function's private variables that are not arrays.
    bool has_typed_pointers; // Before version 15, LLVM writes `float*` and not `ptr`.
    unsigned next_name;
    const DebugInfo *debug_info;
    bool is_for_counts;
    GHashTable *declared;  // From the IR's name of a local variable to its DebugVariable.
    GString *declarations; // Lines that go outside the functions, at the end.
} Editor;

// Returns "4, 33" for the type [4 x [33 x float]], for the caller to free. `element` gets the rest.
static char *dimensions_of(const char *type, const char **element) {
    GString *dimensions = g_string_new(NULL);
    for (; *type == '['; type = strstr(type, " x ") + 3)
        g_string_append_printf(dimensions, "%s%.*s", dimensions->len > 0 ? ", " : "",
                               (int)strcspn(type + 1, " "), type + 1);
    *element = type;
    return g_string_free(dimensions, FALSE);
}

// Returns the bytes of the number type that a text begins with, or 0.
static unsigned number_size(const char *type) {
    if (type[0] == 'i')
        return (unsigned)g_ascii_strtoull(type + 1, NULL, 10) / 8;
    return g_str_has_prefix(type, "float") ? 4 : g_str_has_prefix(type, "double") ? 8 : 0;
}

// Each function gets a line, and the parts of it that its pattern has captured.

static void edit_global(Editor *editor, const char *line, char **parts) {
    const char *element = NULL;
    g_autofree char *dimensions = dimensions_of(parts[2], &element);
    g_autoptr(GString) name = g_string_new(parts[1]);
    g_string_replace(name, ".", "_$_", 0); // As the PTX will spell it.
    g_autofree char *values = g_str_equal(dimensions, "0")
                                  ? g_strdup_printf("0, %u", number_size(element))
                                  : g_strdup(dimensions);
    g_string_append_printf(editor->text, "%s\nmodule asm \".const .u32 %s$shape[16] = {%s};\"\n",
                           line, name->str, values);
    const char *scalar = element[0] == '<'                       ? strstr(element, " x ") + 3
                         : g_str_has_prefix(element, "%struct.") ? element + strlen("%struct.")
                                                                 : element;
    if (number_size(scalar) > 0)
        g_string_append_printf(editor->text,
                               "module asm \".const .u32 %s$type$shape[2] = {%d, %u};\"\n",
                               name->str, scalar[0] == 'i' ? 's' : 'f', number_size(scalar));
}

static void edit_variable(Editor *editor, const char *line, char **parts) {
    const char *name = parts[1];
    const char *type = parts[2];
    if (type[0] != '[') {
        g_hash_table_add(editor->variables, g_strconcat("%", name, NULL));
        g_string_append_printf(editor->text, "%s\n", line);
        return;
    }
    const char *element = NULL;
    g_autofree char *dimensions = dimensions_of(type, &element);
    g_autofree char *pointer =
        editor->has_typed_pointers ? g_strconcat(type, "*", NULL) : g_strdup("ptr");
    // The size is the address of the second such array, if the first were at address 0.
    g_string_append_printf(
        editor->text,
        "  %%%s.frame = alloca %s%s\n"
        "  %%%s = call %s asm \"ks_array $0, $1, $2, %.*s, (%s);\", \"=l,l,n\"(%s %%%s.frame, "
        "i64 ptrtoint (%s getelementptr (%s, %s null, i32 1) to i64))\n",
        name, type, parts[3], name, pointer, (int)strcspn(name, "."), name, dimensions, pointer,
        name, pointer, type, pointer);
}

// Appends a use of a number, or of both ends of a vector of them.
static void keep_value(Editor *editor, const char *value, const char *type) {
    const unsigned length = type[0] == '<' ? (unsigned)g_ascii_strtoull(type + 1, NULL, 10) : 0;
    const char *element = length > 0 ? strstr(type, " x ") + 3 : type;
    const int element_length = (int)strcspn(element, ">");
    const unsigned size = number_size(element);
    for (unsigned end = 0; size > 0 && size <= 8 && end < (length > 0 ? 2 : 1); end++) {
        const unsigned name = editor->next_name++;
        g_autofree char *number =
            length > 0 ? g_strdup_printf("%%ks.element%u", name) : g_strdup(value);
        if (length > 0)
            g_string_append_printf(editor->text, "  %s = extractelement %s %s, i32 %u\n", number,
                                   type, value, end * (length - 1));
        g_string_append_printf(editor->text, "  %%ks.bits%u = %s %.*s %s to i%u\n", name,
                               size < 4 ? "zext" : "bitcast", element_length, element, number,
                               MAX(8 * size, 32));
        g_string_append_printf(editor->text,
                               "  call void asm sideeffect \"\", \"%c\"(i%u %%ks.bits%u)\n",
                               size == 8 ? 'l' : 'r', MAX(8 * size, 32), name);
    }
}

static void edit_load(Editor *editor, const char *line, char **parts) {
    g_string_append_printf(editor->text, "%s\n", line);
    if (!g_hash_table_contains(editor->variables, parts[3]))
        keep_value(editor, parts[1], parts[2]);
}

// Appends the address of a part of a copy, and returns it with its type, for the caller to free.
static char *address_of_part(Editor *editor, const char *byte_pointer, const char *base,
                             unsigned offset, const char *type) {
    const unsigned name = editor->next_name++;
    g_autofree char *pointer = editor->has_typed_pointers
                                   ? g_strconcat(type, byte_pointer + strlen("i8"), NULL)
                                   : g_strdup(byte_pointer);
    g_string_append_printf(editor->text,
                           "  %%ks.byte%u = getelementptr i8, %s %s, i64 %u\n"
                           "  %%ks.part%u = bitcast %s %%ks.byte%u to %s\n",
                           name, byte_pointer, base, offset, name, byte_pointer, name, pointer);
    return g_strdup_printf("%s %%ks.part%u", pointer, name);
}

// The parts are the destination's pointer type, alignment and address, the same three for the
// source, the size, and the location, as in:
//
//     call void @llvm.memcpy(ptr align 16 %to, ptr align 16 %from, i64 16, i1 false), !dbg !7
static void edit_copy(Editor *editor, const char *line, char **parts) {
    const unsigned size = (unsigned)MIN(g_ascii_strtoull(parts[7], NULL, 10), G_MAXUINT);
    const unsigned alignment =
        (unsigned)MIN(g_ascii_strtoull(parts[2], NULL, 10), g_ascii_strtoull(parts[5], NULL, 10));
    const unsigned step = MIN(alignment, MAX_ACCESS_SIZE);
    if (step < 2 || size % step != 0 || size > MAX_SPLIT_COPY_SIZE || (step < 8 && size != step)) {
        g_string_append_printf(editor->text, "%s\n", line);
        return;
    }
    g_autofree char *type =
        step == MAX_ACCESS_SIZE ? g_strdup("<4 x i32>") : g_strdup_printf("i%u", 8 * step);
    for (unsigned offset = 0; offset < size; offset += step) {
        g_autofree char *to = address_of_part(editor, parts[1], parts[3], offset, type);
        g_autofree char *from = address_of_part(editor, parts[4], parts[6], offset, type);
        g_autofree char *value = g_strdup_printf("%%ks.value%u", editor->next_name++);
        g_string_append_printf(editor->text,
                               "  %s = load %s, %s, align %u%s\n  store %s %s, %s, align %u%s\n",
                               value, type, from, step, parts[8], type, value, to, step, parts[8]);
        keep_value(editor, value, type);
    }
}

// A parameter is stored before it is declared, so all of a function's declarations are read first.
static void begin_function(Editor *editor, const char *definition, const GRegex *declaration) {
    g_hash_table_remove_all(editor->variables);
    g_hash_table_remove_all(editor->declared);
    const char *name = strchr(definition, '@');
    const char *end = strstr(definition, "\n}");
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(declaration, definition, name && end ? end - definition : 0, 0, 0, &match,
                       NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *number = g_match_info_fetch(match, 2);
        const DebugVariable variable =
            debug_info_variable(editor->debug_info, (unsigned)g_ascii_strtoull(number, NULL, 10));
        char *local = g_match_info_fetch(match, 1);
        if (name && variable.argument > 0 && variable.pointee_size > 0 && name[1] != '"' &&
            g_str_has_suffix(local, ".addr"))
            g_string_append_printf(editor->declarations,
                                   "module asm \".const .u32 %.*s_param_%u$shape[2] = {0, %u};\"\n",
                                   (int)strcspn(name + 1, "("), name + 1, variable.argument - 1,
                                   variable.pointee_size);
        g_hash_table_insert(editor->declared, local, g_memdup2(&variable, sizeof variable));
    }
}

static void edit_store(Editor *editor, const char *line, char **parts) {
    const char *type = parts[1];
    const DebugVariable *variable = g_hash_table_lookup(editor->declared, parts[3]);
    g_string_append_printf(editor->text, "%s\n", line);
    const unsigned size = number_size(type);
    const char *name = variable ? variable->name.text : "";
    if (!editor->is_for_counts || !variable || !variable->kind || !variable->is_shown ||
        size == 0 || size > 8 || !g_ascii_isalpha(*name) ||
        name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")])
        return;
    g_autofree char *value = g_strdup_printf("%s %s", type, parts[2]);
    if (size < 4) {
        const unsigned wide = editor->next_name++;
        g_string_append_printf(editor->text, "  %%ks.wide%u = %s %s to i32%s\n", wide,
                               variable->kind == 's' ? "sext" : "zext", value, parts[4]);
        g_free(value);
        value = g_strdup_printf("i32 %%ks.wide%u", wide);
    }
    g_string_append_printf(
        editor->text,
        "  call void asm sideeffect \"ks_variable.%c%u $0, %s, %u, %u;\", \"%c\"(%s)%s\n",
        variable->kind, MAX(8 * size, 32), variable->name.text, variable->first_line,
        variable->last_line, (type[0] == 'i' ? "rl" : "fd")[size == 8], value, parts[4]);
}

static void edit_declaration(Editor *editor, G_GNUC_UNUSED const char *line,
                             G_GNUC_UNUSED char **parts) {
    g_string_append_c(editor->text, '\n');
}

static void edit_location(Editor *editor, const char *line, char **parts) {
    g_autofree char *shown =
        editor->is_for_counts
            ? debug_info_shown_location(editor->debug_info,
                                        (unsigned)g_ascii_strtoull(parts[2], NULL, 10))
            : NULL;
    g_string_append_printf(editor->text, "%s%s\n", shown ? parts[1] : line, shown ? shown : "");
}

// clang's backend for PTX is not reliable with full debug information.
static void edit_unit(Editor *editor, G_GNUC_UNUSED const char *line, char **parts) {
    g_string_append_printf(editor->text, "%semissionKind: LineTablesOnly)\n", parts[1]);
}

#define BYTE_POINTER "((?:ptr|i8)(?: addrspace\\(\\d\\))?\\*?)"
#define NUMBER_TYPE "(?:i\\d+|float|double)"

static const struct {
    const char *keyword; // A quick test before the pattern.
    const char *pattern;
    void (*edit)(Editor *editor, const char *line, char **parts);
} edits[] = {
    {"addrspace(", "^@([\\w.]+) = [\\w ]*addrspace\\([134]\\) [\\w ]*(\\[\\d+ x .*)", edit_global},
    {" = alloca ", "^  %([A-Za-z_][\\w.]*) = alloca (.*)(, align \\d+)$", edit_variable},
    {" = load ",
     "^  (%[\\w.]+) = load (" NUMBER_TYPE "|<\\d+ x " NUMBER_TYPE ">), .* (\\S+), align ",
     edit_load},
    {"@llvm.memcpy",
     "^  call void @llvm\\.memcpy[\\w.]*\\(" BYTE_POINTER " align (\\d+) (.+), " BYTE_POINTER
     " align (\\d+) (.+), i64 (\\d+), i1 false\\).*?((?:, !dbg !\\d+)?)$",
     edit_copy},
    {"  store ",
     "^  store (" NUMBER_TYPE ") (\\S+), \\S+ (%[\\w.]+), align .*?((?:, !dbg !\\d+)?)$",
     edit_store},
    {"dbg", "^ +(call void @llvm\\.dbg\\.|#dbg_)", edit_declaration},
    {"inlinedAt", "^(!(\\d+) = (?:distinct )?)!DILocation", edit_location},
    {"!DICompileUnit", "^(!.*)emissionKind: FullDebug", edit_unit},
};

char *instrument_ir(const char *ir, bool is_for_counts) {
    g_autoptr(DebugInfo) debug_info = debug_info_read(ir);
    g_autoptr(GHashTable) declared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GString) declarations = g_string_new(NULL);
    g_autoptr(GRegex) declaration =
        g_regex_new("dbg[._]declare\\(.* (%[\\w.]+), (?:metadata )?!(\\d+),",
                    G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GHashTable) variables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Editor editor = {
        g_string_new(NULL),
        variables,
        !g_regex_match_simple("^  store .*, ptr ", ir, G_REGEX_RAW | G_REGEX_MULTILINE, 0),
        0,
        debug_info,
        is_for_counts,
        declared,
        declarations};
    g_autoptr(GPtrArray) regexes = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++)
        g_ptr_array_add(regexes,
                        g_regex_new(edits[i].pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL));

    for (const char *at = ir; *at;) {
        g_autofree char *line = g_strndup(at, strcspn(at, "\n"));
        if (g_str_has_prefix(line, "define "))
            begin_function(&editor, at, declaration);
        at += strlen(line);
        at += *at == '\n';
        const size_t length_before = editor.text->len;
        for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
            g_autoptr(GMatchInfo) match = NULL;
            if (!strstr(line, edits[i].keyword) ||
                !g_regex_match(regexes->pdata[i], line, 0, &match))
                continue;
            g_auto(GStrv) parts = g_match_info_fetch_all(match);
            edits[i].edit(&editor, line, parts);
        }
        if (editor.text->len == length_before)
            g_string_append_printf(editor.text, "%s\n", line);
    }
    return g_string_free(g_string_append(editor.text, declarations->str), FALSE);
}
