/* --metrics, scraped while a crawl runs. */
#include <unistd.h>

#include "tests/support/loopback.h"
#include "tests/support/scenario.h"

static int free_port(void) {
    int port;
    close(loopback_reserve_port(&port));
    return port;
}

static const char *scrape(const char *where) {
    return process_run(formatted("wget -q -O - http://%s/metrics", where))->output;
}

SCENARIO(a_running_crawl_serves_metrics_that_promtool_accepts) {
    serve_html("/", links_to("/missing /broken /held http://elsewhere.example/"));
    serve("/broken", .raw = true, .body = "not HTTP\r\n\r\n");
    serve("/held", .hold = true);
    const char *where = formatted("127.0.0.1:%d", free_port()), *text;
    process *run = start_crawl("{site}/ --retries 0 --metrics %s", where);
    await(requests_to("/held"));
    await(strstr(text = scrape(where), "\ntrawl_queued_urls 1\n"));
    text = scrape(where);
    assert_contains(text,
                    "\n# TYPE trawl_fetched_urls_total counter\ntrawl_fetched_urls_total 2\n");
    assert_contains(text, "\n# TYPE trawl_in_flight_fetches gauge\ntrawl_in_flight_fetches 1\n");
    assert_contains(text, "\ntrawl_responses_total{class=\"4xx\"} 1\n");
    assert_contains(text, "\ntrawl_errors_total{error=\"protocol\"} 1\n");
    assert_contains(text, "\ntrawl_skipped_urls{reason=\"scope\"} 1\n");
    assert_contains(text, "\ntrawl_limited_seconds_total{by=\"disk\"} 0.000\n");
    process *check = process_start("promtool check metrics", &(process_setup){.input = text});
    assert_int_equal(process_wait(check), 0);
    assert_string_equal(check->errors, "");

    process *stray = process_start(formatted("wget -O - http://%s/", where), NULL);
    process_wait(stray);
    assert_contains(stray->errors, "404 Not Found");
    server_release(scene.site);
    assert_int_equal(process_wait(run), 0);
}

SCENARIO(resume_serves_over_ipv6_and_the_address_is_not_saved) {
    serve_html("/", links_to("/held"));
    serve("/held", .hold = true);
    run_crawl("{site}/ -n 1 --metrics localhost:%d", free_port());
    assert_false(output_holds("metrics"));
    const char *where = formatted("[::1]:%d", free_port());
    process *run = start_trawl("resume out -n none --metrics %s", where);
    await(requests_to("/held"));
    assert_contains(scrape(where), "\ntrawl_fetched_urls_total 1\n");
    server_release(scene.site);
    assert_int_equal(process_wait(run), 0);
}

SCENARIO(a_port_in_use_is_refused_before_anything_is_done) {
    run_crawl("{site}/");
    int requests = requests_to("*");
    const char *commands[] = {"crawl {site}/ -o new", "recrawl out -o new", "resume out"};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_contains(run_trawl(1, "%s --metrics 127.0.0.1:{port}", commands[i])->errors,
                        "already in use; choose another port");
    assert_requests("*", requests);
    assert_false(file_exists("new"));
}

SCENARIO(a_malformed_address_is_wrong_usage) {
    const char *wrong[] = {"9464", ":9464", "127.0.0.1", "127.0.0.1:0", "::1:9464", "a.example:1"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_contains(run_trawl(2, "crawl {site}/ --metrics %s", wrong[i])->errors,
                        "such as 127.0.0.1:9464");
}
