/* A WACZ 1.1.1 package. It holds only the chosen captures, so a filter also keeps a page private.
 */
#include <time.h>

#include "storage/export/captures.h"
#include "storage/export/zip_part.h"

#define ARCHIVE_FOLDER "archive/"
#define PAGES_HEADER "{\"format\":\"json-pages-1.0\",\"id\":\"pages\",\"title\":\"All Pages\"}\n"

typedef struct {
    export_task *task;
    problem *error;
    zip_part **parts; /* in the order of the ZIP file */
    size_t count, capacity;
    capture_index index;
    json_t *manifest;
    uint32_t main_page_depth;
    buffer text;
} package;

static zip_part *add_part(package *all, const char *name, const char *path) {
    zip_part *part = zip_part_new(all->task->crawl, name, path, all->error);
    all->parts = memory_grow(all->parts, &all->capacity, all->count + 1, sizeof(zip_part *));
    if (part)
        all->parts[all->count++] = part;
    return part;
}

static zip_part *last_part(const package *all) {
    return all->parts[all->count - 1];
}

/* A copy of a crawl folder has files of the same names, so a later folder's get its number. */
static void begin_warc(package *all, size_t folder_index, const warc_record *first) {
    all->text.length = 0;
    buffer_append(&all->text, SPAN(ARCHIVE_FOLDER));
    if (folder_index)
        buffer_printf(&all->text, "%zu-", folder_index + 1);
    buffer_append(&all->text, capture_file_name(first));
    add_part(all, buffer_text(&all->text),
             path_join(reader_path(collection_reader(all->task->crawl, folder_index)), first->file)
                 .text);
}

static bool add_capture(void *context, size_t folder_index, const warc_record *record,
                        problem *error) {
    package *all = context;
    if (record->offset == 0)
        begin_warc(all, folder_index, record);
    if (!all->count)
        return problem_set(error, "%s is damaged: it has no warcinfo record", record->file);
    zip_part *warc = last_part(all);
    uint64_t offset = zip_part_length(warc);
    zip_part_take(warc, record->offset, record->compressed_length);
    return capture_index_add(&all->index, record,
                             span_of(zip_part_name(warc) + strlen(ARCHIVE_FOLDER)), offset);
}

static bool write_line(void *part, span line, problem *error) {
    (void)error; /* the part has it */
    return zip_part_write(part, line);
}

static bool write_json(package *all, json_t *value) {
    all->text.length = 0;
    json_append_line(value, &all->text);
    return zip_part_write(last_part(all), buffer_span(&all->text));
}

static bool add_archives(package *all) {
    return capture_index_open(&all->index, all->task->crawl, all->error) &&
           captures_walk(all->task, add_capture, all, all->error) &&
           add_part(all, "indexes/index.cdxj", NULL) &&
           capture_index_write(&all->index, write_line, last_part(all));
}

static bool list_page(void *context, const collection_entry *entry, problem *error) {
    (void)error; /* the part has it */
    package *all = context;
    const page_record *record = &entry->record;
    if (!record_is_html(record) || !task_wants_body(all->task, record))
        return true;
    json_t *page =
        json_pack("{s:o, s:o}", "url", json_text(record->url), "ts", json_text(record->fetched_at));
    if (record->title.length)
        json_object_set_new(page, "title", json_text(record->title));
    /* A page's line may come before that of the page that links to it. */
    if (!json_object_get(all->manifest, "mainPageUrl") || record->depth < all->main_page_depth) {
        all->main_page_depth = record->depth;
        json_object_set_new(all->manifest, "title",
                            json_text(record->title.length ? record->title : record->url));
        json_object_set_new(all->manifest, "mainPageUrl", json_text(record->url));
        json_object_set_new(all->manifest, "mainPageDate", json_text(record->fetched_at));
    }
    return write_json(all, page);
}

static bool add_pages(package *all) {
    return add_part(all, "pages/pages.jsonl", NULL) &&
           zip_part_write(last_part(all), SPAN(PAGES_HEADER)) &&
           collection_scan(all->task->crawl, all->task->filter, list_page, all, all->error);
}

static bool add_manifests(package *all) {
    json_t *resources = json_array();
    json_object_set_new(all->manifest, "resources", resources);
    for (size_t i = 0; i < all->count; i++) {
        const char *hash = zip_part_seal(all->parts[i]), *path = zip_part_name(all->parts[i]);
        if (!hash)
            return false;
        json_array_append_new(resources,
                              json_pack("{s:s, s:s, s:s, s:I}", "name", strchr(path, '/') + 1,
                                        "path", path, "hash", hash, "bytes",
                                        (json_int_t)zip_part_length(all->parts[i])));
    }
    if (!add_part(all, "datapackage.json", NULL) || !write_json(all, json_incref(all->manifest)))
        return false;
    const char *hash = zip_part_seal(last_part(all));
    return hash && add_part(all, "datapackage-digest.json", NULL) &&
           write_json(all, json_pack("{s:s, s:s}", "path", "datapackage.json", "hash", hash)) &&
           zip_part_seal(last_part(all));
}

static bool write_zip(package *all, const char *path) {
    const char *shown = output_is_stream(all->task->target.path) ? path : all->task->target.path;
    zip_t *archive = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    if (!archive)
        return problem_set(all->error, "cannot write %s", shown);
    bool done = true;
    /* A reader fetches records by their byte ranges, so the WARC files are only stored. */
    for (size_t i = 0; done && i < all->count; i++)
        done = zip_part_add_to(
            all->parts[i], archive,
            !span_starts_with(span_of(zip_part_name(all->parts[i])), SPAN(ARCHIVE_FOLDER)));
    if (done && zip_close(archive) == 0)
        return true;
    bool explained = false;
    for (size_t i = 0; i < all->count; i++)
        explained |= zip_part_failed(all->parts[i]);
    if (!explained)
        problem_set(all->error, "cannot write %s: %s", shown, zip_strerror(archive));
    zip_discard(archive);
    return false;
}

static json_t *new_manifest(void) {
    char created[32];
    struct tm parts;
    time_t now = time(NULL);
    strftime(created, sizeof created, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &parts));
    return json_pack("{s:s, s:s, s:s, s:s}", "profile", "data-package", "wacz_version", "1.1.1",
                     "software", "trawl " TRAWL_VERSION_TEXT, "created", created);
}

bool export_wacz(export_task *task, problem *error) {
    package all = {.task = task, .error = error, .manifest = new_manifest()};
    output *file = output_open(task->target, error);
    const char *draft = file ? output_draft(file, error) : NULL;
    bool done = draft && add_archives(&all) && add_pages(&all) && add_manifests(&all) &&
                write_zip(&all, draft) && output_finish(file, error);
    if (done && !output_is_stream(task->target.path) &&
        !span_ends_with(span_of(task->target.path), SPAN(".wacz")))
        task_warn(task, "replay tools expect the name to end with .wacz");
    output_free(file);
    capture_index_close(&all.index);
    for (size_t i = 0; i < all.count; i++)
        zip_part_free(all.parts[i]);
    free(all.parts);
    json_decref(all.manifest);
    buffer_free(&all.text);
    return done;
}
