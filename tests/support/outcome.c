#include "tests/support/outcome.h"

#include <glob.h>
#include <sqlite3.h>

#include "tests/support/cases.h"
#include "tests/support/scenario.h"

static struct {
    json_t *parsed; /* owns every array that was handed out */
    json_t *pages;
    archived_record *records;
    size_t record_count, record_capacity;
} known;

void outcome_forget(void) {
    json_decref(known.parsed);
    free(known.records);
    memset(&known, 0, sizeof known);
}

static json_t *owned(json_t *value) {
    if (!known.parsed)
        known.parsed = json_array();
    json_array_append_new(known.parsed, value);
    return value;
}

json_t *parse_json_lines(const char *text) {
    json_t *records = owned(json_array());
    span rest = span_of(text);
    assert_true(!rest.length || span_ends_with(rest, SPAN("\n")));
    while (rest.length) {
        span line = span_cut(&rest, '\n');
        json_error_t error = {0};
        json_t *record =
            json_loadb(line.data, line.length, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);
        if (!json_is_object(record))
            fail_msg("not a JSON object (%s): %.*s", error.text, SPAN_ARGS(line));
        json_array_append_new(records, record);
    }
    return records;
}

static json_t *index_by_url(const json_t *records) {
    json_t *index = owned(json_object());
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_t *record = json_array_get(records, i);
        const char *url = field_text(record, "url");
        if (json_object_get(index, url))
            fail_msg("%s has two records", url);
        json_object_set(index, url, record);
    }
    return index;
}

json_t *page_records(void) {
    if (!known.pages) {
        known.pages = parse_json_lines(file_text(formatted("%s/pages.jsonl", scene.output)));
        index_by_url(known.pages);
    }
    return known.pages;
}

json_t *page_record(const char *url) {
    json_t *record = json_object_get(index_by_url(page_records()), full_url(url));
    if (!record)
        fail_msg("%s has no line in pages.jsonl", full_url(url));
    return record;
}

const char *field_text(const json_t *record, const char *name) {
    const json_t *value = json_object_get(record, name);
    if (!value || json_is_string(value))
        return value ? json_string_value(value) : "(absent)";
    char *json = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    const char *text = formatted("%s", json);
    free(json);
    return text;
}

int count_with(const json_t *records, const char *name, const char *text) {
    int count = 0;
    for (size_t i = 0; i < json_array_size(records); i++)
        count += strcmp(field_text(json_array_get(records, i), name), text) == 0;
    return count;
}

static int append_line(void *lines, int count, char **values, char **names) {
    (void)count;
    (void)names;
    buffer_printf(lines, "%s\n", values[0]);
    return SQLITE_OK;
}

json_t *skipped_records(void) {
    sqlite3 *state = NULL;
    buffer lines = {0};
    sqlite3_open_v2(formatted("%s/state.db", scene.output), &state, SQLITE_OPEN_READONLY, NULL);
    int result = sqlite3_exec(state,
                              "SELECT json_object('url', url, 'reason', reason, 'parent', parent)"
                              " FROM urls WHERE state = 'skipped'",
                              append_line, &lines, NULL);
    sqlite3_close(state);
    assert_string_equal(sqlite3_errstr(result), sqlite3_errstr(SQLITE_OK));
    return parse_json_lines(kept(&lines));
}

const char *skipped_reason(const char *url) {
    const json_t *record = json_object_get(index_by_url(skipped_records()), full_url(url));
    return record ? field_text(record, "reason") : "(not skipped)";
}

void check_urls(const json_t *records, const char *urls, const char *file, int line) {
    json_t *left = index_by_url(records);
    bool same = true;
    for (span rest = span_trim(span_of(urls)); rest.length;) {
        span word = span_cut(&rest, ' ');
        const char *url = full_url(formatted("%.*s", SPAN_ARGS(word)));
        if (json_object_del(left, url) != 0) {
            print_error("missing: %s\n", url);
            same = false;
        }
    }
    for (void *extra = json_object_iter(left); extra; extra = json_object_iter_next(left, extra))
        print_error("unexpected: %s\n", json_object_iter_key(extra));
    if (!same || json_object_size(left))
        _fail(file, line);
}

/* What follows the first empty line; nothing when there is none. */
static span after_head(span text) {
    const char *end = memmem(text.data, text.length, "\r\n\r\n", 4);
    return span_skip(text, end ? (size_t)(end - text.data) + 4 : text.length);
}

static archived_record parse_record(span member) {
    assert_true(span_starts_with(member, SPAN("WARC/1.1\r\n")));
    span rest = after_head(member);
    archived_record record = {
        .head = formatted("%.*s", (int)(member.length - rest.length), member.data)};
    uint64_t length = 0;
    assert_true(span_to_number(head_value(record.head, "Content-Length"), &length));
    assert_span_equal(span_skip(rest, length), "\r\n\r\n");
    record.block = span_first(rest, length);
    record.payload = after_head(record.block);
    return record;
}

static void read_warc_file(const char *path) {
    buffer packed = read_whole_file(path);
    for (size_t offset = 0; offset < packed.length;) {
        span member;
        size_t length = inflate_member(span_skip(buffer_span(&packed), offset), &member);
        archived_record record = parse_record(member);
        record.file = formatted("%s", path + strlen(scene.output) + 1);
        record.offset = offset;
        known.records = memory_grow(known.records, &known.record_capacity, known.record_count + 1,
                                    sizeof record);
        known.records[known.record_count++] = record;
        offset += length;
    }
    buffer_free(&packed);
}

const archived_record *archived_at(size_t index) {
    glob_t found;
    if (!known.records &&
        glob(formatted("%s/warc/*.warc.gz", scene.output), 0, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++)
            read_warc_file(found.gl_pathv[i]);
        globfree(&found);
    }
    return index < known.record_count ? &known.records[index] : NULL;
}

static int find_archived(const char *type, const char *url, const archived_record **last) {
    span target = span_of(url ? full_url(url) : NULL);
    int count = 0;
    const archived_record *record;
    for (size_t i = 0; (record = archived_at(i)); i++)
        if (span_equal(head_value(record->head, "WARC-Type"), span_of(type)) &&
            (!url || span_equal(head_value(record->head, "WARC-Target-URI"), target))) {
            *last = record;
            count++;
        }
    return count;
}

int archived_count(const char *type, const char *url) {
    const archived_record *last;
    return find_archived(type, url, &last);
}

const archived_record *archived(const char *type, const char *url) {
    const archived_record *record = NULL;
    int count = find_archived(type, url, &record);
    if (count != 1)
        fail_msg("the WARC has %d %s records of %s", count, type, url);
    return record;
}

bool output_holds(const char *text) {
    span all = tree_bytes(scene.output);
    return memmem(all.data, all.length, text, strlen(text)) != NULL;
}
