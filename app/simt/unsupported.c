#include "simt/unsupported.h"

#include <string.h>

static const struct {
    const char *feature;
    const char *pattern; // Matches one token.
    bool is_for_cuda;
} features[] = {
    {"textures or surfaces",
     "tex[123]D\\w*|texCubemap\\w*|surf[123]D\\w*|cuda(Texture|Surface)Object_t", true},
    {"tensor cores", "wmma|\"[\\s{]*(w?mma|wgmma|ldmatrix)\\..*", true},
    {"device-side launches", "<<<|cudaLaunchDevice", true},
    {"device-side allocation", "malloc|new", true},
    {"synchronisation of a whole grid", "this_grid|this_cluster", true},
    {"images or samplers", "image[123]d\\w*_t|sampler_t|(read|write)_image\\w*", false},
    {"tensor cores", "\"[\\s{]*(w?mma|ldmatrix)\\..*", false},
};

// Returns the token's text, for the caller to free. The tokenizer splits "<<<" into three.
static char *word_at(const Token *token) {
    return g_strndup(token->start, g_str_has_prefix(token->start, "<<<") ? 3 : token->length);
}

bool check_supported(const Source *source, GError **error) {
    g_autoptr(GArray) tokens = tokens_scan(source->text);
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++) {
        if (features[i].is_for_cuda != source->is_cuda_c)
            continue;
        g_autofree char *anchored = g_strdup_printf("^(%s)$", features[i].pattern);
        g_autoptr(GRegex) regex = g_regex_new(anchored, G_REGEX_RAW, 0, NULL);
        // A use inside a function says more than a type among a kernel's parameters.
        const Token *found = NULL;
        int depth = 0;
        for (const Token *token = (Token *)tokens->data; token->length > 0; token++) {
            depth += token_is(token, "{") - token_is(token, "}");
            g_autofree char *word = word_at(token);
            if ((found && depth == 0) || !g_regex_match(regex, word, 0, NULL))
                continue;
            found = token;
            if (depth > 0)
                break;
        }
        if (!found)
            continue;
        g_autofree char *word = word_at(found);
        g_autofree char *place = token_place(source->text, found);
        g_autofree char *line = token_line(source->text, found);
        const char *name = word + strspn(word, "\" {");
        return refusal(error, "\n%s: error: simt cannot run %s ('%.*s'); use a GPU\n  %s", place,
                       features[i].feature, (int)strcspn(name, ". \""), name, line);
    }
    return true;
}
