/* Fetches URLs side by side, and prints each outcome as it comes. Cancels one that is too slow.
 *     cc futures.c $(pkg-config --cflags --libs trawl) -o futures
 *     ./futures https://example.com/ https://example.org/ */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <trawl.h>

enum {
    PATIENCE_MS = 30000
};

static void print_outcome(void *url, uint64_t id, const trawl_response *response) {
    if (response->error)
        printf("%" PRIu64 " %s %s\n", id, (char *)url, response->error);
    else
        printf("%" PRIu64 " %s %d %s, %zu bytes\n", id, (char *)url, response->status,
               response->type, response->length);
}

int main(int argc, char **argv) {
    const char *options[] = {"concurrency=50", "max-body=10M", NULL};
    char error[256] = "out of memory";
    trawl_future **futures = calloc((size_t)argc, sizeof(trawl_future *));
    trawl_client *client = futures ? trawl_client_new(options, error, sizeof error) : NULL;
    if (!client) {
        fprintf(stderr, "%s\n", error);
        free(futures);
        return 1;
    }
    for (int i = 1; i < argc; i++) {
        futures[i] = trawl_submit(client, argv[i]);
        trawl_future_then(futures[i], print_outcome, argv[i]);
    }
    for (int i = 1; i < argc; i++) {
        if (!trawl_future_wait(futures[i], PATIENCE_MS))
            trawl_future_cancel(futures[i]);
        trawl_future_free(futures[i]);
    }
    trawl_client_free(client); /* waits for a handler that is still printing */
    free(futures);
    return 0;
}
