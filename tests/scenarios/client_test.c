/* The asynchronous client, through trawl.h. */
#include <pthread.h>
#include <stdatomic.h>

#include "crawler/trawl.h"
#include "tests/support/nginx.h"
#include "tests/support/packing.h"
#include "tests/support/scenario.h"

static trawl_client *client;
static trawl_future *last;

static void close_client(void) {
    trawl_client_free(client);
    trawl_future_free(last);
    client = NULL;
    last = NULL;
}

#define open_client(...) open_with((const char *[]){NULL, __VA_ARGS__, NULL})
static void open_with(const char **options) {
    char error[300] = "";
    close_client();
    options[0] = formatted("dns-servers=%s", nameserver_address(scene.names));
    client = trawl_client_new(options, error, sizeof error);
    assert_string_equal(error, "");
}

/* Lasts until the next. */
static const trawl_response *fetch(const char *url) {
    trawl_future_free(last);
    last = trawl_fetch(client, url);
    return trawl_future_wait(last, 0);
}

static void count_call(void *count, uint64_t id, const trawl_response *response) {
    (void)id, (void)response;
    ++*(atomic_int *)count;
}

SCENARIO(a_response_is_decoded_and_described) {
    serve_bytes("/", "Text/Plain", "Content-Encoding: gzip\r\nX-A: 1\r\nX-A: 2\r\n",
                as_gzip(SPAN("a\0b")));
    serve("/old", .location = "new#part");
    open_client("header=X-Token: t", "user=a:b", "cookie=c=d", "contact=https://me.example");
    const trawl_response *response = fetch(full_url("a.example/#top"));
    assert_null(response->error);
    assert_string_equal(response->url, full_url("a.example/"));
    assert_int_equal(response->status, 200);
    assert_string_equal(response->type, "text/plain");
    assert_int_equal(response->length, 3);
    assert_memory_equal(response->body, "a\0b", 4);
    assert_string_equal(trawl_response_header(response, "x-a"), "1");
    assert_null(trawl_response_header(response, "x-b"));
    assert_string_equal(sent_header("/", "X-Token"), "t");
    assert_string_equal(sent_header("/", "Authorization"), "Basic YTpi");
    assert_string_equal(sent_header("/", "Cookie"), "c=d");
    assert_contains(sent_header("/", "User-Agent"), "(https://me.example)");

    response = fetch(expanded("http://x:y@a.example:{port}/old"));
    assert_string_equal(response->url, full_url("a.example/old"));
    assert_string_equal(response->location, full_url("a.example/new"));
    assert_string_equal(sent_header("/old", "Authorization"), "Basic eDp5");
    assert_int_equal(trawl_future_id(last), 2);
    assert_requests("*", 2);
    assert_int_equal(nameserver_count(scene.names, "a.example"), 1);
    close_client();
}

SCENARIO(bodies_are_capped_before_and_after_decoding) {
    serve("/endless", .body = "0123456789", .endless = true);
    serve_bytes("/bomb", "text/plain", "Content-Encoding: gzip\r\n",
                as_gzip(span_of(repeated("x", 100000))));
    open_client("max-body=1K");
    const trawl_response *response = fetch(full_url("/endless"));
    assert_true(response->truncated && !response->error);
    assert_int_equal(response->length, 1024);
    response = fetch(full_url("/bomb"));
    assert_true(response->truncated);
    assert_string_equal(response->error, "too_large");
    assert_int_equal(response->length, 1024);
    close_client();
}

SCENARIO(failures_complete_the_future_with_a_word) {
    serve("/slow", .hold = true);
    resolve_name("gone.example", .failure = NAME_NXDOMAIN);
    open_client("max-time=50ms");
    assert_string_equal(fetch(full_url("/slow"))->error, "timeout");
    assert_string_equal(fetch(full_url("gone.example/"))->error, "dns");
    assert_string_equal(fetch("ftp://a.example/")->error, "invalid_url");
    assert_string_equal(fetch(NULL)->error, "invalid_url");
    open_client("private-addresses=deny");
    assert_string_equal(fetch(full_url("a.example/private"))->error, "private_address");
    open_client("private-addresses=deny", expanded("proxy={site}"));
    assert_string_equal(fetch(full_url("/private"))->error, "private_address");
    assert_requests("/private", 0);
    close_client();
}

