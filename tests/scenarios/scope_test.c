/* Which links are admitted: --scope, --include, --exclude and --strip-param. */
#include "tests/support/scenario.h"

static void serve_links_in_all_directions(void) {
    serve_html("a.example/docs/", links_to("/docs/in /docs-old /up www.a.example/docs/www "
                                           "sub.a.example/docs/ nota.example/docs/"));
}

SCENARIO(prefix_scope_stays_under_the_seeds_path) {
    serve_html("/docs/", links_to("/docs/in /docs/in/deep /docs-old /up sub.a.example/docs/"));
    run_crawl("http://a.example:{port}/docs/ --scope prefix" ANY_ADDRESS);
    assert_pages("a.example/docs/ a.example/docs/in a.example/docs/in/deep");
    assert_skipped("a.example/docs-old", "scope");
}

SCENARIO(the_prefix_of_a_page_is_its_folder) {
    serve_html("/docs/index.html", links_to("/docs/next.html /up"));
    run_crawl("{site}/docs/index.html --scope prefix");
    assert_pages("/docs/index.html /docs/next.html");
}

#define ON_THE_HOST                                                                                \
    "a.example/docs/ a.example/docs/in a.example/docs-old a.example/up www.a.example/docs/www"

SCENARIO(host_scope_is_the_default_and_takes_in_www) {
    serve_links_in_all_directions();
    run_crawl("http://a.example:{port}/docs/" ANY_ADDRESS);
    assert_pages(ON_THE_HOST);
    assert_skipped("sub.a.example/docs/", "scope");
    assert_int_equal(nameserver_count(scene.names, "sub.a.example"), 0);
}

SCENARIO(domain_scope_takes_in_subdomains) {
    serve_links_in_all_directions();
    run_crawl("http://a.example:{port}/docs/ --scope domain" ANY_ADDRESS);
    assert_pages(ON_THE_HOST " sub.a.example/docs/");
    assert_skipped("nota.example/docs/", "scope");
}

SCENARIO(any_scope_goes_anywhere) {
    serve_links_in_all_directions();
    run_crawl("http://a.example:{port}/docs/ --scope any" ANY_ADDRESS);
    assert_pages(ON_THE_HOST " sub.a.example/docs/ nota.example/docs/");
}

SCENARIO(a_public_suffix_is_no_shared_domain) {
    serve_html("www.example.co.uk/", links_to("shop.example.co.uk/ other.co.uk/"));
    run_crawl("http://www.example.co.uk:{port}/ --scope domain" ANY_ADDRESS);
    assert_pages("www.example.co.uk/ shop.example.co.uk/");
}

SCENARIO(addresses_that_end_alike_are_no_shared_domain) {
    server_listen(scene.site, "127.1.0.1");
    serve_html("/", links_to("127.1.0.1/a"));
    run_crawl("{site}/ --scope domain" ANY_ADDRESS);
    assert_skipped("127.1.0.1/a", "scope");
}

SCENARIO(another_port_is_out_of_scope) {
    const char *other = formatted("http://127.0.0.1:%d/", server_port(another_server()));
    serve_html("/", links_to(other));
    run_crawl("{site}/");
    assert_skipped(other, "scope");
}

SCENARIO(the_default_port_is_in_scope) {
    resolve_name("*", .failure = NAME_NXDOMAIN); /* only the proxy is ever connected to */
    serve_html("/", links_to("http://a.example/default"));
    run_crawl("http://a.example:8080/ -x {site}");
    assert_pages("http://a.example:8080/ http://a.example/default");
}

SCENARIO(each_seed_adds_its_host) {
    serve_html("a.example/", links_to("b.example/from-a c.example/"));
    run_crawl("http://a.example:{port}/ http://b.example:{port}/" ANY_ADDRESS);
    assert_pages("a.example/ b.example/ b.example/from-a");
}

SCENARIO(a_seeds_redirect_to_www_is_crawled) {
    serve("example.com/", .status = 301, .location = full_url("www.example.com/"));
    serve_html("www.example.com/", links_to("/a"));
    run_crawl("http://example.com:{port}/" ANY_ADDRESS);
    assert_pages("example.com/ www.example.com/ www.example.com/a");
}

SCENARIO(a_seeds_redirects_within_its_domain_add_the_whole_host) {
    serve("a.example/", .location = "/step");
    serve("a.example/step", .location = full_url("docs.a.example/en/"));
    serve_html("docs.a.example/en/", links_to("/fr/"));
    run_crawl("http://a.example:{port}/" ANY_ADDRESS);
    assert_pages("a.example/ a.example/step docs.a.example/en/ docs.a.example/fr/");
}

SCENARIO(a_seeds_redirect_to_another_domain_adds_only_its_path) {
    serve("a.example/", .location = full_url("platform.example/shop"));
    serve_html("platform.example/shop", links_to("/shop/item /shopping /rival /"));
    run_crawl("http://a.example:{port}/" ANY_ADDRESS);
    assert_pages("a.example/ platform.example/shop platform.example/shop/item");
    assert_skipped("platform.example/rival", "scope");
}

SCENARIO(a_seeds_redirect_counts_though_a_link_found_its_target_first) {
    serve_html("/links", links_to("docs.a.example/"));
    serve("a.example/moved", .location = full_url("docs.a.example/"), .delay_ms = 150);
    run_crawl("http://a.example:{port}/links http://a.example:{port}/moved" ANY_ADDRESS);
    assert_pages("a.example/links a.example/moved docs.a.example/");
}

SCENARIO(a_links_redirect_adds_nothing) {
    serve_html("/", links_to("/out"));
    serve("/out", .location = full_url("b.example/"));
    run_crawl("{site}/" ANY_ADDRESS);
    assert_pages("/ /out");
    assert_skipped("b.example/", "scope");
}

SCENARIO(a_crawl_whose_links_all_lead_away_says_so) {
    serve_html("/", links_to("b.example/ c.example/"));
    assert_contains(run_crawl("{site}/")->errors, "--scope");
    assert_int_equal(count_with(skipped_records(), "parent", full_url("/")), 2);
}

SCENARIO(any_include_admits_an_exclude_wins_and_seeds_are_exempt) {
    serve_html("/draft",
               links_to("/blog/1 /news/2 /blog/draft /shop /news/a.pdf /news/a.pdf.html"));
    run_crawl("{site}/draft --include /blog/ --include ^http://127.*/news/ "
              "--exclude draft --exclude (?i)\\.PDF$");
    assert_pages("/draft /blog/1 /news/2 /news/a.pdf.html");
    assert_skipped("/blog/draft", "excluded");
    assert_skipped("/shop", "excluded");
}

SCENARIO(an_include_does_not_widen_the_scope) {
    serve_html("/", links_to("b.example/blog/"));
    run_crawl("{site}/ --include /blog/" ANY_ADDRESS);
    assert_skipped("b.example/blog/", "scope");
}

SCENARIO(a_pattern_that_backtracks_does_not_hang_the_crawl) {
    serve_html("/", links_to(formatted("/%s! /b", repeated("a", 200))));
    run_crawl("{site}/ --exclude (a|aa)+$");
    assert_field("/b", "status", "404");
}

SCENARIO(stripped_parameters_leave_one_url) {
    serve_html("/", links_to("/a?utm_source=x&id=1&ref=y /a?id=1&utm_medium=z /b?ref=1 /b?ref "
                             "/c?referrer=1&x=ref"));
    run_crawl("{site}/ --strip-param utm_* --strip-param ref");
    assert_pages("/ /a?id=1 /b /c?referrer=1&x=ref");
}
