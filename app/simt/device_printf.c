#include "simt/device_printf.h"

#include <inttypes.h>

#include "simt/access.h"
#include "simt/float_bits.h"
#include "simt/layout.h"

enum { MAX_WIDTH = 1024, MAX_COMPONENTS = 16 };

typedef struct {
    const Warp *warp;
    unsigned lane;
    PrintStyle style;
    uint64_t next_value; // Its address.
    GString *text;
} Printer;

// One conversion, such as %-8.3f.
typedef struct {
    char flags[8];
    int width, precision; // The precision is -1 if there is none.
    int components;       // The 4 of OpenCL's %v4f.
    unsigned size;        // The bytes of an integer.
    char letter;
} Conversion;

// A value that the call did not give reads as 0.
static uint64_t take_value(Printer *printer, unsigned size) {
    size = printer->style == PRINT_OPENCL ? 8 : MAX(size, 4);
    uint64_t value = 0;
    printer->next_value = round_up(printer->next_value, size);
    access_peek(printer->warp, printer->lane, printer->next_value, &value, size);
    printer->next_value += size;
    return value;
}

static int parse_width(Printer *printer, const char **at) {
    int64_t count = 0;
    if (**at == '*') {
        count = (int32_t)take_value(printer, 4);
        ++*at;
    } else {
        for (; g_ascii_isdigit(**at); ++*at)
            count = MIN(10 * count + (**at - '0'), MAX_WIDTH);
    }
    return (int)CLAMP(count, -MAX_WIDTH, MAX_WIDTH);
}

// Parses what follows a '%', up to its letter.
static Conversion parse_conversion(Printer *printer, const char **at) {
    Conversion conversion = {.precision = -1, .components = 1, .size = 4};
    const size_t flag_count = strspn(*at, "-+ #0");
    memcpy(conversion.flags, *at, MIN(flag_count, sizeof conversion.flags - 1));
    *at += flag_count;
    conversion.width = parse_width(printer, at);
    if (**at == '.') {
        ++*at;
        conversion.precision = parse_width(printer, at);
    }
    if (**at == 'v') {
        ++*at;
        conversion.components = parse_width(printer, at);
    }
    const size_t length = strspn(*at, "hlzjt");
    if (length > 0 && !g_str_has_prefix(*at, "hl")) // OpenCL's "hl" is 32 bits.
        conversion.size = **at != 'h' ? 8 : length == 1 ? 2 : 1;
    *at += length;
    conversion.letter = **at;
    return conversion;
}

// The C library does the formatting, from a format that is made only of the parts checked above.
static void print_value(Printer *printer, Conversion conversion) {
    const char letter = conversion.letter;
    const bool is_integer = strchr("diuoxX", letter) != NULL;
    g_autofree char *format =
        g_strdup_printf("%%%s*.*%s%c", conversion.flags, is_integer ? "ll" : "",
                        letter == 'c' || letter == 'p' ? 's' : letter);
    const uint64_t bits = take_value(printer, is_integer || letter == 'c' ? conversion.size : 8);
    const unsigned spare_bits = 64 - 8 * conversion.size;
    GString *text = printer->text;
    if (is_integer) {
        const uint64_t extended = letter == 'd' || letter == 'i'
                                      ? (uint64_t)((int64_t)(bits << spare_bits) >> spare_bits)
                                      : bits << spare_bits >> spare_bits;
        g_string_append_printf(text, format, conversion.width, conversion.precision,
                               (long long)extended);
    } else if (strchr("csp", letter)) {
        g_autofree char *string = letter == 's'
                                      ? access_peek_string(printer->warp, printer->lane, bits)
                                  : letter == 'c' ? g_strdup_printf("%c", (char)bits)
                                                  : g_strdup_printf("0x%" PRIx64, bits);
        g_string_append_printf(text, format, conversion.width, conversion.precision,
                               string ? string : "(null)");
    } else {
        g_string_append_printf(text, format, conversion.width, conversion.precision,
                               double_of_bits(bits));
    }
}

char *device_printf(const Warp *warp, unsigned lane, PrintStyle style, uint64_t format,
                    uint64_t values) {
    Printer printer = {warp, lane, style, values, g_string_new(NULL)};
    g_autofree char *whole = access_peek_string(warp, lane, format);
    for (const char *at = whole ? whole : ""; *at; at++) {
        if (*at != '%') {
            g_string_append_c(printer.text, *at);
            continue;
        }
        at++;
        const Conversion conversion = parse_conversion(&printer, &at);
        if (conversion.letter == '\0')
            break;
        if (!strchr("diuoxXcspfFeEgGaA", conversion.letter)) {
            g_string_append_c(printer.text, conversion.letter);
            continue;
        }
        for (int i = 0; i < MIN(conversion.components, MAX_COMPONENTS); i++) {
            g_string_append(printer.text, i > 0 ? "," : "");
            print_value(&printer, conversion);
        }
    }
    return g_string_free(printer.text, FALSE);
}