SCENARIO(a_proxy_or_a_fixed_address_spares_the_lookup) {
    open_client(expanded("proxy={site}"));
    assert_int_equal(fetch(full_url("a.example/proxied"))->status, 404);
    assert_true(request_to("/proxied", 0)->proxied);
    open_client(expanded("resolve=a.example:{port}:127.0.0.1"));
    assert_int_equal(fetch(full_url("a.example/"))->status, 404);
    assert_int_equal(nameserver_count(scene.names, "*"), 0);
    close_client();
}

SCENARIO(a_wrong_option_is_explained) {
    static const char *const cases[][2] = {{"depth=2", "no option 'depth'"},
                                           {"max-time=soon", "--max-time takes"},
                                           {"cookie=missing.txt", "missing.txt"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char error[300];
        assert_null(trawl_client_new((const char *[]){cases[i][0], NULL}, error, sizeof error));
        assert_contains(error, cases[i][1]);
    }
}

SCENARIO(requests_past_the_concurrency_wait_and_a_cancel_makes_room) {
    serve("*", .hold = true);
    open_client("concurrency=2");
    trawl_future *futures[5];
    atomic_int calls = 0;
    for (int i = 0; i < 5; i++)
        futures[i] = trawl_submit(client, full_url(formatted("/%d", i)));
    await(requests_to("*") == 2);
    assert_null(trawl_future_wait(futures[0], 20));
    assert_requests("*", 2);
    assert_true(trawl_future_then(futures[0], count_call, &calls));
    assert_false(trawl_future_then(futures[0], count_call, &calls));
    assert_true(trawl_future_cancel(futures[2]));
    assert_true(trawl_future_cancel(futures[0]));
    assert_false(trawl_future_cancel(futures[0]));
    assert_int_equal(calls, 1);
    await(requests_to("/3") == 1);
    server_release(scene.site);
    for (int i = 0; i < 5; i++) {
        assert_int_equal(trawl_future_wait(futures[i], -1)->status, i == 0 || i == 2 ? 0 : 200);
        trawl_future_free(futures[i]);
    }
    assert_requests("/2", 0);
    close_client();
}

static void submit_another(void *next, uint64_t id, const trawl_response *response) {
    (void)id;
    *(trawl_future **)next = trawl_submit(client, response->url);
}

SCENARIO(freeing_the_client_completes_what_is_open) {
    serve("*", .hold = true);
    resolve_name("silent.example", .drop_every = 1);
    open_client("concurrency=2");
    trawl_future *futures[4] = {0};
    futures[0] = trawl_submit(client, full_url("/sent"));
    futures[1] = trawl_submit(client, full_url("silent.example/"));
    futures[2] = trawl_submit(client, full_url("/queued"));
    trawl_future_then(futures[2], submit_another, &futures[3]);
    await(requests_to("/sent") && nameserver_count(scene.names, "silent.example"));
    close_client();
    for (int i = 0; i < 4; i++) {
        assert_false(trawl_future_cancel(futures[i]));
        assert_string_equal(trawl_future_wait(futures[i], 0)->error, "cancelled");
        trawl_future_free(futures[i]);
    }
}

static int lines_in(const char *text) {
    int count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

/* nginx passes them on to a server that answers none until all have come. */
SCENARIO(a_hundred_requests_share_one_http2_connection) {
    nginx_site nginx =
        nginx_start(scene.folder, expanded("gzip off; location / { proxy_pass {site}; }"));
    serve("/page", .body = "text", .hold = true);
    open_client(formatted("cacert=%s", nginx.authority));
    trawl_future *futures[100];
    for (int i = 0; i < 100; i++)
        futures[i] =
            trawl_submit(client, formatted("https://secure.example:%d/page", nginx.tls_port));
    await(requests_to("/page") == 100);
    server_release(scene.site);
    for (int i = 0; i < 100; i++) {
        const trawl_response *response = trawl_future_wait(futures[i], PATIENCE_MS);
        assert_non_null(response);
        assert_string_equal(response->body, "text");
        trawl_future_free(futures[i]);
    }
    close_client();
    await(lines_in(file_text(nginx.access_log)) == 100);
    const char *log = file_text(nginx.access_log);
    const char *first = formatted("%.*s\n", (int)strcspn(log, "\n"), log);
    assert_contains(first, "HTTP/2.0 secure.example /page 200");
    assert_string_equal(log, repeated(first, 100));
}

enum {
    THREADS = 8,
    FUTURES = 100000,
    WINDOW = 20
};

typedef struct {
    int port;
    atomic_int calls[FUTURES + 1]; /* by id, as are these two */
    atomic_bool was_cancelled[FUTURES + 1], cancel_won[FUTURES + 1];
    atomic_int answered, wait_timeouts, transfer_timeouts, faults;
    atomic_uint seeds;
} tally;

static void note_completion(void *context, uint64_t id, const trawl_response *response) {
    tally *all = context;
    all->calls[id]++;
    if (!response->error) {
        all->answered++;
        all->faults += strcmp(response->body, strrchr(response->url, '/')) != 0;
    } else if (strcmp(response->error, "cancelled") == 0) {
        all->was_cancelled[id] = true;
    } else {
        all->transfer_timeouts++;
        all->faults += strcmp(response->error, "timeout") != 0;
    }
}

static void cancel(tally *all, trawl_future *future) {
    all->cancel_won[trawl_future_id(future)] = trawl_future_cancel(future);
}

/* Attaches the handler before or after what may complete the future. */
static void settle(tally *all, trawl_future *future, unsigned *seed) {
    bool attaches_first = rand_r(seed) % 2;
    int choice = rand_r(seed) % 100;
    if (attaches_first)
        all->faults += !trawl_future_then(future, note_completion, all);
    if (choice < 80) {
        cancel(all, future);
    } else if (choice < 90 && !trawl_future_wait(future, choice % 2)) {
        all->wait_timeouts++;
        cancel(all, future);
    } else if (choice < 95) {
        trawl_future_wait(future, -1);
    }
    if (!attaches_first)
        all->faults += !trawl_future_then(future, note_completion, all);
    trawl_future_free(future);
}

static void *submit_many(void *context) {
    tally *all = context;
    unsigned seed = ++all->seeds;
    buffer url = {0};
    for (int done = 0; done < FUTURES / THREADS; done += WINDOW) {
        trawl_future *futures[WINDOW];
        for (int i = 0; i < WINDOW; i++) {
            url.length = 0;
            buffer_printf(&url, "http://127.0.0.1:%d/%d", all->port, rand_r(&seed));
            futures[i] = trawl_submit(client, buffer_text(&url));
        }
        for (int i = WINDOW; i--;)
            settle(all, futures[i], &seed);
    }
    buffer_free(&url);
    return NULL;
}

static bool all_were_called(tally *all) {
    for (int id = 1; id <= FUTURES; id++)
        if (!all->calls[id])
            return false;
    return true;
}

SCENARIO(eight_threads_complete_100000_futures_exactly_once) {
    nginx_site nginx =
        nginx_start(scene.folder, "access_log off; gzip off; keepalive_requests 1000000;"
                                  "location / { return 200 $uri; }"
                                  "location ~ 000$ { limit_rate 1; return 200 $uri; }");
    static tally all;
    all.port = nginx.http_port;
    open_client("concurrency=32", "max-time=200ms");
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, submit_many, &all), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    await(all_were_called(&all));
    close_client();

    int cancelled = 0;
    for (int id = 1; id <= FUTURES; id++) {
        assert_int_equal(all.calls[id], 1);
        assert_int_equal(all.was_cancelled[id], all.cancel_won[id]);
        cancelled += all.was_cancelled[id];
    }
    print_message("%d answered, %d cancelled, %d timed out; %d waits timed out\n", all.answered,
                  cancelled, all.transfer_timeouts, all.wait_timeouts);
    assert_int_equal(all.faults, 0);
    assert_true(all.answered && cancelled && all.transfer_timeouts && all.wait_timeouts);
}
