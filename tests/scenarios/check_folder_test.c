/* trawl check on a crawl that is already made, and the formats of its findings. */
#include <libxml/parser.h>
#include <libxml/xpath.h>

#include "tests/support/findings.h"
#include "tests/support/scenario.h"

#define ALL_FAULTS                                                                                 \
    "broken /font.woff 404\nbroken /gone 404\nbroken /no.png 404\nbroken b.example/gone 404\n"     \
    "missing_fragment /#no 200\n"

static void serve_faults(void) {
    serve_html("/", "<link rel=stylesheet href=/a.css><img src=/no.png><a href=/gone>gone</a>"
                    "<a href=http://b.example:{port}/gone>away</a><a href=#no>down</a>"
                    "<iframe src=http://b.example:{port}/frame></iframe>");
    serve("/a.css", .type = "text/css", .body = "@import 'b.css';", .chunk = 8);
    serve("/b.css", .type = "text/css", .body = "@font-face { src: url(font.woff#iefix) }");
    serve_html("b.example/frame", "<img src=/their.png><a href=/theirs>theirs</a>");
}

SCENARIO(a_folder_gives_the_findings_of_a_fresh_check_and_stays_as_it_is) {
    serve_faults();
    assert_findings("{site}/" ANY_ADDRESS, ALL_FAULTS);
    run_crawl("{site}/ --requisites" ANY_ADDRESS);
    assert_findings("out", ALL_FAULTS);
    run_crawl("{site}/ -A Saved" ANY_ADDRESS);
    span before = tree_bytes("out");
    assert_findings("out", ALL_FAULTS);
    assert_true(span_equal(before, tree_bytes("out")));
    assert_requests("127.0.0.1/gone", 3);
    assert_span_equal(head_value(request_to("b.example/gone", 2)->head, "User-Agent"), "Saved");
}

SCENARIO(offline_asks_for_nothing_and_counts_what_it_left) {
    serve_faults();
    run_crawl("{site}/" ANY_ADDRESS);
    int requests = requests_to("*");
    assert_findings("out --offline", "broken /gone 404\nmissing_fragment /#no 200\n");
    assert_contains(run_trawl(4, "check out --offline -q")->errors, "4 links went unverified");
    assert_requests("*", requests);
}

SCENARIO(a_kept_check_can_be_read_again_offline) {
    serve_faults();
    assert_findings("{site}/ -o out" ANY_ADDRESS, ALL_FAULTS);
    assert_field("/no.png", "status", "404");
    assert_findings("out --offline", ALL_FAULTS);
    serve_html("b.example/gone", "back again");
    assert_lacks(check_findings("out"), "b.example");
}

SCENARIO(several_folders_are_one_crawl) {
    serve_html("/a", "<a href=/b#no>b</a><a href=/gone>gone</a>");
    serve_html("/b", "<a href=/gone>gone</a>");
    run_trawl(0, "crawl {site}/a -d 0 -o one");
    run_trawl(0, "crawl {site}/b -d 0 -o two");
    assert_findings("one two", "broken /gone 404\nmissing_fragment /b#no 200\n");
    assert_requests("/b", 1);
    assert_requests("/gone", 1);
}

SCENARIO(what_one_folder_left_queued_another_may_have_dealt_with) {
    serve_robots("User-agent: *\nDisallow: /private\n");
    serve_html("/", links_to("/a /b /private"));
    serve_html("/a", "");
    serve_html("/b", "");
    run_trawl(0, "crawl {site}/ -o first -n 1");
    run_trawl(0, "crawl {site}/a {site}/private -o second");
    run_trawl(0, "crawl {site}/b -o third");
    assert_contains(run_trawl(0, "check first second")->errors, "left 1 URL queued");
    assert_lacks(run_trawl(0, "check third second first")->errors, "queued");
}

SCENARIO(the_options_of_the_crawl_still_hold) {
    serve_html("/", links_to("/a?utm=1 /logout http://b.example:{port}/logout /private"));
    serve_html("/a", "<img src=/i.png>");
    serve_robots("User-agent: *\nDisallow: /private\n");
    run_crawl("{site}/ --strip-param utm --exclude logout -u me:pw" ANY_ADDRESS);
    assert_contains(run_trawl(2, "check out")->errors, "give these again: -u");
    assert_findings("out -u me:pw --exclude png", "blocked /private 0 robots\n");
    assert_findings("out -u me:pw --ignore-robots", "broken /i.png 404\nbroken /private 404\n");
    assert_requests("/logout", 0);
    assert_requests("/a*", 1);
}

SCENARIO(a_crawl_without_bodies_needs_its_links) {
    serve_faults();
    run_crawl("{site}/ --no-bodies");
    assert_contains(run_trawl(1, "check out")->errors, "or with --fields links");
    run_crawl("{site}/ --no-bodies --fields links" ANY_ADDRESS);
    assert_findings("out", "broken /gone 404\nbroken b.example/gone 404\n");
    assert_contains(run_trawl(4, "check out")->errors, "no fragments");
}

