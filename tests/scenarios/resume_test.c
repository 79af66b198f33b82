/* resume: after a stop or a kill, with budgets, new seeds, failures, politeness and secrets. */
#include <signal.h>

#include "tests/support/interruption.h"

static void serve_flat_site(int pages) {
    serve_html("/", links_to(numbered("/p{n} ", 1, pages)));
    serve_html("/p*", "page");
}

SCENARIO(an_interrupted_crawl_requests_only_what_is_left) {
    const char *everyone = links_to("/a /b /c /d");
    serve_html("*", everyone);
    serve("/c", .hold = true, .body = everyone);
    process *child = start_crawl("{site}/a --per-host 1");
    await(requests_to("/c") == 1 && committed_count("fetched") == 2);
    process_signal(child, SIGINT);
    assert_int_equal(process_wait(child), 3);
    assert_contains(child->errors, "trawl resume out");

    server_release(scene.site);
    run_trawl(0, "resume out");
    assert_pages("/a /b /c /d");
    assert_requests("/a", 1);
    assert_requests("/b", 1);
    assert_requests("/d", 1);
}

SCENARIO(a_fetch_in_flight_at_a_kill_is_done_again_and_recorded_once) {
    serve_html("/", links_to("/slow"));
    serve("/slow", .hold = true, .body = links_to("/after"));
    process *child = start_crawl("{site}/");
    await(requests_to("/slow") == 1);
    kill_after_commit(child, 1);
    server_release(scene.site);
    run_trawl(0, "resume out");
    assert_pages("/ /slow /after");
    assert_requests("/", 1);
    assert_requests("/slow", 2);
    assert_int_equal(archived_count("response", "/slow"), 1);
}

SCENARIO(half_written_records_are_removed) {
    serve_flat_site(999);
    serve("/p500", .hold = true);
    kill_after_commit(start_crawl("{site}/ --per-host 1"), 500);
    const char *kept_lines = file_text("out/pages.jsonl");
    append_to_file("out/pages.jsonl", "{\"url\":\"http://127.0.0.1/torn\",\"sta");
    append_to_file(first_warc_path(), "\x1f\x8b\x08 torn");
    server_release(scene.site);
    run_trawl(0, "resume out");
    assert_page_count(1000);
    assert_true(span_starts_with(span_of(file_text("out/pages.jsonl")), span_of(kept_lines)));
    assert_int_equal(archived_count("response", NULL) - archived_count("response", "/robots.txt"),
                     1000);
    assert_requests("/p*", 1000);
}

SCENARIO(a_finished_crawl_has_nothing_to_do) {
    serve_flat_site(2);
    run_crawl("{site}/");
    int requests = requests_to("*");
    run_trawl(0, "resume out");
    assert_requests("*", requests);
    assert_pages("/ /p1 /p2");
}

SCENARIO(the_page_budget_counts_across_runs_and_can_be_raised) {
    serve_flat_site(20);
    run_crawl("{site}/ -n 5");
    run_trawl(0, "resume out");
    assert_page_count(5);
    run_trawl(0, "resume out -n 3");
    assert_page_count(5);
    run_trawl(0, "resume out -n 12");
    assert_page_count(12);
    run_trawl(0, "resume out");
    assert_page_count(12);
    run_trawl(0, "resume out -n none");
    assert_page_count(21);
    assert_requests("/p*", 20);
}

SCENARIO(the_budget_for_a_host_counts_across_runs_and_can_be_raised) {
    serve_flat_site(20);
    run_crawl("http://a.example:{port}/ http://b.example:{port}/ --max-pages-per-host 3");
    run_trawl(0, "resume out");
    assert_page_count(6);
    run_trawl(0, "resume out --max-pages-per-host 8");
    assert_page_count(16);
    assert_requests("a.example/p*", 7);
    assert_requests("b.example/p*", 7);
}

