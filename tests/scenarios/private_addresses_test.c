/* The guard against being led to a private address. Every server here is on loopback, so a request
 * arrives only where the guard let it through. */
#include "tests/support/scenario.h"

static void assert_guarded(const char *host) {
    assert_skipped(formatted("%s/inside", host), "private_address");
    assert_requests(host, 0);
}

SCENARIO(a_link_may_not_lead_to_a_private_address) {
    server_listen(scene.site, "127.0.0.2");
    server_listen(scene.site, "::1");
    serve_html("a.example/", links_to("b.example/inside 127.0.0.2/inside [::1]/inside /own"));
    run_crawl("http://a.example:{port}/ --scope any");
    assert_pages("a.example/ a.example/own");
    assert_guarded("b.example");
    assert_guarded("127.0.0.2");
    assert_guarded("[::1]");
}

SCENARIO(no_spelling_of_an_address_gets_past) {
    resolve_name("mapped.example", .addresses = "::ffff:127.0.0.1");
    serve_html("a.example/", links_to("2130706433/inside 0x7f.1/inside [::ffff:127.0.0.1]/inside "
                                      "localhost/inside x.localhost/inside mapped.example/inside"));
    run_crawl("http://a.example:{port}/ --scope any --retries 0");
    assert_int_equal(requests_to("*"), requests_to("a.example"));
    assert_skipped("127.0.0.1/inside", "private_address");
    assert_skipped("localhost/inside", "private_address");
    assert_skipped("mapped.example/inside", "private_address");
}

SCENARIO(a_redirect_inherits_nothing) {
    serve("a.example/", .location = full_url("www.a.example/inside"));
    assert_contains(run_crawl("http://a.example:{port}/")->errors, "--private-addresses");
    assert_guarded("www.a.example");
}

SCENARIO(requisites_sitemaps_and_robots_redirects_are_guarded) {
    serve("a.example/robots.txt", .type = "text/plain",
          .body = "Sitemap: http://maps.example:{port}/inside\n");
    serve("b.example/robots.txt", .location = full_url("rules.example/inside"));
    serve_html("a.example/", "<img src=http://images.example:{port}/inside>");
    run_crawl("http://a.example:{port}/ http://b.example:{port}/ --requisites --scope any");
    assert_guarded("images.example");
    assert_requests("/inside", 0);
}

SCENARIO(resolve_vouches_for_its_host) {
    serve_html("/", links_to("b.example/inside"));
    run_crawl("{site}/ --scope any --resolve b.example:{port}:127.0.0.1");
    assert_pages("/ b.example/inside");
}

SCENARIO(a_listed_seed_with_a_public_name_is_not_vouched_for) {
    write_text("seeds", "http://example.com:{port}/inside\nhttp://wiki.internal:{port}/\n"
                        "http://intranet:{port}/\n{site}/\n");
    run_crawl("-i seeds http://example.org:{port}/");
    assert_pages("wiki.internal/ intranet/ / example.org/");
    assert_guarded("example.com");
}

SCENARIO(allow_admits_anyone) {
    serve_html("/", links_to("b.example/inside"));
    run_crawl("{site}/ --scope any --private-addresses allow");
    assert_pages("/ b.example/inside");
}

SCENARIO(deny_admits_no_one) {
    run_trawl(1, "crawl {site}/inside http://a.example:{port}/inside -o out "
                 "--resolve a.example:{port}:127.0.0.1 --private-addresses deny");
    assert_guarded("127.0.0.1");
    assert_guarded("a.example");
    assert_int_equal(server_connections(scene.site), 0);
}

SCENARIO(a_proxy_is_not_asked_for_a_private_address) {
    server *proxy = another_server();
    server_route(proxy, "a.example/", .body = links_to("127.0.0.1/inside localhost/inside"));
    run_crawl("http://a.example:{port}/ --scope any -x http://127.0.0.1:%d", server_port(proxy));
    assert_skipped("127.0.0.1/inside", "private_address");
    assert_int_equal(server_count(proxy, "/inside"), 0);
}
