// What `cmake --install` leaves under a prefix, used as it would be with the checkout gone.
#include "results.h"

#define COMPLETION_LIBRARY "/usr/share/bash-completion/bash_completion"

static void install_or_skip(void) {
    char *script = path_beside_tests("cmake_install.cmake");
    const bool has_script = g_file_test(script, G_FILE_TEST_EXISTS);
    g_free(script);
    SKIP_UNLESS(has_program("cmake") && has_script, "the build tree");
    g_autofree char *build = path_beside_tests(".");
    // Naming the component spares the install_manifest.txt of a real installation.
    g_autoptr(Process) installed = process_wait(
        process_start("cmake --install '%s' --prefix prefix --component Unspecified", build));
    assert_status(installed, DONE);
}

static void assert_installed(const char *name, const char *part) {
    g_autofree char *path = g_build_filename("prefix", name, NULL);
    g_autofree char *text = file_text(path);
    assert_contains(text, part);
}

static void the_desktop_files_and_the_manual_are_in_place(G_GNUC_UNUSED void **state) {
    install_or_skip();
    assert_installed("share/applications/kernelscope.desktop", "\nExec=kernelscope");
    assert_installed("share/applications/kernelscope.desktop", "\nIcon=kernelscope\n");
    assert_installed("share/icons/hicolor/scalable/apps/kernelscope.svg", "<svg");
    assert_installed("share/man/man1/kernelscope.1", ".TH KERNELSCOPE 1");
    assert_installed("share/bash-completion/completions/kernelscope", "complete -F");
    assert_installed("share/doc/kernelscope/LICENSE", "MIT License");
    assert_installed("share/doc/kernelscope/assets/README.md", "Credits");
    assert_installed("share/doc/kernelscope/README.md", "# Kernelscope");
    assert_installed("share/doc/kernelscope/docs/reference.md", "--headless");
    assert_installed("share/doc/kernelscope/kernels/ising/plain.cl", "kernel");
}

static void every_sim_has_a_page_and_runs_from_another_folder(G_GNUC_UNUSED void **state) {
    install_or_skip();
    assert_int_equal(g_mkdir_with_parents("elsewhere", 0700), 0);
    g_autoptr(Process) listed = kernelscope("", "list --json");
    const json_t *sims = json_at(listed, "sims");
    assert_true(json_array_size(sims) > 0);
    for (size_t i = 0; i < json_array_size(sims); i++) {
        const char *name = json_string_value(json_object_get(json_array_get(sims, i), "name"));
        g_autofree char *page = g_strdup_printf("share/doc/kernelscope/docs/%s.md", name);
        assert_installed(page, "\n## ");

        g_autoptr(Process) run = process_wait(
            process_start("env -C elsewhere ../prefix/bin/kernelscope %s --headless -d cpu -n 1 "
                          "--json --screenshot %s.png " WINDOW,
                          name, name));
        assert_status(run, DONE);
        assert_string_equal(text_at(run, "sim"), name);
        assert_true(number_at(run, "step") == 1);
        g_autofree char *path = g_strdup_printf("elsewhere/%s.png", name);
        g_autofree Picture *picture = picture_read(path);
        assert_int_equal(picture->width, WINDOW_WIDTH);
    }
}

// Presses Tab at the end of a line, which bash splits at spaces and round = and :.
static const char press_tab[] = "source " COMPLETION_LIBRARY "\n"
                                "source prefix/share/bash-completion/completions/kernelscope\n"
                                "COMP_LINE=\"prefix/bin/kernelscope $1\" COMP_POINT=${#COMP_LINE}\n"
                                "read -ra COMP_WORDS < <(sed 's/[=:]/ & /g' <<<\"$COMP_LINE\")\n"
                                "[[ $COMP_LINE == *' ' ]] && COMP_WORDS+=('')\n"
                                "COMP_CWORD=$((${#COMP_WORDS[@]} - 1))\n"
                                "_kernelscope\n"
                                "printf '%s\\n' \"${COMPREPLY[@]}\"\n";

typedef struct {
    const char *line;
    const char *offered, *not_offered; // Words, separated by spaces.
} Completion;

static void assert_completion(const Completion *completion) {
    g_autoptr(Process) shell = process_wait(process_start("bash tab.bash '%s'", completion->line));
    assert_status(shell, DONE);
    assert_string_equal(shell->err, "");
    g_auto(GStrv) offers = g_strsplit(shell->out, "\n", -1);
    g_auto(GStrv) wanted = g_strsplit(completion->offered, " ", -1);
    g_auto(GStrv) unwanted = g_strsplit(completion->not_offered, " ", -1);
    for (char **word = wanted; *word; word++)
        if (!g_strv_contains((const char *const *)offers, *word))
            fail_msg("'%s' does not offer %s, but:\n%s", completion->line, *word, shell->out);
    for (char **word = unwanted; *word; word++)
        if (g_strv_contains((const char *const *)offers, *word))
            fail_msg("'%s' offers %s", completion->line, *word);
}

static void completion_offers_the_programs_own_words(G_GNUC_UNUSED void **state) {
    SKIP_UNLESS(g_file_test(COMPLETION_LIBRARY, G_FILE_TEST_EXISTS), "bash-completion");
    install_or_skip();
    file_write("tab.bash", press_tab);
    static const char *const files[] = {"a.ini", "a.npz", "a.cl", "a.cu", "a.so", "a.csv"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        file_write(files[i], "");
    static const Completion completions[] = {
        {"", "list devices bench sweep edit ising waifu2x", "commands --set"},
        {"a.", "a.ini a.npz a.cl a.cu a.so", "a.csv"},
        {"--headless -d cpu s", "snake sweep", "ising"},
        {"list ", "commands nbody", "bench"},
        {"edit ", "sketches nbody", "commands"},
        {"edit ising ", "prefix", "a.cl nbody"},
        {"nbody a", "a.csv", ""},
        {"--s", "--set --seed --screenshot", "--device"},
        {"-p ", "quench", "galaxies"},
        {"nbody --preset ", "galaxies figure-eight", "quench"},
        {"nbody --preset=f", "figure-eight", "galaxies"},
        {"-n 5 nbody -s ", "dt= kernel=", "temperature= energy="},
        {"ising --set rule=", "metropolis heat-bath", "rule= up"},
        {"ising --set=rule=h", "heat-bath", "metropolis"},
        {"sweep pi --over gr", "groups= group_size=", "generator="},
        {"sweep pi --y ", "estimate", "energy"},
        {"--device ", "cpu", "ising"},
        {"ising --compare cpu/", "cpu/plain cpu/packed", "cpu"},
        {"--at 100:pa", "pause", "quit"},
        {"ising --dump ", "spins=", "a.csv"},
        {"ising --load spins=a", "a.csv", "spins="},
        {"--save ", "a.npz", "a.ini"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(completions); i++)
        assert_completion(&completions[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(the_desktop_files_and_the_manual_are_in_place),
                                       TEST(every_sim_has_a_page_and_runs_from_another_folder),
                                       TEST(completion_offers_the_programs_own_words)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
