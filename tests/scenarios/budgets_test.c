/* --depth, and the budgets of pages, bytes and time. */
#include "tests/support/scenario.h"

/* Page N links to pages 10N+1 to 10N+10, without end. */
static void write_tree_page(const server_request *request, server_draft *draft) {
    long number = strtol(request->path + strlen("/p"), NULL, 10) % 100000000;
    for (long child = 1; child <= 10; child++)
        buffer_printf(&draft->body, "<a href=/p%ld>x</a>", number * 10 + child);
}

static void serve_endless_tree(void) {
    serve("/p*", .script = write_tree_page);
}

SCENARIO(depth_counts_links_from_a_seed) {
    serve_html("/", links_to("/a"));
    serve_html("/a", links_to("/b"));
    run_crawl("{site}/ -d 1");
    assert_pages("/ /a");
    assert_skipped("/b", "depth");
    run_crawl("{site}/ --depth 0");
    assert_pages("/");
}

SCENARIO(a_redirect_adds_no_depth) {
    serve("/", .location = "/en/");
    serve_html("/en/", links_to("/en/a"));
    serve("/en/a", .location = "/en/b");
    run_crawl("{site}/ --depth 1");
    assert_field("/en/", "depth", "0");
    assert_field("/en/b", "depth", "1");
}

SCENARIO(a_slow_short_path_beats_a_quick_long_one) {
    serve_html("/", links_to("/slow /quick"));
    serve("/slow", .delay_ms = 300, .body = links_to("/target"));
    serve_html("/quick", links_to("/detour"));
    serve_html("/detour", links_to("/target"));
    serve_html("/target", links_to("/leaf"));
    serve_html("/leaf", links_to("/beyond"));
    run_crawl("{site}/ --depth 3");
    assert_pages("/ /slow /quick /detour /target /leaf");
    assert_field("/target", "depth", "2");
    assert_skipped("/beyond", "depth");
}

SCENARIO(a_slow_redirect_beats_a_quick_link) {
    serve_html("/", links_to("/slow /quick"));
    serve("/slow", .delay_ms = 300, .location = "/target");
    serve_html("/quick", links_to("/target"));
    serve_html("/target", links_to("/leaf"));
    run_crawl("{site}/ --depth 2");
    assert_pages("/ /slow /quick /target /leaf");
    assert_field("/target", "depth", "1");
}

SCENARIO(a_retried_short_path_beats_a_long_one) {
    serve_html("/", links_to("/flaky /quick"));
    serve("/flaky", .status = 500);
    serve_html("/flaky", links_to("/target"));
    serve_html("/quick", links_to("/detour"));
    serve_html("/detour", links_to("/target"));
    run_crawl("{site}/ --depth 2");
    assert_pages("/ /flaky /quick /detour /target");
    assert_skipped("/target", "(not skipped)");
}

SCENARIO(the_page_budget_is_exact_and_wastes_no_request) {
    serve_endless_tree();
    run_crawl("{site}/p0 -n 37 --per-host 16");
    assert_page_count(37);
    assert_requests("/p*", 37);
    assert_int_equal(json_array_size(skipped_records()), 0);
}

SCENARIO(the_page_budget_is_shared_by_all_hosts_and_reactors) {
    serve_endless_tree();
    run_crawl("%s --max-pages 50 --reactors 3", numbered("http://h{n}.example:{port}/p0 ", 1, 20));
    assert_page_count(50);
    assert_requests("/p*", 50);
}

SCENARIO(the_page_budget_counts_lines_and_nothing_else) {
    serve_robots("User-agent: *\nDisallow: /no\nSitemap: http://127.0.0.1:{port}/map.txt\n");
    serve("/", .location = "/home");
    serve_html("/home", links_to("/no1 /no2 /cut /a /b /c /d"));
    serve("/cut", .body = "0123456789", .cut_after = 3);
    run_crawl("{site}/ -n 5 --per-host 1 --retries 1");
    assert_page_count(5);
}

SCENARIO(the_budget_for_a_host_is_exact) {
    serve_endless_tree();
    run_crawl("%s --max-pages-per-host 7 --per-host 4",
              numbered("http://h{n}.example:{port}/p0 ", 1, 3));
    assert_page_count(21);
    for (int host = 1; host <= 3; host++)
        assert_requests(formatted("h%d.example/p*", host), 7);
    assert_int_equal(json_array_size(skipped_records()), 0);
}

SCENARIO(the_byte_budget_ends_the_crawl) {
    serve_html("/", links_to(numbered("/file{n} ", 1, 200)));
    serve("/file*", .type = "text/plain", .body = repeated("x", 100 << 10));
    run_crawl("{site}/ --max-bytes 1M --per-host 1");
    assert_requests("/file*", 11);
}

SCENARIO(the_time_budget_ends_the_crawl_even_in_a_transfer) {
    serve("/held", .hold = true);
    run_crawl("{site}/held --max-duration 400ms --timeout 1h");
    assert_true(monotonic_ms() - scene.launched_ms >= 400);
    assert_page_count(0);
}

SCENARIO(the_rate_limit_is_shared_by_all_hosts) {
    serve("/", .type = "text/plain", .body = repeated("x", 500 << 10));
    run_crawl("%s --limit-rate 2M", numbered("http://h{n}.example:{port}/ ", 1, 6));
    assert_int_equal(count_with(page_records(), "bytes", "512000"), 6);
    /* A second and a half at that rate, less a first burst. */
    assert_true(monotonic_ms() - scene.launched_ms >= 1000);
}

SCENARIO(a_budget_may_end_inside_a_chain_of_redirects) {
    for (int hop = 1; hop <= 5; hop++)
        serve(formatted("/r%d", hop), .location = formatted("/r%d", hop + 1));
    run_crawl("{site}/r1 -n 1");
    assert_pages("/r1");
    run_crawl("{site}/r1 -n 3 -c 1");
    assert_pages("/r1 /r2 /r3");
    run_crawl("{site}/r1 --max-pages-per-host 2");
    assert_pages("/r1 /r2");
}

SCENARIO(a_waiting_host_keeps_no_part_of_the_budget) {
    serve_endless_tree();
    serve("a.example/robots.txt", .type = "text/plain", .body = "User-agent: *\nCrawl-delay: 60\n");
    run_crawl("http://a.example:{port}/p0 http://b.example:{port}/p0 -n 20");
    assert_requests("b.example/p*", 20);
}

SCENARIO(depth_holds_where_hosts_link_and_redirect_to_each_other) {
    serve_html("/", links_to(numbered("h{n}.example/one ", 1, 6)));
    serve("/one", .location = full_url("www.h1.example/hub"));
    serve_html("/hub", links_to(numbered("h{n}.example/two ", 1, 6)));
    serve_html("/two", links_to(numbered("h{n}.example/three ", 1, 6)));
    run_crawl("http://h1.example:{port}/ --scope any --depth 2 -c 2" ANY_ADDRESS);
    assert_page_count(1 + 6 + 1 + 6);
    assert_requests("/three", 0);
}
