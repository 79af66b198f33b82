/* The ceiling for a crawler built on libcurl: fetches all of simweb, one request a host at a time,
 * knowing every address and URL beforehand, and parsing and writing nothing. */
#include <curl/curl.h>
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <sys/epoll.h>

#include "parse/base/memory.h"
#include "parse/base/span.h"
#include "tests/bench/simweb/web.h"

enum {
    /* A multi handle scans its connections for each transfer, so each gets only a few. */
    HOSTS_A_SHARD = 80,
    EVENT_BATCH = 512,
    TIMER_GRAIN_MS = 10
};

typedef struct {
    unsigned address;
    int next_page;
} host;

typedef struct {
    CURLM *multi;
    double due;
    uint32_t index;
    int epoll_fd, pages, hosts_left;
} shard;

static size_t discard(char *bytes, size_t size, size_t count, void *context) {
    (void)bytes, (void)context;
    return size * count;
}

static int on_socket(CURL *easy, curl_socket_t fd, int what, void *context, void *watched) {
    (void)easy;
    shard *owner = context;
    struct epoll_event event = {.events = (what & CURL_POLL_IN ? EPOLLIN : 0) |
                                          (what & CURL_POLL_OUT ? EPOLLOUT : 0),
                                .data.u64 = (uint64_t)owner->index << 32 | (uint32_t)fd};
    int operation = watched ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
    epoll_ctl(owner->epoll_fd, what == CURL_POLL_REMOVE ? EPOLL_CTL_DEL : operation, fd, &event);
    curl_multi_assign(owner->multi, fd, owner);
    return 0;
}

static int on_timer(CURLM *multi, long wait_ms, void *context) {
    (void)multi;
    ((shard *)context)->due = wait_ms < 0 ? INFINITY : now_s() + (double)wait_ms / 1e3;
    return 0;
}

static void fetch_next(shard *owner, CURL *easy, host *site) {
    char url[64];
    if (site->next_page == PAGE_ROBOTS)
        snprintf(url, sizeof url, "http://%u:8080/robots.txt", site->address);
    else
        snprintf(url, sizeof url, "http://%u:8080/p/%d", site->address, site->next_page);
    site->next_page++;
    curl_easy_setopt(easy, CURLOPT_URL, url);
    curl_multi_add_handle(owner->multi, easy);
}

static void start_host(shard *owner, host *site) {
    CURL *easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, discard);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, site);
    owner->hosts_left++;
    fetch_next(owner, easy, site);
}

static void drive(shard *owner, curl_socket_t fd, int readiness) {
    int unused;
    curl_multi_socket_action(owner->multi, fd, readiness, &unused);
    for (CURLMsg *done; (done = curl_multi_info_read(owner->multi, &unused));) {
        if (done->data.result != CURLE_OK)
            errx(1, "%s", curl_easy_strerror(done->data.result));
        CURL *easy = done->easy_handle;
        void *site = NULL;
        curl_easy_getinfo(easy, CURLINFO_PRIVATE, &site);
        curl_multi_remove_handle(owner->multi, easy);
        if (((host *)site)->next_page < owner->pages) {
            fetch_next(owner, easy, site);
        } else {
            curl_easy_cleanup(easy);
            owner->hosts_left--;
        }
    }
}

static void open_shard(shard *owner) {
    owner->multi = curl_multi_init();
    curl_multi_setopt(owner->multi, CURLMOPT_SOCKETFUNCTION, on_socket);
    curl_multi_setopt(owner->multi, CURLMOPT_SOCKETDATA, owner);
    curl_multi_setopt(owner->multi, CURLMOPT_TIMERFUNCTION, on_timer);
    curl_multi_setopt(owner->multi, CURLMOPT_TIMERDATA, owner);
    curl_multi_setopt(owner->multi, CURLMOPT_MAXCONNECTS, (long)HOSTS_A_SHARD);
}

/* Returns whether any host has pages left. */
static bool run_timers(shard *shards, size_t count) {
    bool busy = false;
    double now = now_s();
    for (shard *owner = shards; owner < shards + count; owner++) {
        if (owner->due <= now) {
            owner->due = INFINITY;
            drive(owner, CURL_SOCKET_TIMEOUT, 0);
        }
        busy |= owner->hosts_left > 0;
    }
    return busy;
}

static void run(int epoll_fd, shard *shards, size_t count) {
    while (run_timers(shards, count)) {
        struct epoll_event events[EVENT_BATCH];
        int ready = epoll_wait(epoll_fd, events, EVENT_BATCH, TIMER_GRAIN_MS);
        for (int i = 0; i < ready; i++)
            drive(&shards[events[i].data.u64 >> 32], (int)(events[i].data.u64 & UINT32_MAX),
                  events[i].events & EPOLLOUT ? CURL_CSELECT_OUT : CURL_CSELECT_IN);
    }
}

int main(int argc, char **argv) {
    uint64_t host_count, pages;
    if (argc != 3 || !span_to_number(span_of(argv[1]), &host_count) ||
        !span_to_number(span_of(argv[2]), &pages))
        errx(2, "usage: ceiling HOSTS PAGES");
    curl_global_init(CURL_GLOBAL_DEFAULT);
    int epoll_fd = epoll_create1(0);
    size_t shard_count = host_count / HOSTS_A_SHARD + 1;
    shard *shards = memory_zeroed(shard_count, sizeof *shards);
    host *hosts = memory_zeroed(host_count, sizeof *hosts);
    for (uint32_t i = 0; i < shard_count; i++) {
        shards[i] = (shard){.due = INFINITY, .index = i, .epoll_fd = epoll_fd, .pages = (int)pages};
        open_shard(&shards[i]);
    }
    for (unsigned i = 0; i < host_count; i++) {
        hosts[i] = (host){FIRST_ADDRESS + i, PAGE_ROBOTS};
        start_host(&shards[i / HOSTS_A_SHARD], &hosts[i]);
    }
    run(epoll_fd, shards, shard_count);
    for (size_t i = 0; i < shard_count; i++)
        curl_multi_cleanup(shards[i].multi);
    free(shards);
    free(hosts);
    return 0;
}
