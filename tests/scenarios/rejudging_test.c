/* resume with other rules: queued and skipped URLs are judged anew, both ways. */
#include "tests/support/interruption.h"

SCENARIO(a_wider_scope_admits_and_a_narrower_one_refuses) {
    serve_html("www.example.com/docs/", links_to("/docs/a /blog shop.example.com/ b.example/"));
    run_crawl("http://www.example.com:{port}/docs/ --scope any -n 1" ANY_ADDRESS);
    run_trawl(0, "resume out --scope prefix -n none");
    assert_pages("www.example.com/docs/ www.example.com/docs/a");
    assert_skipped("www.example.com/blog", "scope");
    assert_int_equal(committed_count("skipped"), 3);
    run_trawl(0, "resume out --scope domain");
    assert_pages("www.example.com/docs/ www.example.com/docs/a www.example.com/blog "
                 "shop.example.com/");
    assert_skipped("b.example/", "scope");
    assert_int_equal(committed_count("skipped"), 1);
    assert_int_equal(committed_count("queued"), 0);
}

SCENARIO(the_scope_that_a_seeds_redirect_added_is_remembered) {
    serve("a.example/", .location = "http://b.example:{port}/shop/");
    serve_html("b.example/shop/", links_to("/shop/1"));
    serve_html("b.example/shop/1", links_to("/shop/2 /elsewhere"));
    run_crawl("http://a.example:{port}/ -n 2" ANY_ADDRESS);
    run_trawl(0, "resume out -n none");
    assert_pages("a.example/ b.example/shop/ b.example/shop/1 b.example/shop/2");
}

SCENARIO(filters_can_be_replaced_and_lifted) {
    serve_html("/", links_to("/red /green /blue"));
    run_crawl("{site}/ --exclude red -n 1");
    run_trawl(0, "resume out --exclude green --include 'red|green' -n none");
    assert_pages("/ /red");
    assert_contains(run_trawl(0, "why out {site}/green")->output, "--exclude 'green'");
    assert_contains(run_trawl(0, "why out {site}/blue")->output, "no --include matches");
    run_trawl(0, "resume out --exclude ''");
    assert_pages("/ /red /green");
    run_trawl(0, "resume out --include ''");
    assert_pages("/ /red /green /blue");
}

SCENARIO(the_depth_can_be_lowered_and_raised) {
    serve_html("/", links_to("/1"));
    for (int depth = 1; depth < 4; depth++)
        serve_html(formatted("/%d", depth), links_to(formatted("/%d", depth + 1)));
    run_crawl("{site}/ -n 2");
    run_trawl(0, "resume out -n none -d 1");
    assert_pages("/ /1");
    assert_skipped("/2", "depth");
    run_trawl(0, "resume out -d 3");
    assert_pages("/ /1 /2 /3");
    assert_field("/3", "parent", "{site}/2");
    run_trawl(0, "resume out -d none");
    assert_field("/4", "depth", "4");
}

SCENARIO(a_skipped_url_is_judged_by_the_best_way_to_it) {
    serve_html("/", links_to("/shy /open"));
    serve_html("/shy", formatted("<meta name=robots content=nofollow>%s", links_to("b.example/")));
    serve_html("/open", links_to("/next"));
    serve_html("/next", links_to("b.example/"));
    run_crawl("{site}/ --per-host 1 --workers 1" ANY_ADDRESS);
    assert_skipped("b.example/", "scope");
    run_trawl(0, "resume out --scope any");
    assert_field("b.example/", "parent", "{site}/next");
}

static void write_calendar(const server_request *request, server_draft *draft) {
    long month = strtol(request->path + strlen("/cal?m="), NULL, 10);
    if (month < 30)
        buffer_printf(&draft->body, "<a href='/cal?m=%ld'>next</a>", month + 1);
}

SCENARIO(the_trap_limit_can_be_lowered_and_raised) {
    serve("/cal*", .script = write_calendar);
    run_crawl("{site}/cal?m=0 -n 10");
    run_trawl(0, "resume out -n none --trap-limit 5");
    assert_page_count(10);
    assert_skipped("/cal?m=10", "trap");
    run_trawl(0, "resume out --trap-limit 20");
    assert_page_count(20);
    run_trawl(0, "resume out --trap-limit 0");
    assert_page_count(31);
}

SCENARIO(a_queued_url_with_a_session_id_is_not_taken_for_its_own_repeat) {
    serve_html("/", links_to("/a?PHPSESSID=0123456789abcdef0123456789abcdef"));
    run_crawl("{site}/ -n 1");
    run_trawl(0, "resume out -n 1 --exclude PHP");
    run_trawl(0, "resume out -n none --exclude nothing");
    assert_page_count(2);
}

SCENARIO(robots_rules_can_be_ignored_and_obeyed_again) {
    serve_robots("User-agent: *\nDisallow: /no\n");
    serve_html("/", links_to("/no /shy"));
    serve_html("/shy", formatted("<meta name=robots content=nofollow>%s", links_to("/behind")));
    run_crawl("{site}/");
    run_trawl(0, "resume out --ignore-robots -n 2");
    assert_int_equal(committed_count("queued"), 2);
    run_trawl(0, "resume out --no-ignore-robots -n none");
    assert_pages("/ /shy");
    assert_skipped("/no", "robots");
    assert_skipped("/behind", "nofollow");
    run_trawl(0, "resume out --ignore-robots");
    assert_pages("/ /shy /no /behind");
    assert_int_equal(committed_count("skipped"), 0);
}

SCENARIO(another_robots_agent_gets_its_own_rules) {
    serve_robots("User-agent: *\nDisallow: /no\n\nUser-agent: friend\nDisallow: /never\n");
    serve_html("/", links_to("/no"));
    run_crawl("{site}/");
    run_trawl(0, "resume out --robots-agent friend");
    assert_pages("/ /no");
}

SCENARIO(private_addresses_can_be_allowed) {
    serve_html("/", links_to("inside.example.com/"));
    run_crawl("{site}/ --scope any");
    assert_skipped("inside.example.com/", "private_address");
    run_trawl(0, "resume out" ANY_ADDRESS);
    assert_pages("/ inside.example.com/");
}
