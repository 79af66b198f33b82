/* Markdown goes through cmark-gfm and back to HTML, and libxml2's own parser reads both ends. */
#include <glob.h>
#include <libxml/HTMLparser.h>
#include <libxml/xpath.h>

#include "tests/support/cases.h"
#include "tests/support/check.h"
#include "tests/support/process.h"
#include "tests/support/reading.h"
#include "tests/support/text.h"

#define PYTHON "/usr/share/doc/python3.11/html/"

static const char *rendered(span markdown) {
    char *input = span_copy(markdown);
    process *child =
        process_start("cmark-gfm -e table -e strikethrough", &(process_setup){.input = input});
    assert_int_equal(process_wait(child), 0);
    free(input);
    const char *html = child->output;
    process_end_all();
    assert_lacks(html, "raw HTML omitted");
    return html;
}

static void append_squeezed(buffer *out, span text) {
    for (size_t i = 0; i < text.length; i++) {
        span rest = span_skip(text, i);
        if (span_starts_with(rest, SPAN("\u00a0")) || span_starts_with(rest, SPAN("¶")))
            i++;
        else if (!ascii_is_space(text.data[i]) && text.data[i] != '^') /* which marks exponents */
            buffer_push(out, text.data[i]);
    }
}

static htmlDocPtr parsed(const char *html) {
    return htmlReadDoc((const xmlChar *)html, NULL, "utf-8",
                       HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING | HTML_PARSE_NONET);
}

/* The text of each match that has some, on a line; `exact` keeps its inner white space. */
static const char *texts_at(htmlDocPtr page, const char *xpath, bool exact, size_t *count) {
    xmlXPathContextPtr context = xmlXPathNewContext(page);
    xmlXPathObjectPtr found = xmlXPathEval((const xmlChar *)xpath, context);
    buffer all = {0};
    for (int i = 0; i < xmlXPathNodeSetGetLength(found->nodesetval); i++) {
        xmlChar *text = xmlNodeGetContent(found->nodesetval->nodeTab[i]);
        size_t start = all.length;
        (exact ? buffer_append : append_squeezed)(&all, span_trim(span_of((const char *)text)));
        *count += all.length > start;
        if (all.length > start)
            buffer_push(&all, '\n');
        xmlFree(text);
    }
    xmlXPathFreeObject(found);
    xmlXPathFreeContext(context);
    return kept(&all);
}

static void check_same(const char *where, const char *wanted, const char *found) {
    size_t same = 0;
    while (wanted[same] && wanted[same] == found[same])
        same++;
    if (wanted[same] != found[same])
        fail_msg("'%.80s' became '%.80s' in %s", wanted + same, found + same, where);
}

static size_t compare(const char *path, htmlDocPtr before, const char *before_xpath,
                      htmlDocPtr after, const char *after_xpath, bool exact) {
    size_t count = 0, count_after = 0;
    const char *wanted = texts_at(before, before_xpath, exact, &count);
    const char *found = texts_at(after, after_xpath, exact, &count_after);
    check_same(path, wanted, found);
    return count;
}

static void python_code_blocks_and_tables_survive(void **state) {
    (void)state;
    glob_t pages;
    assert_int_equal(glob(PYTHON "*/*.html", 0, NULL, &pages), 0);
    size_t blocks = 0, cells = 0, rows = 0;
    for (size_t i = 0; i < pages.gl_pathc; i++) {
        const char *path = pages.gl_pathv[i];
        buffer file = read_whole_file(path);
        const char *html = buffer_text(&file);
        htmlDocPtr before = parsed(html);
        htmlDocPtr after = parsed(rendered(content_markdown(read_html(html), CONTENT_MAIN)));
        blocks += compare(path, before, "//pre[not(ancestor::table)]", after, "//pre", true);
        cells += compare(path, before, "//tr/*", after, "//tr/*", false);
        rows += compare(path, before, "//tr", after, "//tr", false);
        buffer_free(&file);
        xmlFreeDoc(before);
        xmlFreeDoc(after);
    }
    print_message("%zu pages: %zu code blocks, %zu rows, %zu cells\n", pages.gl_pathc, blocks, rows,
                  cells);
    assert_true(blocks > 5000 && rows > 1000);
    globfree(&pages);
}

static void random_text_stays_text(void **state) {
    (void)state;
    static const char *const pieces[] = {"<b>",
                                         "</b>",
                                         "<i>",
                                         "</i>",
                                         "<s>",
                                         "</s>",
                                         "<code>",
                                         "</code>",
                                         "<a href='/(|`&amp;lt;'>",
                                         "</a>",
                                         "<br>",
                                         "<p>",
                                         "<li>",
                                         "<ol>",
                                         "</ol>",
                                         "<h2>",
                                         "</h2>",
                                         "<blockquote>",
                                         "</blockquote>",
                                         "<pre>",
                                         "</pre>",
                                         "<table><th>",
                                         "<td>",
                                         "<tr><td>",
                                         "</table>",
                                         "<img src=i alt='*]'>",
                                         "<dt>",
                                         "<!---->",
                                         " ",
                                         " ",
                                         "\n",
                                         "a",
                                         "b",
                                         "é",
                                         "1",
                                         ".",
                                         ")",
                                         "(",
                                         "*",
                                         "_",
                                         "`",
                                         "```",
                                         "~",
                                         "\\",
                                         "[",
                                         "]",
                                         "!",
                                         "#",
                                         "-",
                                         "+",
                                         "=",
                                         ":",
                                         "|",
                                         "&lt;",
                                         "&lt;i>",
                                         ">",
                                         "&amp;",
                                         "lt;",
                                         "€",
                                         "“"};
    unsigned seed = 1;
    for (int round = 0; round < 100; round++) {
        buffer page = {0}, wanted = {0};
        for (int i = 0; i < 600; i++)
            buffer_append(&page, span_of(pieces[(size_t)rand_r(&seed) % COUNT_OF(pieces)]));
        const char *html = kept(&page);
        content *reader = read_html(html);
        append_squeezed(&wanted, content_text(reader, CONTENT_WHOLE));
        buffer_push(&wanted, '\n');
        span markdown = content_markdown(reader, CONTENT_WHOLE);
        size_t count = 0;
        htmlDocPtr after = parsed(rendered(markdown));
        const char *found = texts_at(after, "//body", false, &count);
        xmlFreeDoc(after);
        check_same(formatted("%.*s", SPAN_ARGS(markdown)), kept(&wanted), found);
    }
}

static void no_run_of_backticks_ends_code(void **state) {
    (void)state;
    const char *run = repeated("`", 300);
    const char *html = formatted("<pre>%s\n&lt;hr></pre><code>%s &lt;hr></code>", run, run);
    assert_contains(rendered(span_of(whole_markdown_of(html))), "&lt;hr&gt;</code>");
}

int main(void) {
    const struct CMUnitTest tests[] = {

        cmocka_unit_test(random_text_stays_text),
        cmocka_unit_test(no_run_of_backticks_ends_code),
        cmocka_unit_test(python_code_blocks_and_tables_survive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
