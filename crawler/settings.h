/* crawler/settings.h: the values of a job's options, parsed and range-checked.
 * Thread: constant, and so free to share, once the job has started its threads. */
#ifndef CRAWLER_SETTINGS_H
#define CRAWLER_SETTINGS_H
#include "storage/folder.h"

/* The value of a number, size or duration that has no default and was not given. */
#define UNSET INT64_C(-1)

typedef struct {
    char **items;
    size_t count, capacity;
} text_list;

enum {
    SCOPE_PREFIX,
    SCOPE_HOST,
    SCOPE_DOMAIN,
    SCOPE_ANY
};
enum {
    PRIVATE_SEEDS,
    PRIVATE_ALLOW,
    PRIVATE_DENY
};
enum {
    FIELD_LINKS = 1 << 0,
    FIELD_HEADERS = 1 << 1
};

/* Each field has its option's name. Durations are milliseconds; a text that was not given is NULL;
 * a comma-separated option is split into its list. */
typedef struct {
    text_list seeds;
    char *output;
    int64_t concurrency, per_host, per_ip, delay, workers, reactors;
    int64_t depth, max_pages, max_pages_per_host, max_bytes, max_duration, limit_rate;
    text_list accept_type;
    int64_t max_body, timeout, connect_timeout, max_time, retries;
    int scope;
    text_list include, exclude, strip_param;
    int64_t trap_limit;
    bool requisites, no_sitemaps, ignore_robots;
    char *contact, *robots_agent;
    int private_addresses;
    text_list header;
    char *user_agent, *user, *cookie, *proxy;
    bool insecure;
    char *cacert;
    text_list resolve;
    char *dns_servers;
    bool no_bodies;
    unsigned fields;
    bool retry_failed, quiet, verbose;
} settings;

/* The options that a crawl folder keeps. A secret is kept only as the fact that it was given. */
typedef struct {
    folder_pair *items;
    size_t count, capacity;
} saved_options;

/* Whether the value of a request header given with -H is a secret. */
bool header_is_secret(span name);
void saved_options_free(saved_options *saved);
#endif
