/* recrawl: conditional requests, and a new folder that stands by itself. */
#include "tests/support/interruption.h"

#define MONDAY "Mon, 05 Jan 2026 10:00:00 GMT"

/* Answers 304 to a request that quotes the route's own validator. */
static void honour_validators(const server_request *request, server_draft *draft) {
    static const char *const pairs[][2] = {{"If-None-Match", "ETag"},
                                           {"If-Modified-Since", "Last-Modified"}};
    buffer head = {0};
    buffer_printf(&head, "HTTP/1.1 200 OK\r\n%s\r\n", buffer_text(&draft->headers));
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        span asked = head_value(request->head, pairs[i][0]);
        if (asked.data && span_equal(asked, head_value(buffer_text(&head), pairs[i][1]))) {
            draft->reply.status = 304;
            draft->reply.cut_after = draft->body.length = 0;
        }
    }
    buffer_free(&head);
}

#define serve_version(path, version, ...)                                                          \
    (server_remove(scene.site, path), serve(path, .headers = "ETag: \"" version "\"\r\n",          \
                                            .script = honour_validators, __VA_ARGS__))

static bool was_conditional(const char *path, int index) {
    const char *head = request_to(path, index)->head;
    return head_value(head, "If-None-Match").data || head_value(head, "If-Modified-Since").data;
}

static void serve_site(void) {
    serve_version("/", "1", .body = formatted("<title>Home</title>%s", links_to("/dated /file")));
    serve("/dated", .headers = "Last-Modified: " MONDAY "\r\n", .script = honour_validators,
          .body = links_to("/plain"));
    serve_version("/file", "1", .type = "application/pdf", .body = "%PDF");
    serve_html("/plain", "no validator");
}

static void recrawl(const char *old, const char *new_folder, const char *flags) {
    run_trawl(0, "recrawl %s -o %s %s", old, new_folder, flags);
    scene.output = new_folder;
}

static void assert_site_is_unchanged(void) {
    assert_pages("/ /dated /file /plain");
    assert_int_equal(count_with(page_records(), "status", "200"), 4);
    assert_int_equal(count_with(page_records(), "unchanged", "true"), 3);
    assert_field("/plain", "unchanged", "(absent)");
    assert_field("/", "title", "Home");
    assert_field("/file", "bytes", "4");
    assert_field("/file", "content_type", "application/pdf");
    const archived_record *file = archived("response", "/file");
    assert_true(span_starts_with(file->block, SPAN("HTTP/1.1 200")));
    assert_span_equal(file->payload, "%PDF");
}

SCENARIO(unchanged_pages_cost_a_304_and_their_links_are_followed) {
    serve_site();
    run_crawl("{site}/");
    const char *digest = formatted("%s", field_text(page_record("/"), "digest"));
    recrawl("out", "new", "");
    remove_tree("out");
    assert_site_is_unchanged();
    assert_field("/", "digest", digest);
    assert_span_equal(head_value(request_to("/", 1)->head, "If-None-Match"), "\"1\"");
    assert_span_equal(head_value(request_to("/dated", 1)->head, "If-Modified-Since"), MONDAY);
    assert_false(was_conditional("/plain", 1));
    assert_requests("/", 2);
    run_trawl(0, "resume new");
    assert_contains(run_trawl(0, "why new {site}/file")->output, "unchanged");
}

SCENARIO(a_recrawl_can_be_recrawled) {
    serve_site();
    run_crawl("{site}/");
    recrawl("out", "second", "");
    remove_tree("out");
    recrawl("second", "third", "");
    remove_tree("second");
    assert_site_is_unchanged();
}

SCENARIO(changed_added_and_removed_pages_show) {
    serve_site();
    run_crawl("{site}/");
    serve_version("/", "2", .body = formatted("<title>New</title>%s", links_to("/file /fresh")));
    server_remove(scene.site, "/file");
    recrawl("out", "new", "");
    assert_pages("/ /file /fresh");
    assert_field("/", "title", "New");
    assert_field("/file", "status", "404");
    assert_int_equal(count_with(page_records(), "unchanged", "true"), 0);
    recrawl("new", "newer", "");
    assert_field("/", "unchanged", "true");
}

SCENARIO(the_options_carry_over_unless_given_again) {
    serve_site();
    run_crawl("{site}/ --exclude file -d 1");
    recrawl("out", "same", "");
    assert_pages("/ /dated");
    recrawl("out", "deeper", "-d 2");
    assert_pages("/ /dated /plain");
}

SCENARIO(without_old_bodies_html_is_fetched_in_full) {
    serve_site();
    run_crawl("{site}/ --no-bodies");
    recrawl("out", "new", "");
    assert_pages("/ /dated /file /plain");
    assert_false(was_conditional("/", 1) || was_conditional("/dated", 1));
    assert_field("/file", "unchanged", "true");
    assert_field("/file", "status", "200");
    assert_field("/file", "bytes", "4");

    recrawl("new", "whole", "--bodies");
    assert_span_equal(archived("response", "/file")->payload, "%PDF");
}

SCENARIO(an_incomplete_reply_is_fetched_again_unconditionally) {
    serve_version("/", "1", .body = repeated("x", 1000), .cut_after = 400);
    run_crawl("{site}/ --retries 0");
    assert_field("/", "error", "incomplete");
    serve_version("/", "1", .body = repeated("x", 1000));
    recrawl("out", "new", "");
    assert_false(was_conditional("/", 1));
    assert_field("/", "bytes", "1000");
}

SCENARIO(a_damaged_old_body_is_downloaded_again) {
    serve_site();
    run_crawl("{site}/");
    put_file(first_warc_path(), SPAN("damaged"));
    recrawl("out", "new", "");
    assert_pages("/ /dated /file /plain");
    assert_span_equal(archived("response", "/file")->payload, "%PDF");
}

static void kill_a_recrawl(void) {
    serve_site();
    run_crawl("{site}/");
    serve_version("/file", "1", .type = "application/pdf", .body = "%PDF", .hold = true);
    process *child = start_trawl("recrawl out -o new");
    scene.output = "new";
    kill_after_commit(child, 3);
    server_release(scene.site);
}

SCENARIO(a_killed_recrawl_is_resumed_as_a_recrawl) {
    kill_a_recrawl();
    run_trawl(0, "resume new");
    assert_site_is_unchanged();
    assert_requests("/", 2);
}

SCENARIO(a_killed_recrawl_can_be_finished_without_the_old_folder) {
    kill_a_recrawl();
    remove_tree("out");
    assert_contains(run_trawl(0, "resume new")->errors, "downloaded in full");
    assert_pages("/ /dated /file /plain");
    assert_span_equal(archived("response", "/file")->payload, "%PDF");
}
