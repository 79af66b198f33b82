/* tests/support/scenario.h: the real program against scripted servers, in a few lines.
 *
 *     SCENARIO(depth_ends_the_crawl) {
 *         serve_html("/", "<a href=/a>a</a>");
 *         serve_html("/a", "<a href=/b>b</a>");
 *         run_crawl("{site}/ --depth 1");
 *         assert_pages("/ /a");
 *     }
 *
 * Each scenario starts in an empty temporary folder, with a new server and a name server that gives
 * 127.0.0.1 for every name. The test program's one argument, if any, picks scenarios by pattern.
 * In commands, files and URLs, "{port}" is the server's port and "{site}" is
 * "http://127.0.0.1:{port}". Where a URL is expected, "/a" is short for "{site}/a", and
 * "b.example/a" for "http://b.example:{port}/a". */
#ifndef TESTS_SUPPORT_SCENARIO_H
#define TESTS_SUPPORT_SCENARIO_H
#include "tests/support/files.h"
#include "tests/support/nameserver.h"
#include "tests/support/outcome.h"
#include "tests/support/process.h"
#include "tests/support/server.h"
#include "tests/support/text.h"
#include "tests/support/wait.h"

typedef struct {
    server *site;
    nameserver *names;
    const char *folder;  /* the working folder */
    const char *output;  /* the crawl folder that outcome.h reads; "out" at first */
    process_setup setup; /* for the commands that follow */
    int64_t launched_ms; /* just before the last command started */
} scenario_state;

extern scenario_state scene;

/* Defines and registers a test. The program needs no main function. */
#define SCENARIO(name)                                                                             \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void) {                               \
        scenario_register(#name, name);                                                            \
    }                                                                                              \
    static void name(void)
void scenario_register(const char *name, void (*body)(void));
int scenario_run_all(const char *program, const char *pattern);

/* See server.h for the patterns and the fields of a reply. */
#define serve(pattern, ...) server_route(scene.site, pattern, __VA_ARGS__)
#define serve_html(pattern, html) serve(pattern, .body = (html))
#define serve_robots(text) serve("/robots.txt", .type = "text/plain", .body = (text))
void serve_bytes(const char *pattern, const char *type, const char *headers, span body);
#define resolve_name(pattern, ...) nameserver_answer(scene.names, pattern, __VA_ARGS__)
/* A second server, at another port, which stops with the scenario. */
server *another_server(void);
/* A page's worth of links: links_to("/a /b"). */
const char *links_to(const char *targets);
void write_text(const char *path, const char *text);

#define FORMAT_AT(index) __attribute__((format(printf, index, (index) + 1)))
/* Starts `trawl ARGUMENTS`. A command that may fetch is given the scenario's --dns-servers, and
 * one that crawls also the words of the environment variable TRAWL_TEST_FLAGS. */
FORMAT_AT(1) process *start_trawl(const char *arguments, ...);
/* Runs it to its end, which must be `exit_code`. */
FORMAT_AT(2) const process *run_trawl(int exit_code, const char *arguments, ...);
/* `trawl crawl -o OUTPUT ARGUMENTS`, after removing OUTPUT. The first must end with code 0. */
#define run_crawl(...) scenario_crawl(__VA_ARGS__) /* the library has a function of this name */
FORMAT_AT(1) const process *scenario_crawl(const char *arguments, ...);
FORMAT_AT(1) process *start_crawl(const char *arguments, ...);

#define requests_to(pattern) server_count(scene.site, pattern)
#define assert_requests(pattern, count) assert_int_equal(requests_to(pattern), count)
/* The matching requests in order of arrival, from 0. Fails when there is no such request. */
const server_request *request_to(const char *pattern, int index);
/* A header of the first matching request; "(absent)" when it had none. */
const char *sent_header(const char *pattern, const char *name);
/* The request came no sooner than this after the command started. A busy machine can bring two
 * requests closer together than they were sent, but it cannot make one early. */
#define assert_not_before(request, ms)                                                             \
    assert_in_range((request)->started_ms - scene.launched_ms, ms, INT32_MAX)
/* The same, measured from an earlier request whose reply caused the wait. */
#define assert_waited(earlier, later, ms)                                                          \
    assert_in_range((later)->started_ms - (earlier)->started_ms, ms, INT32_MAX)

/* Lets a crawl follow links to other names, which here are all on loopback. */
#define ANY_ADDRESS " --private-addresses allow"

const char *expanded(const char *text);
const char *full_url(const char *url);
#endif