SCENARIO(the_byte_budget_counts_across_runs_and_can_be_raised) {
    serve_html("/", links_to(numbered("/file{n} ", 1, 50)));
    serve("/file*", .type = "text/plain", .body = repeated("x", 100 << 10));
    run_crawl("{site}/ --max-bytes 500K --per-host 1");
    int requests = requests_to("*");
    run_trawl(0, "resume out");
    assert_requests("*", requests);
    run_trawl(0, "resume out --max-bytes 1000K");
    assert_requests("/file*", 10);
}

SCENARIO(the_time_budget_counts_across_runs_and_can_be_raised) {
    serve("/held", .hold = true);
    run_crawl("{site}/held --max-duration 400ms");
    assert_contains(run_trawl(0, "why out {site}/held")->output, "--max-duration 400ms");
    server_release(scene.site);
    int requests = requests_to("*");
    assert_contains(run_trawl(0, "resume out")->errors, "--max-duration");
    assert_requests("*", requests);
    run_trawl(0, "resume out --max-duration 1h");
    assert_pages("/held");
}

SCENARIO(new_seeds_join_the_crawl_and_widen_its_scope) {
    serve_html("a.example/", links_to("b.example/linked c.example/"));
    run_crawl("http://a.example:{port}/");
    write_text("more.txt", "http://b.example:{port}/\nhttp://a.example:{port}/\n");
    run_trawl(0, "resume out -i more.txt");
    assert_pages("a.example/ b.example/ b.example/linked");
    assert_skipped("c.example/", "scope");
    assert_requests("a.example/", 1);

    scene.setup.input = "http://c.example:{port}/\n";
    run_trawl(0, "resume out -i -");
    assert_field("c.example/", "parent", "null");
}

SCENARIO(new_seeds_are_safe_before_the_first_of_them_is_fetched) {
    run_crawl("{site}/first");
    serve("/robots.txt", .hold = true, .status = 404);
    write_text("more.txt", "{site}/second\n");
    process *child = start_trawl("resume out -i more.txt");
    await(requests_to("/robots.txt") == 2);
    kill_after_commit(child, 0);
    server_release(scene.site);
    run_trawl(0, "resume out");
    assert_pages("/first /second");
}

SCENARIO(failures_are_tried_again_only_when_asked) {
    serve_html("/", links_to("/mended /broken /gone"));
    serve("/mended", .body = "0123456789", .cut_after = 3);
    serve_html("/mended", links_to("/behind"));
    serve("/broken", .raw = true, .body = "nonsense");
    run_crawl("{site}/ --retries 0");
    run_trawl(0, "resume out");
    assert_field("/mended", "error", "incomplete");

    run_trawl(0, "resume out --retry-failed");
    assert_pages("/ /mended /broken /gone /behind");
    assert_field("/mended", "error", "(absent)");
    assert_int_equal(committed_count("failed"), 1);
    assert_requests("/gone", 1);
    int requests = requests_to("*");
    run_trawl(0, "resume out");
    assert_requests("*", requests);
}

SCENARIO(a_retry_frees_the_budget_that_the_failure_took) {
    serve("/", .raw = true, .body = "nonsense");
    serve_html("/", links_to("/a /b"));
    run_crawl("{site}/ --retries 0 -n 2 --max-pages-per-host 2");
    run_trawl(0, "resume out --retry-failed");
    assert_page_count(2);
    assert_no_errors();
}

SCENARIO(a_host_without_a_readable_robots_txt_is_tried_again) {
    serve("/robots.txt", .status = 500);
    serve_robots("");
    process_wait(start_crawl("{site}/ --retries 0"));
    assert_skipped("/", "robots_unavailable");
    run_trawl(0, "resume out --retry-failed");
    assert_pages("/");
}

SCENARIO(the_delay_holds_across_a_restart) {
    serve_flat_site(1);
    run_crawl("{site}/ -n 1 --delay 700ms --ignore-robots");
    run_trawl(0, "resume out -n 2");
    assert_waited(request_to("/", 0), request_to("/p1", 0), 700);
}

