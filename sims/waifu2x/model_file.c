// Reads the user's model file, and converts it to the binary form if it is JSON. Each layer is
// parsed separately, so that an error, and above all a truncated download, can be attributed to a
// layer.
#include <glib.h>
#include <jansson.h>
#include <string.h>

#include "waifu2x/model.h"

static bool has_length(const json_t *array, int64_t length) {
    return json_is_array(array) && (int64_t)json_array_size(array) == length;
}

// A count may be written as 32 or as 32.0.
static bool read_count(KsRun *run, size_t index, const json_t *layer, const char *key,
                       int64_t *count) {
    const json_t *found = json_object_get(layer, key);
    const double value = json_number_value(found);
    *count = value >= 0 && value <= INT32_MAX ? (int64_t)value : -1;
    if (!json_is_number(found) || (double)*count != value)
        ks_refuse(run, "layer %zu gives no whole number for \"%s\"", index + 1, key);
    return json_is_number(found) && (double)*count == value;
}

// NOLINTNEXTLINE(misc-no-recursion): four deep.
static bool append_numbers(GByteArray *bytes, const json_t *value, const int64_t *shape,
                           bool as_doubles) {
    if (*shape == 0) {
        const double wide = json_number_value(value);
        const float narrow = (float)wide;
        g_byte_array_append(bytes, as_doubles ? (const void *)&wide : (const void *)&narrow,
                            as_doubles ? sizeof wide : sizeof narrow);
        return json_is_number(value);
    }
    bool fits = has_length(value, *shape);
    for (size_t i = 0; fits && i < json_array_size(value); i++)
        fits = append_numbers(bytes, json_array_get(value, i), shape + 1, as_doubles);
    return fits;
}

// `planes` comes in as the previous layer's number of outputs, and goes out as this layer's.
static bool append_layer(KsRun *run, GByteArray *bytes, size_t index, const json_t *layer,
                         int64_t *planes) {
    const int64_t previous_outputs = *planes;
    int64_t inputs = 0;
    int64_t width = 0;
    int64_t height = 0;
    if (!read_count(run, index, layer, "nInputPlane", &inputs) ||
        !read_count(run, index, layer, "nOutputPlane", planes) ||
        !read_count(run, index, layer, "kW", &width) ||
        !read_count(run, index, layer, "kH", &height) ||
        !layer_check(run, index, previous_outputs, inputs, *planes,
                     width == FILTER_SIDE ? height : width))
        return false;
    const int32_t header[] = {(int32_t)inputs, (int32_t)*planes, FILTER_SIDE};
    g_byte_array_append(bytes, (const uint8_t *)header, sizeof header);
    if (!append_numbers(bytes, json_object_get(layer, "weight"),
                        (int64_t[]){*planes, inputs, FILTER_SIDE, FILTER_SIDE, 0}, false))
        ks_refuse(run, "layer %zu should have a \"weight\" of %d by %d by 3 by 3 numbers",
                  index + 1, header[1], header[0]);
    else if (!append_numbers(bytes, json_object_get(layer, "bias"), (int64_t[]){*planes, 0}, true))
        ks_refuse(run, "layer %zu should have a \"bias\" of %d numbers", index + 1, header[1]);
    else
        return true;
    return false;
}

// Skips white space, and consumes and returns the next character. Returns 0 at the end.
static int next_delimiter(const char **at, const char *end) {
    while (*at < end && g_ascii_isspace(**at))
        ++*at;
    return *at < end ? (unsigned char)*(*at)++ : '\0';
}

// Counts a layer's values before it is parsed, because Jansson allocates hundreds of bytes for
// each. The largest valid layer has under a million.
static bool is_too_large(const char *at, const char *end) {
    enum { MAX_VALUES = 1 << 20 };
    size_t values = 0;
    bool is_quoted = false;
    for (int depth = 0; at < end && values <= MAX_VALUES; at++) {
        is_quoted ^= *at == '"';
        if (is_quoted) {
            at += *at == '\\' && at + 1 < end;
            continue;
        }
        values += *at == ',' || *at == '[' || *at == '{';
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        if (depth <= 0 && values > 0)
            break;
    }
    return values > MAX_VALUES;
}

static bool append_layers(KsRun *run, GByteArray *bytes, const char *at, const char *end,
                          int32_t *count) {
    int delimiter = ',';
    for (int64_t planes = 0; delimiter == ','; delimiter = next_delimiter(&at, end), ++*count) {
        if (is_too_large(at, end)) {
            ks_refuse(run, "layer %d has more values than %d planes could need", *count + 1,
                      MAX_PLANES);
            return false;
        }
        json_error_t error;
        json_auto_t *layer = json_loadb(at, (size_t)(end - at), JSON_DISABLE_EOF_CHECK, &error);
        if (!layer && error.position >= end - at)
            ks_refuse(run, "it is cut short in layer %d", *count + 1);
        else if (!layer)
            ks_refuse(run, "layer %d is not valid JSON: %s", *count + 1, error.text);
        if (!layer || !append_layer(run, bytes, (size_t)*count, layer, &planes))
            return false;
        at += error.position;
    }
    if (delimiter != ']' || next_delimiter(&at, end) != '\0')
        ks_refuse(run, "it %s after layer %d", delimiter ? "is not valid JSON" : "is cut short",
                  *count);
    return true;
}

// Converts JSON to the binary form, which the host keeps.
static KsFile model_from_json(KsRun *run, const char *text, size_t size) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const char *end = size > 0 ? text + size : text;
    const char *at = size >= 3 && memcmp(text, byte_order_mark, 3) == 0 ? text + 3 : text;
    int32_t count = 0;
    g_autoptr(GByteArray) bytes = g_byte_array_set_size(g_byte_array_new(), sizeof count);
    if (next_delimiter(&at, end) != '[' || !append_layers(run, bytes, at, end, &count))
        return (KsFile){0};
    memcpy(bytes->data, &count, sizeof count);
    return (KsFile){"", memcpy(ks_keep_file(run, bytes->len), bytes->data, bytes->len), bytes->len};
}

// The binary form begins with a small count, whose upper bytes are zero. Text has no zero bytes.
void model_read(KsRun *run) {
    KsFile file = {0};
    file.bytes = ks_input_bytes(run, &file.size);
    if (file.size >= sizeof(int32_t) && file.bytes[2] == 0 && file.bytes[3] == 0)
        memcpy(ks_keep_file(run, file.size), file.bytes, file.size);
    else
        file = model_from_json(run, (const char *)file.bytes, file.size);
    const Model model = model_parse(run, file);
    model_check_finite(run, &model);
}
