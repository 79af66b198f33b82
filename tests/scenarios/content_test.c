/* Text, Markdown, selections and needs_javascript in a crawl's records. */
#include "tests/support/scenario.h"

#define MENU "<nav><a href=/>Home</a></nav>"
#define GUIDE MENU "<main><h1>Tides</h1><p>See <a href=tables>the <b>tables</b></a>.</main>"
#define SHELL "<title>App</title><div id=root></div><script src=/app.js></script>"

SCENARIO(fields_adds_the_main_text_and_markdown) {
    serve_html("/", GUIDE);
    run_crawl("{site}/ -d 0 --fields text,markdown");
    assert_field("/", "text", "Tides\nSee the tables.");
    assert_field("/", "markdown", "# Tides\n\nSee [the **tables**]({site}/tables).\n");
    run_crawl("{site}/ -d 0");
    assert_field("/", "text", "(absent)");
    assert_field("/", "select", "(absent)");
}

SCENARIO(whole_page_keeps_the_menu) {
    serve_html("/", GUIDE);
    const process *run = run_trawl(0, "crawl {site}/ -d 0 -o - --fields text --whole-page");
    assert_string_equal(field_text(json_array_get(parse_json_lines(run->output), 0), "text"),
                        "Home\nTides\nSee the tables.");
}

SCENARIO(only_what_a_browser_shows_as_text_has_text) {
    serve_html("/", links_to("/notes /image /moved /latin"));
    serve("/notes", .type = "text/plain", .body = "a <b>\r\n  c\r\n");
    serve("/image", .type = "image/png", .body = "<p>pixels");
    serve("/moved", .location = "/", .body = "<p>Moved");
    serve("/latin", .type = "text/html; charset=iso-8859-1", .body = "<p>th\xe9");
    run_crawl("{site}/ --fields text --select p=//p");
    assert_field("/notes", "text", "a <b>\n  c");
    assert_field("/image", "text", "null");
    assert_field("/image", "select", "{\"p\":[]}");
    assert_field("/moved", "text", "null");
    assert_field("/latin", "text", "thé");
    assert_field("/latin", "select", "{\"p\":[\"thé\"]}");
}

SCENARIO(select_adds_a_list_for_each_name) {
    serve_html("/", GUIDE);
    run_crawl("{site}/ -d 0 --select to=//a/@href --select n=count(//a) --select none=//table "
              "--select 'to=//a[@href=\"tables\"]/b'");
    assert_field("/", "select", "{\"to\":[\"/\",\"tables\",\"tables\"],\"n\":[\"2\"],\"none\":[]}");
}

SCENARIO(a_bad_selection_is_refused_before_any_request) {
    static const char *const cases[][2] = {{"a=//a[", "ends too early"},
                                           {"//a[@b=1]", "NAME=XPATH"},
                                           {"a=//a[lower-case(.)]", "no function lower-case()"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *errors = run_trawl(2, "crawl {site}/ -o out --select %s", cases[i][0])->errors;
        assert_contains(errors, cases[i][1]);
        assert_lacks(errors, "XPath error");
    }
    assert_requests("*", 0);
    assert_false(file_exists("out"));
}

SCENARIO(a_selection_that_fails_on_a_page_is_reported) {
    serve_html("/", GUIDE);
    const process *run = run_crawl("{site}/ -d 0 --select odd=//a[count(1)] --select h=//h1");
    assert_field("/", "select", "{\"odd\":[],\"h\":[\"Tides\"]}");
    assert_field("/", "select_failed", "[\"odd\"]");
    assert_contains(run->errors, "select_failed 1");
}

SCENARIO(workers_share_the_selections_and_resume_keeps_them) {
    serve_html("/", links_to(numbered("/leaf{n} ", 1, 40)));
    serve_html("/leaf*", "<h1> A  leaf </h1>");
    run_crawl("{site}/ --workers 4 -n 20 --select h=normalize-space(//h1)");
    run_trawl(0, "resume out --max-pages none");
    assert_int_equal(count_with(page_records(), "select", "{\"h\":[\"A leaf\"]}"), 40);
}

SCENARIO(shells_for_scripts_are_marked_and_counted) {
    serve_html("/", links_to("/app /other-app /short"));
    serve_html("/*app", SHELL);
    serve_html("/short", "<p>Closed today.</p><script src=/count.js></script>");
    const process *run = run_crawl("{site}/");
    assert_field("/app", "needs_javascript", "true");
    assert_field("/short", "needs_javascript", "(absent)");
    assert_contains(run->errors, "needs_javascript 2");
    assert_lacks(run_crawl("{site}/short")->errors, "needs_javascript");
}