SCENARIO(a_crawl_delay_holds_across_a_kill_even_for_robots_txt) {
    serve_robots("User-agent: *\nCrawl-delay: 1\n");
    serve("/", .hold = true);
    process *child = start_crawl("{site}/");
    await(requests_to("/") == 1);
    await_note("pace 127.0.0.1");
    kill_after_commit(child, 0);
    server_release(scene.site);
    run_trawl(0, "resume out");
    assert_waited(request_to("/", 0), request_to("/robots.txt", 1), 1000);
    assert_not_before(request_to("/", 1), 2000);
}

SCENARIO(a_crawl_delay_is_capped_and_ignore_robots_lifts_it_on_resume) {
    serve_robots("User-agent: *\nCrawl-delay: 3600\n");
    serve_html("/", links_to("/a /b"));
    process *child = start_crawl("{site}/");
    await_note("pace 127.0.0.1");
    kill_after_commit(child, 0);
    assert_contains(child->errors, "Crawl-delay of 3600 s, so it gets one request every 60 s");
    assert_requests("*", 1);
    run_trawl(0, "resume out --ignore-robots");
    assert_pages("/ /a /b");
}

/* At the old pace this would take longer than the test's patience. */
SCENARIO(a_crawl_delay_that_was_withdrawn_ends_with_the_next_run) {
    serve_robots("User-agent: *\nCrawl-delay: 0.5\n");
    serve_robots("User-agent: *\n");
    serve_html("/", links_to(numbered("/p{n} ", 1, 400)));
    run_crawl("{site}/ -n 1");
    run_trawl(0, "resume out -n none");
    assert_page_count(401);
}

SCENARIO(retry_after_holds_across_a_kill) {
    serve("/", .status = 429, .headers = "Retry-After: 3\r\n");
    serve_html("/", "welcome");
    process *child = start_crawl("{site}/");
    await_note("pace 127.0.0.1");
    kill_after_commit(child, 0);
    int requests = requests_to("*");
    run_trawl(0, "resume out");
    assert_field("/", "status", "200");
    assert_waited(request_to("/", 0), request_to("*", requests), 3000);
    assert_waited(request_to("/", 0), request_to("/", 1), 3000);
}

SCENARIO(secrets_are_asked_for_again) {
    serve_flat_site(2);
    run_crawl("{site}/ -n 1 -u ann:hunter2 -H 'X-Token: sesame' -H 'Accept-Language: de'");
    const char *message = run_trawl(2, "resume out -n 2")->errors;
    assert_contains(message, " -u ");
    assert_contains(message, "X-Token");
    assert_contains(run_trawl(2, "recrawl out -o new")->errors, "X-Token");
    assert_false(file_exists("new"));
    assert_requests("/p*", 0);

    run_trawl(0, "resume out -n 2 -u ann:hunter2 -H 'X-Token: sesame'");
    assert_string_equal(sent_header("/p1", "X-Token"), "sesame");
    assert_string_equal(sent_header("/p1", "Authorization"), "Basic YW5uOmh1bnRlcjI=");
    assert_false(output_holds("hunter2") || output_holds("sesame"));
    run_trawl(0, "resume out -n 3 -u '' -H ''");
    assert_string_equal(sent_header("/p2", "Authorization"), "(absent)");
}

SCENARIO(a_password_in_a_seed_is_asked_for_again) {
    serve_flat_site(1);
    run_crawl("http://ann:hunter2@127.0.0.1:{port}/ -n 1");
    assert_contains(run_trawl(2, "resume out -n 2")->errors, "-u USER:PASSWORD");
    run_trawl(0, "resume out -n 2 -u ann:hunter2");
    assert_string_equal(sent_header("/p1", "Authorization"), "Basic YW5uOmh1bnRlcjI=");
    assert_false(output_holds("hunter2"));
}

SCENARIO(the_number_of_reactors_may_change) {
    serve_flat_site(9);
    run_crawl("%s -n 20 --reactors 1", numbered("http://h{n}.example:{port}/ ", 1, 8));
    run_trawl(0, "resume out -n 50 --reactors 4");
    assert_page_count(50);
    run_trawl(0, "resume out -n none --reactors 3");
    assert_page_count(80);
    assert_requests("/p*", 72);
}
