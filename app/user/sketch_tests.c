#include "user/sketch_tests.h"

#include <string.h>

static const double max_points = 1e6;

// NAME[, NAME]...
void declare_answer(Declaration *declaration) {
    Sketch *sketch = declaration->sketch;
    do {
        const SketchBuffer *buffer = declaration_buffer(declaration);
        if (buffer)
            sketch->buffers[buffer - sketch->buffers].is_answer = true;
    } while (parser_accept(&declaration->parser, ","));
}

// NAME POINTS
static SketchTest begin_test(Declaration *declaration) {
    Sketch *sketch = declaration->sketch;
    LineParser *parser = &declaration->parser;
    parser_at_end(parser);
    g_autofree char *name =
        g_strndup(parser->at, strspn(parser->at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-"));
    parser->at += strlen(name);
    if (!*name || strlen(name) >= sizeof(ShortString))
        parser_expected(parser, "a short name");
    if (names_find(NAMES(sketch->tests, sketch->test_count), name, "", NULL) >= 0)
        parser_refuse(parser, "there is a case or a limit '%s' already", name);
    if (sketch->test_count == MAX_TESTS)
        parser_refuse(parser, "an assignment may have %d cases and limits", MAX_TESTS);
    if (parser_at_end(parser) || !g_ascii_isdigit(*parser->at))
        parser_expected(parser, "its points");
    const double points = parser_evaluate(parser).value;
    if (!(points > 0 && points <= max_points))
        parser_refuse(parser, "points must be above 0, and at most %s",
                      format_rounded(max_points).text);
    if (!parser_accept(parser, "points"))
        parser_accept(parser, "point");
    return (SketchTest){sketch_intern(sketch, g_steal_pointer(&name)), points,
                        .line = declaration->line};
}

static void end_test(Declaration *declaration, SketchTest test) {
    test.text = declaration_rest(declaration);
    if (!declaration->parser.error)
        declaration->sketch->tests[declaration->sketch->test_count++] = test;
}

// NAME POINTS [SETTING=VALUE]... [load BUFFER=FILE]... [expect BUFFER=FILE]...
void declare_case(Declaration *declaration) {
    end_test(declaration, begin_test(declaration));
}

// NAME POINTS ["help"] CONDITION
void declare_limit(Declaration *declaration) {
    SketchTest test = begin_test(declaration);
    const char *help = sketch_intern(declaration->sketch, parser_quoted(&declaration->parser));
    test.help = help ? help : "";
    end_test(declaration, test);
}
