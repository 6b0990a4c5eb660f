#include "compile/mangling.h"

#include <stdlib.h>
#include <string.h>

#include "base/dynamic_loading.h"

// Any machine that can build a C++ program has the C++ library.
char *demangle(const char *symbol) {
    char *(*cxa_demangle)(const char *, char *, size_t *, int *) = NULL;
    GModule *library = g_str_has_prefix(symbol, "_Z") ? library_open("libstdc++.so.6") : NULL;
    g_autofree char *text =
        library && g_module_symbol(library, "__cxa_demangle", (void **)&cxa_demangle)
            ? cxa_demangle(symbol, NULL, NULL, NULL)
            : NULL;
    if (!text)
        return g_strdup(symbol);
    g_autoptr(GRegex) private_scope =
        g_regex_new("(_INTERNAL\\w*|\\(anonymous namespace\\))::", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(private_scope, text, -1, 0, "", 0, NULL);
}

// Returns the first of `characters` from `at` on that is outside brackets, or else the text's end.
static const char *find_outside_brackets(const char *at, const char *characters) {
    for (int depth = 0; *at && !(depth == 0 && strchr(characters, *at)); at++)
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
    return at;
}

char *demangled_short_name(const char *demangled, bool keeps_template) {
    const char *start = demangled;
    const char *end = NULL;
    while (*(end = find_outside_brackets(start, " :(")) == ' ' || *end == ':')
        start = end + 1;
    GString *name = g_string_new(NULL);
    for (const char *at = start; at < end && (keeps_template || *at != '<'); at++)
        if (*at != ' ')
            g_string_append_c(name, *at);
    return g_string_free(name, FALSE);
}

GStrv demangled_parameters(const char *demangled) {
    GPtrArray *types = g_ptr_array_new();
    for (const char *at = find_outside_brackets(demangled, "("); *at && *at != ')';) {
        const char *start = at + 1;
        at = find_outside_brackets(start, ",)");
        if (at > start)
            g_ptr_array_add(types, g_strstrip(g_strndup(start, at - start)));
    }
    g_ptr_array_add(types, NULL);
    return (GStrv)g_ptr_array_free(types, FALSE);
}

GHashTable *mangled_symbols_in(GBytes *code) {
    GHashTable *symbols = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    size_t size = 0;
    const char *bytes = g_bytes_get_data(code, &size);
    g_autoptr(GRegex) mangled = g_regex_new("\\b_Z\\w+", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(mangled, bytes, (gssize)size, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        char *symbol = g_match_info_fetch(match, 0);
        g_hash_table_insert(symbols, demangle(symbol), symbol);
    }
    return symbols;
}
