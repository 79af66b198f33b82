/* Each hop of a redirect is a URL of its own, with its own line and its own checks. */
#include "tests/support/scenario.h"

SCENARIO(each_redirect_has_its_own_line) {
    const int statuses[] = {301, 302, 303, 307, 308};
    for (int i = 0; i < 5; i++)
        serve(formatted("/dir/%d", i), .status = statuses[i],
              .location = formatted("%d#part", i + 1));
    serve_html("/dir/5", "<a href=next>x</a>");
    run_crawl("{site}/dir/0");
    assert_pages("/dir/0 /dir/1 /dir/2 /dir/3 /dir/4 /dir/5 /dir/next");
    assert_field("/dir/0", "status", "301");
    assert_field("/dir/0", "location", "{site}/dir/1");
    assert_field("/dir/1", "parent", "{site}/dir/0");
    assert_no_errors();
}

SCENARIO(a_location_counts_only_on_a_redirect) {
    serve("/ok", .status = 200, .location = "/not-followed");
    serve("/nowhere", .status = 302);
    run_crawl("{site}/ok {site}/nowhere");
    assert_pages("/ok /nowhere");
    assert_field("/ok", "location", "(absent)");
    assert_field("/nowhere", "status", "302");
}

SCENARIO(a_location_with_raw_bytes_is_escaped) {
    serve("/", .location = "/é d");
    run_crawl("{site}/");
    assert_pages("/ /%C3%A9%20d");
}

SCENARIO(a_redirect_to_another_scheme_is_not_followed) {
    write_text("local.txt", "contents of a local file");
    serve("/", .location = formatted("file://%s/local.txt", scene.folder));
    run_crawl("{site}/ --scope any");
    assert_pages("/");
    assert_false(output_holds("contents of a local file"));
}

SCENARIO(a_target_is_fetched_once_however_many_lead_there) {
    serve_html("/", links_to("/old1 /old2 /old3 /new"));
    serve("/old*", .status = 301, .location = "/new");
    run_crawl("{site}/");
    assert_requests("/new", 1);
    assert_no_errors();
}

SCENARIO(a_target_must_pass_robots_and_the_filters) {
    serve_robots("User-agent: *\nDisallow: /private\n");
    serve_html("/", links_to("/a /b"));
    serve("/a", .location = "/private");
    serve("/b", .location = "/logout");
    run_crawl("{site}/ --exclude logout");
    assert_pages("/ /a /b");
    assert_skipped("/private", "robots");
    assert_skipped("/logout", "excluded");
}

static void admit_with_cookie(const server_request *request, server_draft *draft) {
    if (head_value(request->head, "Cookie").length) {
        buffer_append(&draft->body, SPAN("<title>Inside</title>"));
        return;
    }
    draft->reply.status = 302;
    buffer_printf(&draft->headers, "Location: %s\r\n", (const char *)draft->reply.context);
}

SCENARIO(a_detour_that_sets_a_cookie_is_no_loop) {
    serve("/p", .script = admit_with_cookie, .context = "/p?c=1");
    serve("/p?c=1", .location = "/p", .headers = "Set-Cookie: seen=1\r\n");
    run_crawl("{site}/p");
    assert_pages("/p /p?c=1");
    assert_field("/p", "status", "200");
    assert_span_equal(archived("response", "/p")->payload, "<title>Inside</title>");
    assert_no_errors();
}

SCENARIO(a_page_may_set_a_cookie_and_redirect_to_itself) {
    serve("/p", .script = admit_with_cookie, .context = "/p", .headers = "Set-Cookie: seen=1\r\n");
    run_crawl("{site}/p");
    assert_field("/p", "title", "Inside");
}

SCENARIO(a_page_that_redirects_to_itself_is_a_loop) {
    serve("/self", .location = "/self");
    run_crawl("{site}/self");
    assert_field("/self", "error", "redirect_loop");
    assert_in_range(requests_to("/self"), 1, 21);
}

SCENARIO(a_ring_of_redirects_is_a_loop) {
    serve("/a", .location = "/b");
    serve("/b", .location = "/c");
    serve("/c", .location = "/a");
    run_crawl("{site}/a");
    assert_pages("/a /b /c");
    assert_int_not_equal(count_with(page_records(), "error", "redirect_loop"), 0);
}

static void set_a_new_cookie(const server_request *request, server_draft *draft) {
    buffer_printf(&draft->headers, "Set-Cookie: n=%d\r\n", request->connection);
}

SCENARIO(a_loop_ends_though_each_turn_sets_a_new_cookie) {
    serve("/a", .location = "/b", .script = set_a_new_cookie, .close = true);
    serve("/b", .location = "/a", .script = set_a_new_cookie, .close = true);
    run_crawl("{site}/a");
    assert_pages("/a /b");
    assert_int_not_equal(count_with(page_records(), "error", "redirect_loop"), 0);
    assert_in_range(requests_to("/a"), 1, 21);
}

static void redirect_onwards(const server_request *request, server_draft *draft) {
    buffer_printf(&draft->headers, "Location: /hop%ld\r\n",
                  strtol(request->path + strlen("/hop"), NULL, 10) + 1);
}

SCENARIO(a_chain_ends_after_twenty_hops) {
    serve("/hop*", .status = 302, .script = redirect_onwards);
    run_crawl("{site}/hop0");
    assert_requests("/hop*", 21);
    assert_field("/hop20", "error", "redirect_loop");
}

SCENARIO(a_ring_whose_urls_are_all_seeds_is_a_loop) {
    serve("/a", .status = 301, .location = "/b");
    serve("/b", .status = 301, .location = "/a");
    run_crawl("{site}/a {site}/b");
    assert_pages("/a /b");
    assert_int_not_equal(count_with(page_records(), "error", "redirect_loop"), 0);
}

SCENARIO(pages_that_share_one_cookie_detour_are_all_kept) {
    serve("/p*", .script = admit_with_cookie, .context = "/login");
    serve("/login", .location = "/p1", .headers = "Set-Cookie: seen=1\r\n");
    run_crawl("{site}/p1 {site}/p2 {site}/p3 --per-host 1");
    assert_int_equal(count_with(page_records(), "title", "Inside"), 3);
}

SCENARIO(a_cookie_detour_may_pass_through_another_host_of_the_site) {
    serve("a.example/p", .script = admit_with_cookie,
          .context = (void *)full_url("login.a.example/"));
    serve("login.a.example/", .location = full_url("a.example/p"),
          .headers = "Set-Cookie: seen=1; Domain=a.example\r\n");
    run_crawl("http://a.example:{port}/p" ANY_ADDRESS);
    assert_field("a.example/p", "title", "Inside");
}
