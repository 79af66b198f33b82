/* Prints the records of the pages that hold a word, each with a count, and stays out of a path.
 *     cc handlers.c $(pkg-config --cflags --libs trawl) -o handlers
 *     ./handlers https://example.com/ domain /archive/ */
#include <stdio.h>
#include <string.h>
#include <trawl.h>

static const char *avoid_path(void *path, const char *url, const char *parent, unsigned depth) {
    (void)parent, (void)depth;
    return strstr(url, path) ? "we stay out of that path" : NULL;
}

/* Many threads run this at once, so it shares nothing that changes. */
static const char *count_word(void *word, const trawl_response *response, trawl_page *page) {
    unsigned count = 0;
    for (const char *at = response->body; (at = strstr(at, word)); at++)
        count++;
    if (!count)
        return "it lacks the word";
    char number[16];
    snprintf(number, sizeof number, "%u", count);
    trawl_page_set_json(page, "count", number);
    return NULL;
}

static bool print_records(void *context, const char *bytes, size_t length) {
    (void)context;
    return fwrite(bytes, 1, length, stdout) == length;
}

int main(int argc, char **argv) {
    if (argc != 4 || !*argv[2]) {
        fprintf(stderr, "usage: %s URL WORD PATH\n", argv[0]);
        return TRAWL_USAGE;
    }
    trawl *job = trawl_new("crawl");
    trawl_on_output(job, print_records, NULL);
    trawl_add_page_handler(job, count_word, argv[2]);
    trawl_add_admit_handler(job, avoid_path, argv[3]);
    trawl_result result = trawl_add(job, argv[1]);
    if (result == TRAWL_OK)
        result = trawl_set(job, "output", "-");
    if (result == TRAWL_OK)
        result = trawl_run(job);
    if (result != TRAWL_OK)
        fprintf(stderr, "%s\n", trawl_error(job));
    trawl_free(job);
    return (int)result;
}
