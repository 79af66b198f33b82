/* tests/support/outcome.h: what a scenario's crawl left in the folder `scene.output`.
 * Errors: a missing or malformed file fails the running test.
 * Memory: results last until the next command starts.
 * URLs may be short, as scenario.h describes. */
#ifndef TESTS_SUPPORT_OUTCOME_H
#define TESTS_SUPPORT_OUTCOME_H
#include <jansson.h>

#include "tests/support/check.h"

/* An array of the lines, each of which must be a JSON object. */
json_t *parse_json_lines(const char *text);
/* The lines of pages.jsonl. No URL may have two. */
json_t *page_records(void);
json_t *page_record(const char *url);
/* A field as text: a string as it is, "(absent)", or else compact JSON such as 200 or true. */
const char *field_text(const json_t *record, const char *name);
/* How many of the records have this text in this field. */
int count_with(const json_t *records, const char *name, const char *text);

/* Records of `url`, `reason` and `parent`. */
json_t *skipped_records(void);
/* "(not skipped)" for any other URL. */
const char *skipped_reason(const char *url);

/* Exactly these URLs, separated by spaces and in any order, have lines. */
#define assert_pages(urls) check_urls(page_records(), urls, __FILE__, __LINE__)
#define assert_page_count(count) assert_int_equal(json_array_size(page_records()), count)
#define assert_field(url, name, text)                                                              \
    assert_string_equal(field_text(page_record(url), name), expanded(text))
#define assert_skipped(url, reason) assert_string_equal(skipped_reason(url), reason)
#define assert_no_errors() assert_page_count(count_with(page_records(), "error", "(absent)"))
void check_urls(const json_t *records, const char *urls, const char *file, int line);

typedef struct {
    const char *file; /* within the crawl folder */
    size_t offset;
    const char *head; /* the WARC headers; read them with head_value */
    span block;       /* followed by the record's end and a NUL */
    span payload;     /* what follows the HTTP head in the block */
} archived_record;

/* The WARC records in order, from 0; NULL past the last. Each must be one whole gzip member. */
const archived_record *archived_at(size_t index);
/* `type` is "request", "response" and so on. A NULL `url` counts all of the type. */
int archived_count(const char *type, const char *url);
/* There must be exactly one. */
const archived_record *archived(const char *type, const char *url);

/* Whether these bytes are anywhere in the folder, compressed or not. */
bool output_holds(const char *text);
/* Drops what was read, so that it is read again. */
void outcome_forget(void);
#endif
