#include "random_kernel.h"

#include <glib.h>
#include <stdbool.h>

enum { VARIABLES = 4, MAX_DEPTH = 3, PHASES = 3 };

typedef struct {
    GRand *rng;
    GString *text;
    unsigned loops; // How many have been written, to name their counters.
    unsigned helper;
    bool is_in_helper;
} Writer;

static unsigned below(const Writer *writer, unsigned end) {
    return (unsigned)g_rand_int_range(writer->rng, 0, (int)end);
}

// NOLINTBEGIN(misc-no-recursion): expressions and statements nest, to a limited depth.

// Appends a pattern, with an expression for each @ and a variable for each #.
static void expand(Writer *writer, const char *pattern, unsigned depth);

static void write_expression(Writer *writer, unsigned depth) {
    static const char *const patterns[] = {"(@ + @)",
                                           "(@ - @)",
                                           "(@ * @)",
                                           "(@ ^ @)",
                                           "(@ & @)",
                                           "(@ | @)",
                                           "(@ << (@ & 31))",
                                           "(@ >> (@ & 31))",
                                           "(uint)((int)@ >> (@ & 31))",
                                           "(@ / (@ | 1))",
                                           "(@ % (@ % 9 + 1))",
                                           "(uint)((int)@ / (int)(@ % 100 + 1))",
                                           "(uint)((int)@ % 7)",
                                           "(@ < @ ? @ : @)",
                                           "(uint)((int)@ <= (int)@)",
                                           "(uint)(@ % 3 == 0 && @ % 2 == 0)",
                                           "min(@, @)",
                                           "(uint)max((int)@, (int)@)",
                                           "mul_hi(@, @)",
                                           "rotate(@, @ & 31)",
                                           "popcount(@)",
                                           "clz(@)",
                                           "(uint)(((ulong)@ * @ + @) >> 17)",
                                           "(uint)((long)(int)@ * (int)@ / 1000003)",
                                           "(uint)(uchar)@",
                                           "(uint)(short)@",
                                           "(uint)(ushort)((ushort)@ / (ushort)(@ | 1))",
                                           "(uint)((float)(@ >> 8) / 3.0f)",
                                           "in[@ % 256]",
                                           "own[@ % 5]"};
    if (depth > 0 && below(writer, 5) > 0)
        expand(writer, patterns[below(writer, G_N_ELEMENTS(patterns))], depth - 1);
    else if (below(writer, 4) > 0)
        expand(writer, "#", 0);
    else
        g_string_append_printf(writer->text, "%uU", g_rand_int(writer->rng) >> below(writer, 32));
}

static void expand(Writer *writer, const char *pattern, unsigned depth) {
    for (const char *at = pattern; *at; at++) {
        if (*at == '@')
            write_expression(writer, depth);
        else if (*at == '#')
            g_string_append_printf(writer->text, "v%u", below(writer, VARIABLES));
        else
            g_string_append_c(writer->text, *at);
    }
}

static void write_block(Writer *writer, unsigned depth, bool is_in_loop);

static void write_compound(Writer *writer, unsigned depth, bool is_in_loop) {
    const unsigned kind = below(writer, 4);
    if (kind < 2) {
        expand(writer, "if (@ % 3 == 0) ", 2);
        write_block(writer, depth, is_in_loop);
        g_string_append(writer->text, kind == 0 ? "else " : "");
        write_block(writer, kind == 0 ? depth : 0, is_in_loop);
    } else if (kind == 2) {
        const unsigned counter = writer->loops++;
        g_string_append_printf(writer->text, "for (uint k%u = ", counter);
        expand(writer, "@ % 5", 1);
        g_string_append_printf(writer->text, "; k%u > 0; k%u--) ", counter, counter);
        write_block(writer, depth, true);
    } else {
        expand(writer, "switch (@ % 6) {\n", 1);
        for (unsigned value = 0; value < 5; value++) {
            g_string_append_printf(writer->text, "case %u: ", value);
            write_block(writer, depth / 2, is_in_loop);
            g_string_append(writer->text, below(writer, 3) > 0 ? "break;\n" : "");
        }
        g_string_append(writer->text, "}\n");
    }
}

static void write_statement(Writer *writer, unsigned depth, bool is_in_loop) {
    const unsigned kind = below(writer, 10);
    if (kind < 3 && depth > 0) {
        write_compound(writer, depth - 1, is_in_loop);
    } else if (kind == 3 && is_in_loop) {
        expand(writer, below(writer, 2) ? "if (@ & 1) break;\n" : "if (@ & 1) continue;\n", 1);
    } else if (kind == 4) {
        expand(writer, "own[@ % 5] = @;\n", 2);
    } else if (kind == 5 && writer->is_in_helper) {
        expand(writer, "if (@ % 4 == 0) return @;\n", 1);
    } else if (kind == 5) {
        g_autofree char *call = g_strdup_printf("# += helper_%u(in, @, @);\n", writer->helper);
        expand(writer, call, 1);
    } else if (kind == 6 && !writer->is_in_helper) {
        expand(writer,
               below(writer, 2) ? "atomic_add(totals + @ % 8, @);\n" : "# ^= tile[@ % 80];\n", 1);
    } else {
        expand(writer, below(writer, 2) ? "# += @;\n" : "# ^= @;\n", MAX_DEPTH);
    }
}

static void write_block(Writer *writer, unsigned depth, bool is_in_loop) {
    g_string_append(writer->text, "{\n");
    for (unsigned count = 1 + below(writer, 3); count > 0; count--)
        write_statement(writer, depth, is_in_loop);
    g_string_append(writer->text, "}\n");
}

// NOLINTEND(misc-no-recursion)

#define OWN_ARRAY "uint own[5] = {v0, v1, v2, v3, 9};\n"
#define RESULT "v0 + 3 * v1 + 5 * v2 + 7 * v3 + own[v0 % 5]"

// The shared tile is written only between two barriers, and read only outside them.
static void write_kernel(Writer *writer, unsigned number) {
    writer->helper = number;
    writer->is_in_helper = true;
    g_string_append_printf(
        writer->text,
        "static inline uint helper_%u(global const uint *in, uint v0, uint v1) {\n"
        "uint v2 = ~v0, v3 = v0 * v1;\n" OWN_ARRAY,
        number);
    write_block(writer, 2, false);
    writer->is_in_helper = false;
    g_string_append_printf(
        writer->text,
        "return %s;\n}\n"
        "kernel void random_%u(global const uint *in, global uint *out, global uint *totals) {\n"
        "local uint tile[80];\n"
        "uint v0 = get_global_id(0), v1 = in[v0], v2 = get_local_id(0), v3 = in[v2 / "
        "8];\n" OWN_ARRAY,
        RESULT, number);
    for (unsigned phase = 0; phase < PHASES; phase++) {
        expand(writer,
               "barrier(CLK_LOCAL_MEM_FENCE);\ntile[get_local_id(0)] = # + in[# % "
               "256];\nbarrier(CLK_LOCAL_MEM_FENCE);\n",
               0);
        write_block(writer, MAX_DEPTH, false);
        write_compound(writer, MAX_DEPTH - 1, false);
    }
    g_string_append_printf(writer->text, "out[get_global_id(0)] = %s;\n}\n", RESULT);
}

char *random_kernels(uint32_t seed, unsigned count) {
    g_autoptr(GRand) rng = g_rand_new_with_seed(seed);
    Writer writer = {rng, g_string_new(NULL)};
    for (unsigned number = 0; number < count; number++)
        write_kernel(&writer, number);
    return g_string_free(writer.text, FALSE);
}
