/* A folder that the first release wrote, which every later one must open. Never write it again.
 * It is `trawl http://site.example/ --exclude /print/ --retries 0 --per-host 1 --delay 0 -n 5`,
 * with the test server as the proxy that gave the site a lasting address. */
#include "tests/support/interruption.h"

#define SITE "http://site.example"
#define AT_THE_SITE " -x {site}"

static void answer_not_modified(const server_request *request, server_draft *draft) {
    if (span_equal(head_value(request->head, "If-None-Match"), SPAN("\"1\""))) {
        draft->reply.status = 304;
        draft->body.length = 0;
    }
}

static void copy_fixture(void) {
    process_run("cp -R '" TRAWL_SOURCE_DIR "/tests/fixtures/format-1-crawl' out");
    serve("/", .script = answer_not_modified, .body = "changed");
    serve_html("/cut", "whole now");
    serve_html("/last", "<a href=/>home</a> <a href=/print/2>print</a>");
}

SCENARIO(it_is_counted_and_explained) {
    copy_fixture();
    assert_contains(run_trawl(0, "status out --json")->output,
                    "{\"fetched\":4,\"failed\":1,\"skipped\":3,\"queued\":1,");
    assert_contains(run_trawl(0, "why out site.example/private")->output,
                    "robots.txt, line 2: Disallow: /private");
    assert_contains(run_trawl(0, "why out site.example/old")->output, "redirects to " SITE "/new");
    assert_contains(run_trawl(0, "why out site.example/last")->output, "--max-pages 5");
}

SCENARIO(it_is_resumed_with_its_options) {
    copy_fixture();
    run_trawl(0, "resume out -n none --retry-failed" AT_THE_SITE);
    assert_pages(SITE "/ " SITE "/old " SITE "/new " SITE "/gone " SITE "/cut " SITE "/last");
    assert_no_errors();
    assert_skipped(SITE "/print/2", "excluded");
    assert_contains(archived("response", SITE "/")->payload.data, "<title>Home</title>");
    assert_requests("/", 0);
}

SCENARIO(it_is_recrawled) {
    copy_fixture();
    run_trawl(0, "recrawl out -o new -n none" AT_THE_SITE);
    scene.output = "new";
    assert_field(SITE "/", "unchanged", "true");
    assert_field(SITE "/", "title", "Home");
    assert_field(SITE "/cut", "bytes", "9");
}
