#include "user/sketch_control.h"

#include <string.h>

static Action *innermost_loop(Sketch *sketch) {
    return sketch->open_loop_count > 0
               ? &sketch->actions[sketch->open_loops[sketch->open_loop_count - 1]]
               : NULL;
}

// NAME ["help"]
void declare_rung(Declaration *declaration) {
    Sketch *sketch = declaration->sketch;
    LineParser *parser = &declaration->parser;
    parser_at_end(parser);
    const size_t length = strspn(parser->at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-");
    const char *name = sketch_intern(sketch, g_strndup(parser->at, length));
    const size_t count = sketch->has_ladder ? sketch->sim.rungs_count : 0;
    parser->at += length;
    if (length == 0 || length >= sizeof(ShortString))
        parser_refuse(parser, "a rung needs a name of up to %zu letters, as in '//: rung tiled'",
                      sizeof(ShortString) - 1);
    if (names_match(name, "best") || names_match(name, "next") || names_match(name, "previous"))
        parser_refuse(parser, "'kernel %s' has a meaning already; choose another name", name);
    if (names_find(NAMES(sketch->rungs, count), name, "", NULL) >= 0)
        parser_refuse(parser, "the rung '%s' is declared twice", name);
    if (count == MAX_RUNGS)
        parser_refuse(parser, "a sketch may have %d rungs", MAX_RUNGS);
    if (innermost_loop(sketch))
        parser_refuse(parser, "the loop in line %u has not ended", innermost_loop(sketch)->line);
    const char *help = sketch_intern(sketch, parser_quoted(parser));
    if (parser->error)
        return;
    sketch->rungs[count] = (KsRung){name, help ? help : "", NULL, sketch->rungs[0].needs};
    sketch->sim.rungs_count = count + 1;
    sketch->has_ladder = true;
}

// [when] CONDITION
void declare_finish(Declaration *declaration) {
    Sketch *sketch = declaration->sketch;
    if (sketch->finish)
        parser_refuse(&declaration->parser,
                      "there is a 'finish' already; join the two conditions with ||");
    if (!parser_accept(&declaration->parser, "when"))
        parser_accept(&declaration->parser, "if");
    declaration->scope.may_read_buffers = true;
    sketch->finish = declaration_expression(declaration);
    sketch->finish_reads_results = declaration->scope.has_read_results;
    sketch->used[1] |= declaration->scope.used;
    sketch->sim.finishes = true;
}

// CONDITION
void declare_assertion(Declaration *declaration) {
    Sketch *sketch = declaration->sketch;
    if (sketch->assertion)
        parser_refuse(&declaration->parser,
                      "there is an 'assert' already; join the two conditions with &&");
    declaration->scope.may_read_buffers = true;
    sketch->assertion = declaration_expression(declaration);
    sketch->assertion_line = declaration->line;
    sketch->used[1] |= declaration->scope.used;
}

void place_action(Declaration *declaration, Action *action) {
    Sketch *sketch = declaration->sketch;
    const Action *loop = innermost_loop(sketch);
    if (loop && loop->trigger != action->trigger)
        parser_refuse(&declaration->parser, "the loop in line %u has not ended", loop->line);
    action->rung = action->trigger == AT_STEP && sketch->has_ladder
                       ? (int)sketch->sim.rungs_count - 1
                       : EVERY_RUNG;
    action->depth = sketch->open_loop_count;
    declaration->scope.may_read_buffers = true;
    for (unsigned i = 0; i < sketch->open_loop_count; i++) {
        const Loop *outer = &sketch->actions[sketch->open_loops[i]].loop;
        declaration->scope.variables.names[i] = outer->variable;
        declaration->scope.variables.values[i] = (ExpressionValue){1, outer->is_whole};
    }
}

// Reads `i++`, `i *= 2`, `i = i + 3` or the like, and returns an expression for the new value.
static Expression read_update(Declaration *declaration, const char *variable) {
    static const char *const signs[] = {"+", "-", "*", "/", "<<", ">>"};
    LineParser *parser = &declaration->parser;
    int change = parser_accept(parser, "++") ? 1 : -parser_accept(parser, "--");
    parser_expect(parser, variable);
    change = change ? change : parser_accept(parser, "++") ? 1 : -parser_accept(parser, "--");
    if (change)
        return sketch_intern(declaration->sketch, g_strdup_printf("%s + %d", variable, change));
    size_t sign = 0;
    while (sign < G_N_ELEMENTS(signs) && !parser_accept(parser, signs[sign]))
        sign++;
    parser_expect(parser, "=");
    const Expression operand = declaration_expression(declaration);
    return sign == G_N_ELEMENTS(signs)
               ? operand
               : sketch_intern(declaration->sketch,
                               g_strdup_printf("%s %s (%s)", variable, signs[sign], operand));
}

// ([TYPE] NAME = FIRST; CONDITION; UPDATE)
static void read_for(Declaration *declaration, Action *action) {
    LineParser *parser = &declaration->parser;
    Loop *loop = &action->loop;
    if (!parser_accept(parser, "("))
        parser_refuse(parser, "write a loop as in C: 'for (i = 0; i < n; i++)'");
    const bool says_real = parser_accept(parser, "float") || parser_accept(parser, "double");
    while (parser_accept(parser, "unsigned") || parser_accept(parser, "int") ||
           parser_accept(parser, "uint") || parser_accept(parser, "size_t"))
        loop->is_whole = true;
    loop->variable = sketch_intern(declaration->sketch,
                                   g_strdup(parser_name(parser, "the loop's variable").text));
    parser_expect(parser, "=");
    LineParser again = *parser;
    loop->first = declaration_expression(declaration);
    loop->is_whole |= !says_real && !parser->error && parser_evaluate(&again).is_whole;
    declaration->scope.variables.names[action->depth] = loop->variable;
    declaration->scope.variables.values[action->depth] = (ExpressionValue){1, loop->is_whole};
    parser_expect(parser, ";");
    loop->condition = declaration_expression(declaration);
    parser_expect(parser, ";");
    loop->next = read_update(declaration, loop->variable);
    parser_expect(parser, ")");
}

// The line that ends a loop updates the variable, and tests the condition again.
static void end_loop(Declaration *declaration, Action *action, bool is_while) {
    Sketch *sketch = declaration->sketch;
    Action *first = innermost_loop(sketch);
    if (!first || (!is_while && !first->loop.condition)) {
        parser_refuse(&declaration->parser,
                      first ? "a loop that begins with 'do' ends with 'while (CONDITION)'"
                            : "no loop has begun");
        return;
    }
    action->kind = ACTION_END;
    action->depth = --sketch->open_loop_count;
    action->loop = first->loop;
    action->loop.other = (size_t)(first - sketch->actions);
    first->loop.other = (size_t)(action - sketch->actions);
    if (is_while)
        action->loop.condition = declaration_expression(declaration);
    declaration->scope.has_read_buffers |= first->reads_buffers;
}

bool read_loop(Declaration *declaration, Action *action, const char *word) {
    Sketch *sketch = declaration->sketch;
    const bool is_while = names_match(word, "while");
    if (names_match(word, "end") ||
        (is_while && innermost_loop(sketch) && !innermost_loop(sketch)->loop.condition)) {
        end_loop(declaration, action, is_while);
        return true;
    }
    if (!is_while && !names_match(word, "for") && !names_match(word, "do"))
        return false;
    if (action->depth == MAX_LOOP_DEPTH) {
        parser_refuse(&declaration->parser, "loops may nest %d deep", MAX_LOOP_DEPTH);
        return true;
    }
    action->kind = ACTION_LOOP;
    sketch->open_loops[sketch->open_loop_count++] = (size_t)(action - sketch->actions);
    if (is_while)
        action->loop.condition = declaration_expression(declaration);
    else if (names_match(word, "for"))
        read_for(declaration, action);
    return true;
}

bool sketch_check_control(const Sketch *sketch, GError **error) {
    if (sketch->open_loop_count > 0) {
        const Action *loop = &sketch->actions[sketch->open_loops[sketch->open_loop_count - 1]];
        return refusal(error, "%s:%u: this loop has no line with '%s'", sketch->shown, loop->line,
                       loop->loop.condition ? "end" : "while (CONDITION)");
    }
    for (int rung = 0; sketch->has_ladder && rung < (int)sketch->sim.rungs_count; rung++) {
        bool has_launch = false;
        for (size_t i = 0; i < sketch->action_count; i++)
            has_launch |=
                sketch->actions[i].kind == ACTION_LAUNCH && sketch->actions[i].rung == rung;
        if (!has_launch)
            return refusal(error,
                           "%s: the rung '%s' launches nothing; put its 'step' lines below it",
                           sketch->shown, sketch->rungs[rung].name);
    }
    return true;
}