SCENARIO(links_that_were_cut_off_are_admitted) {
    serve_html("/", formatted("%s<a href=/gone></a>", numbered("<p>line {n}", 1, 500)));
    assert_lacks(run_trawl(4, "check {site}/")->errors, "may be missed");
    assert_contains(run_trawl(0, "check {site}/ -q --accept-type image/png")->errors,
                    "may be missed on 1 page ");
    run_crawl("{site}/ --max-body 1K");
    assert_contains(run_trawl(0, "check out -q")->errors, "may be missed on 1 page ");
    assert_contains(run_trawl(0, "report out")->output, "did not get 1 of the pages whole");
}

SCENARIO(wrong_operands_are_named) {
    write_text("plain/file", "");
    assert_contains(run_trawl(1, "check plain")->errors, "plain");
    assert_contains(run_trawl(1, "check crawls/monday")->errors, "crawls/monday");
    assert_contains(run_trawl(2, "check")->errors, "give a URL or a crawl folder");
    assert_contains(run_trawl(2, "check plain {site}/")->errors, "not both");
    assert_contains(run_trawl(2, "check plain -o other")->errors, "-o and -i");
    assert_contains(run_trawl(2, "check {site}/ -o -")->errors, "-o names a folder");
    assert_requests("*", 0);
}

SCENARIO(a_long_list_of_pages_is_cut_to_the_first_by_url) {
    serve_html("/", numbered("<a href=/p{n}></a>", 1001, 2005));
    serve_html("/p*", "<a href=/gone>gone</a>");
    const char *text = run_trawl(4, "check {site}/ -o out --per-host 8")->output;
    assert_contains(text, expanded("/p1010 \"gone\"\n  and on 995 more pages\n"));
    json_t *finding =
        json_array_get(parse_json_lines(run_trawl(4, "check out --format json")->output), 0);
    json_t *pages = json_object_get(finding, "found_on");
    assert_string_equal(field_text(finding, "found_on_total"), "1005");
    assert_int_equal(json_array_size(pages), 1000);
    assert_string_equal(field_text(json_array_get(pages, 999), "url"), full_url("/p2000"));
}

static void serve_hostile_text(void) {
    serve_html("/",
               "<meta charset=utf-8><a href=/403>no</a><a href=/b>b</a>"
               "<a href='/gone?a&amp;b'>=1+1 \"]]>&lt;x>\x7f\xc2\x9b\xe2\x80\xae\xef\xbf\xbf</a>");
    serve_html("/b", "<a href='/gone?a&amp;b'>second</a>");
    serve("/403", .status = 403);
}

#define BAD "\xef\xbf\xbd"

SCENARIO(anchor_text_stays_text_in_the_terminal_and_in_a_spreadsheet) {
    serve_hostile_text();
    assert_string_equal(run_trawl(4, "check {site}/ -o out")->output,
                        expanded("broken (404): {site}/gone?a&b\n"
                                 "  on {site}/ \"=1+1 \"]]><x>" BAD BAD BAD "\xef\xbf\xbf\"\n"
                                 "  on {site}/b \"second\"\n"
                                 "blocked (403): {site}/403\n"
                                 "  on {site}/ \"no\"\n"));
    assert_string_equal(run_trawl(4, "check out --format csv")->output,
                        expanded("url,verdict,status,error,pages,found_on,text\r\n"
                                 "{site}/gone?a&b,broken,404,,2,\"{site}/\n{site}/b\","
                                 "\"'=1+1 \"\"]]><x>" BAD BAD BAD "\xef\xbf\xbf\nsecond\"\r\n"
                                 "{site}/403,blocked,403,,1,{site}/,no\r\n"));
}

static const char *xml_value(const char *xml, const char *xpath) {
    xmlDocPtr tree = xmlReadMemory(xml, (int)strlen(xml), NULL, NULL, XML_PARSE_NONET);
    assert_non_null(tree);
    xmlXPathContextPtr context = xmlXPathNewContext(tree);
    xmlXPathObjectPtr value = xmlXPathEval(BAD_CAST formatted("string(%s)", xpath), context);
    const char *text = formatted("%s", (const char *)value->stringval);
    xmlXPathFreeObject(value);
    xmlXPathFreeContext(context);
    xmlFreeDoc(tree);
    return text;
}

SCENARIO(junit_fails_what_fail_on_names_and_is_well_formed) {
    serve_hostile_text();
    const char *xml = run_trawl(4, "check {site}/ --format junit")->output;
    assert_string_equal(xml_value(xml, "concat(//@tests, //@failures, //@skipped)"), "311");
    assert_string_equal(xml_value(xml, "count(/testsuites/testsuite/testcase)"), "3");
    assert_string_equal(xml_value(xml, "//testcase[failure]/@name"), full_url("/gone?a&b"));
    assert_string_equal(xml_value(xml, "//skipped/@message"), "blocked (403)");
    assert_contains(xml_value(xml, "//failure"), "\"]]><x>" BAD BAD BAD BAD "\"\n");
}

SCENARIO(findings_that_cannot_be_written_fail_the_check) {
    scene.setup.output_path = "/dev/full";
    assert_contains(run_trawl(1, "check {site}/")->errors, "cannot write");
}
