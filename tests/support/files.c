#include "tests/support/files.h"

#include <fts.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#include "tests/support/cases.h"
#include "tests/support/check.h"
#include "tests/support/text.h"

const char *make_temporary_folder(void) {
    const char *parent = getenv("TMPDIR");
    char *path = formatted("%s/trawl-test-XXXXXX", parent ? parent : "/tmp");
    assert_non_null(mkdtemp(path));
    return path;
}

static FTS *walk_tree(const char *path) {
    char *roots[] = {formatted("%s", path), NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    assert_non_null(walk);
    return walk;
}

void remove_tree(const char *path) {
    FTS *walk = walk_tree(path);
    for (FTSENT *entry; (entry = fts_read(walk));)
        if (entry->fts_info != FTS_D)
            remove(entry->fts_path);
    fts_close(walk);
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

void put_file(const char *path, span contents) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        mkdir(formatted("%.*s", (int)(slash - path), path), 0755);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    if (contents.length)
        assert_int_equal(fwrite(contents.data, contents.length, 1, file), 1);
    assert_int_equal(fclose(file), 0);
}

const char *file_text(const char *path) {
    buffer contents = read_whole_file(path);
    return kept(&contents);
}

size_t inflate_member(span packed, span *out) {
    enum {
        GZIP_ONLY = 16 + MAX_WBITS,
        STEP = 2048
    };
    z_stream stream = {.next_in = (const Bytef *)packed.data, .avail_in = (uInt)packed.length};
    buffer plain = {0};
    int result = inflateInit2(&stream, GZIP_ONLY);
    while (result == Z_OK) {
        stream.next_out = (Bytef *)buffer_reserve(&plain, STEP);
        stream.avail_out = STEP;
        result = inflate(&stream, Z_NO_FLUSH);
        plain.length += STEP - stream.avail_out;
    }
    inflateEnd(&stream);
    *out = kept_span(&plain);
    assert_int_equal(result, Z_STREAM_END);
    return packed.length - stream.avail_in;
}

static void append_file(buffer *all, const char *path) {
    buffer contents = read_whole_file(path);
    span rest = buffer_span(&contents);
    if (span_ends_with(span_of(path), SPAN(".gz")))
        for (span member; rest.length; buffer_append(all, member))
            rest = span_skip(rest, inflate_member(rest, &member));
    buffer_append(all, rest);
    buffer_free(&contents);
}

span tree_bytes(const char *path) {
    assert_true(file_exists(path));
    buffer all = {0};
    FTS *walk = walk_tree(path);
    for (FTSENT *entry; (entry = fts_read(walk));)
        if (entry->fts_info == FTS_F)
            append_file(&all, entry->fts_path);
    fts_close(walk);
    return kept_span(&all);
}
