/* What pages.jsonl says about each URL, and where it goes. */
#include <fnmatch.h>
#include <time.h>

#include "tests/support/scenario.h"

SCENARIO(a_record_describes_its_page) {
    serve_html("/", links_to("/a"));
    serve("/a", .type = "text/html; charset=utf-8", .body = "<title>\n A &amp;\tB </title>",
          .delay_ms = 50);
    run_crawl("{site}/");
    assert_pages("/ /a");
    assert_field("/", "depth", "0");
    assert_field("/", "parent", "null");
    assert_field("/a", "status", "200");
    assert_field("/a", "depth", "1");
    assert_field("/a", "parent", "{site}/");
    assert_field("/a", "content_type", "text/html");
    assert_field("/a", "bytes", "27");
    assert_field("/a", "title", "A & B");
    assert_true(json_integer_value(json_object_get(page_record("/a"), "elapsed_ms")) >= 49);
    const char *absent[] = {"location", "canonical", "truncated", "noindex",     "unchanged",
                            "error",    "links",     "headers",   "error_detail"};
    for (size_t i = 0; i < COUNT_OF(absent); i++)
        assert_field("/a", absent[i], "(absent)");
}

SCENARIO(the_time_of_a_fetch_is_in_utc) {
    scene.setup.environment = "TZ=XXX-9";
    time_t before = time(NULL);
    run_crawl("{site}/");
    const char *text = field_text(page_record("/"), "fetched_at");
    struct tm parts = {0};
    const char *fraction = strptime(text, "%Y-%m-%dT%H:%M:%S", &parts);
    assert_non_null(fraction);
    assert_int_equal(fnmatch(".[0-9][0-9][0-9]Z", fraction, 0), 0);
    assert_in_range(timegm(&parts), before - 1, time(NULL) + 1);
}

SCENARIO(an_error_status_is_a_response_and_no_failure) {
    serve_html("/", links_to("/gone /forbidden"));
    serve("/forbidden", .status = 403);
    run_crawl("{site}/");
    assert_field("/gone", "status", "404");
    assert_field("/forbidden", "status", "403");
    assert_no_errors();
    assert_requests("/gone", 1);
    assert_requests("/forbidden", 1);
}

SCENARIO(records_are_valid_json_whatever_the_server_sends) {
    serve("/", .type = "text/html; charset=utf-8", .headers = "X-Odd: \xff\x01\"\\\r\n",
          .body = "<title>a\xff\"\\\x01z</title><a href=/type>x</a>");
    serve("/type", .type = "te\xe9xt/\"odd\"", .body = "x");
    run_crawl("{site}/ --fields headers");
    assert_field("/", "title", "a\xef\xbf\xbd\"\\ z"); /* a control is a space */
    assert_field("/type", "status", "200");
}

SCENARIO(noindex_and_the_canonical_url_are_recorded) {
    serve_html("/", "<meta name=ROBOTS content='NoIndex'><link rel=canonical href=/best>"
                    "<a href=/header>x</a>");
    serve("/header", .type = "application/pdf",
          .headers = "X-Robots-Tag: noindex\r\nLink: </best>; rel=\"canonical\"\r\n");
    run_crawl("{site}/");
    assert_field("/", "noindex", "true");
    assert_field("/", "canonical", "{site}/best");
    assert_field("/header", "noindex", "true");
    assert_field("/header", "canonical", "{site}/best");
}

SCENARIO(fields_adds_links_and_headers) {
    serve("/", .headers = "X-Colour: teal\r\n", .body = links_to("/a b.example/out"));
    run_crawl("{site}/ --fields links,headers");
    assert_contains(field_text(page_record("/"), "links"), full_url("/a"));
    assert_contains(field_text(page_record("/"), "links"), full_url("b.example/out"));
    assert_contains(field_text(page_record("/"), "headers"), "\"teal\"");
}

SCENARIO(a_dash_streams_the_records_and_keeps_nothing) {
    serve_html("/", links_to("/a /b"));
    const process *run = run_trawl(0, "crawl {site}/ -o -");
    check_urls(parse_json_lines(run->output), "/ /a /b", __FILE__, __LINE__);
    assert_string_equal(process_run("ls -A")->output, "");
}

SCENARIO(a_stream_that_cannot_be_written_is_reported) {
    scene.setup.output_path = "/dev/full";
    process *run = start_trawl("crawl {site}/ -o -");
    assert_int_not_equal(process_wait(run), 0);
    assert_contains(run->errors, "No space left");
}

SCENARIO(the_default_folder_is_named_after_the_seed) {
    const process *run = run_trawl(0, "http://a.example:{port}/");
    span listing = span_trim(span_of(process_run("ls -A")->output));
    scene.output = formatted("%.*s", SPAN_ARGS(listing));
    assert_contains(scene.output, "a.example");
    assert_contains(run->errors, scene.output);
    assert_string_equal(run->output, "");
    assert_pages("a.example/");
}

SCENARIO(a_folder_that_holds_a_crawl_is_left_alone) {
    run_crawl("{site}/first");
    assert_contains(run_trawl(1, "crawl {site}/second -o out")->errors, "resume");
    assert_pages("/first");
    assert_requests("/second", 0);
}

SCENARIO(quiet_says_nothing_and_verbose_names_each_page) {
    serve_html("/", links_to("/a"));
    assert_string_equal(run_crawl("{site}/ -q")->errors, "");
    assert_lacks(run_crawl("{site}/")->errors, full_url("/a"));
    assert_contains(run_crawl("{site}/ -v")->errors, full_url("/a"));
}

SCENARIO(every_page_is_fetched_once_with_any_number_of_threads) {
    const char *threads[] = {"--workers 1 --reactors 1", "--workers 4 --reactors 3"};
    serve_html("*", links_to(numbered("h{n}.example/ h{n}.example/a h{n}.example/b ", 1, 20)));
    for (int i = 0; i < 2; i++) {
        run_crawl("http://h1.example:{port}/ --scope any --ignore-robots %s" ANY_ADDRESS,
                  threads[i]);
        assert_page_count(60);
        assert_requests("*", 60 * (i + 1));
    }
}

SCENARIO(a_page_has_its_line_before_the_pages_that_it_led_to) {
    /* The first page takes far longer to compress than the others take to fetch. */
    buffer html = {0};
    buffer_append(&html, span_of(links_to("/a /b")));
    for (unsigned i = 0; i < 1000000; i++)
        buffer_printf(&html, "%u ", i * 2654435761U);
    serve_bytes("/", "text/html", NULL, buffer_span(&html));
    buffer_free(&html);
    run_crawl("{site}/ --workers 2");
    assert_page_count(3);
    assert_true(span_starts_with(span_of(file_text("out/pages.jsonl")),
                                 span_of(expanded("{\"url\":\"{site}/\""))));
}
