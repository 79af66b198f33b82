/* Crawls a site into a folder, and prints the counters that moved. It is valid C++ too.
 *     cc crawl.c $(pkg-config --cflags --libs trawl) -o crawl
 *     ./crawl https://example.com/ site */
#include <inttypes.h>
#include <stdio.h>
#include <trawl.h>

static void print_message(void *context, trawl_level level, const char *text) {
    (void)context;
    fprintf(stderr, "%s%s\n", level == TRAWL_WARNING ? "warning: " : "", text);
}

static void print_counters(const trawl *job) {
    const trawl_counter_info *counter;
    for (size_t i = 0; (counter = trawl_counter_at(i)); i++)
        if (trawl_counter(job, counter->name))
            printf("%s %" PRIu64 "\n", counter->name, trawl_counter(job, counter->name));
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: %s URL FOLDER\n", argv[0]);
        return TRAWL_USAGE;
    }
    trawl *job = trawl_new("crawl");
    trawl_on_message(job, print_message, NULL);
    trawl_result result = trawl_add(job, argv[1]);
    if (result == TRAWL_OK)
        result = trawl_set(job, "output", argv[2]);
    if (result == TRAWL_OK)
        result = trawl_set(job, "max-pages", "100");
    if (result == TRAWL_OK)
        result = trawl_run(job);
    if (result == TRAWL_OK)
        print_counters(job);
    else
        fprintf(stderr, "%s\n", trawl_error(job));
    trawl_free(job);
    return (int)result;
}
