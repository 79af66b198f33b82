#include "storage/ledger.h"

#include <errno.h>
#include <inttypes.h>

#include "storage/row_batch.h"

enum {
    FOUND,
    PARENTS,
    REPLACEMENTS,
    CHANGES,
    TABLE_COUNT
};

/* Keys that are left out count up from 1, as the commit record does. */
static const char *const tables[TABLE_COUNT] = {
    [FOUND] = "found(url, parent, depth, flags, hops, trail, reason, detail)",
    [PARENTS] = "parents(url)",
    [REPLACEMENTS] = "replacements(id, url)",
    [CHANGES] = "changes(id, state, reason, detail, status, line_length, etag, last_modified)",
};

struct ledger {
    folder *crawl;
    problem *error;
    commit_record record;
    row_batch batches[TABLE_COUNT];
    bool in_transaction;
    buffer last_parent;
    buffer lines; /* the one being made; for a stream, all since the last flush */
    buffer piece;
    file_name warc_name;
};

ledger *ledger_open(folder *crawl, problem *error) {
    ledger *book = memory_zeroed(1, sizeof *book);
    book->crawl = crawl;
    book->error = error;
    book->record = crawl->committed;
    book->warc_name = state_file_name(&book->record, book->record.warc_count);
    for (size_t i = 0; !crawl->write_stream && i < TABLE_COUNT; i++)
        if (!row_batch_open(&book->batches[i], &crawl->db, tables[i], error)) {
            ledger_close(book);
            return NULL;
        }
    return book;
}

void ledger_close(ledger *book) {
    if (!book)
        return;
    for (size_t i = 0; i < TABLE_COUNT; i++)
        row_batch_close(&book->batches[i]);
    folder *crawl = book->crawl;
    folder_roll_back(crawl);
    /* For other programs, which must not meet half a record; a resume would cut it anyway. What was
     * synced stays, since a commit that reported a failure may yet prove durable. */
    problem ignored;
    append_file_cut(&crawl->lines, &ignored);
    if (crawl->warc.fd >= 0 && !crawl->warc.synced.length)
        disk_remove(crawl->seam, crawl->warc.path.text, &ignored);
    else
        append_file_cut(&crawl->warc, &ignored);
    buffer_free(&book->last_parent);
    buffer_free(&book->lines);
    buffer_free(&book->piece);
    free(book);
}

commit_record *ledger_record(ledger *book) {
    return &book->record;
}

static bool begin(ledger *book) {
    if (!book->in_transaction)
        book->in_transaction = book->crawl->write_stream ||
                               state_run(&book->crawl->db, "BEGIN IMMEDIATE", book->error);
    return book->in_transaction;
}

static bool insert(ledger *book, size_t table, const cell *row) {
    return begin(book) && row_batch_add(&book->batches[table], row, book->error);
}

static skip_reason reason_of(const url_row *row) {
    return row->state == URL_SKIPPED ? row->reason : SKIP_NONE;
}

static void count_in(ledger *book, const url_row *row) {
    if (row->flags & URL_UNLISTED)
        return;
    book->record.totals.states[row->state]++;
    book->record.totals.reasons[reason_of(row)] += reason_of(row) != SKIP_NONE;
}

static void count_out(ledger *book, const url_row *row, url_state state, skip_reason reason) {
    if (row->flags & URL_UNLISTED)
        return;
    folder_totals *totals = &book->record.totals;
    totals->states[state] -= totals->states[state] > 0;
    totals->reasons[reason] -= totals->reasons[reason] > 0;
}

/* A page's links arrive together, so remembering one parent saves nearly all repeats. */
static bool add_parent(ledger *book, span parent) {
    if (!parent.length || span_equal(parent, buffer_span(&book->last_parent)))
        return true;
    book->last_parent.length = 0;
    buffer_append(&book->last_parent, parent);
    book->record.last_parent++;
    return insert(book, PARENTS, (cell[]){text_cell(parent)});
}

bool ledger_add(ledger *book, const url_row *row) {
    if (row->id != ++book->record.totals.last_id)
        return problem_set(book->error, "internal error: row %" PRIu64 " came in place of %" PRIu64,
                           row->id, book->record.totals.last_id);
    count_in(book, row);
    return add_parent(book, row->parent) &&
           insert(book, FOUND,
                  (cell[]){text_cell(row->url),
                           number_cell(row->parent.length ? book->record.last_parent : 0),
                           number_cell(row->depth), number_cell(row->flags), number_cell(row->hops),
                           number_cell(row->trail), number_cell(reason_of(row)),
                           text_cell(row->detail)});
}

bool ledger_replace(ledger *book, const url_row *row, skip_reason old_reason) {
    count_out(book, row, old_reason ? URL_SKIPPED : URL_QUEUED, old_reason);
    return ledger_add(book, row) &&
           insert(book, REPLACEMENTS, (cell[]){number_cell(row->id), text_cell(row->url)});
}

static bool log_change(ledger *book, const journal_page *page, size_t line_length) {
    const url_row *row = page->row;
    if (!row->id || row->id > book->record.totals.last_id)
        return problem_set(book->error, "internal error: there is no row %" PRIu64, row->id);
    count_in(book, row);
    book->record.last_change++;
    return insert(book, CHANGES,
                  (cell[]){number_cell(row->id), number_cell(row->state),
                           number_cell(reason_of(row)), text_cell(row->detail),
                           number_cell((uint64_t)page->status), number_cell(line_length),
                           text_cell(page->etag), text_cell(page->last_modified)});
}

bool ledger_change(ledger *book, const url_row *row, url_state old_state, skip_reason old_reason) {
    count_out(book, row, old_state, old_reason);
    return log_change(book, &(journal_page){.row = row}, 0);
}

static bool copy_to_warc(ledger *book, const blob *records) {
    source from = blob_source(records);
    uint64_t offset = 0;
    for (span piece; (piece = source_next(&from, &offset, &book->piece)).length;)
        if (!append_file_add(&book->crawl->warc, piece, book->error))
            return false;
    return offset == from.length || !scratch_failed(records->space, book->error);
}

static bool start_warc_file(ledger *book) {
    folder *crawl = book->crawl;
    /* The commit settles the full file, and leaves a resume only one new file to look for. */
    if (crawl->warc.fd >= 0 && !ledger_commit(book))
        return false;
    append_file_close(&crawl->warc);
    uint64_t number = ++book->record.warc_count;
    book->warc_name = state_file_name(&book->record, number);
    file_path directory = path_join(crawl->root.text, WARC_DIRECTORY);
    if (!disk_make_directory(crawl->seam, directory.text, book->error) ||
        !append_file_create(&crawl->warc, crawl->seam, folder_file_path(crawl, number).text,
                            book->error) ||
        !disk_sync_path(crawl->seam, directory.text, book->error))
        return false;
    warc_writer *writer = warc_writer_new(NULL);
    blob info;
    warc_write_info(writer, book->warc_name.text + sizeof WARC_DIRECTORY, unix_ms_now(), &info);
    warc_writer_free(writer);
    bool written = copy_to_warc(book, &info);
    blob_clear(&info);
    return written;
}

static bool archive(ledger *book, const blob *records, uint64_t *offset) {
    append_file *warc = &book->crawl->warc;
    if ((warc->fd < 0 || warc->length >= book->crawl->warc_limit) && !start_warc_file(book))
        return false;
    *offset = warc->length;
    return copy_to_warc(book, records);
}

/* `warc_offset` is 0, where a warcinfo record stands, for a page without a capture. */
static bool add_line(ledger *book, span object, uint64_t warc_offset, size_t *length) {
    buffer *lines = &book->lines;
    size_t start = lines->length;
    buffer_append(lines, object);
    if (warc_offset) {
        lines->length--; /* the closing brace */
        buffer_printf(lines, "%s\"warc_file\":\"%s\",\"warc_offset\":%" PRIu64 "}",
                      object.length > 2 ? "," : "", book->warc_name.text, warc_offset);
    }
    buffer_push(lines, '\n');
    *length = lines->length - start;
    if (book->crawl->write_stream)
        return true;
    bool added = append_file_add(&book->crawl->lines, buffer_span(lines), book->error);
    buffer_recycle(lines);
    return added;
}

bool ledger_finish(ledger *book, const journal_page *page) {
    uint64_t warc_offset = 0;
    if (page->capture && page->capture->records.length && !book->crawl->write_stream &&
        !archive(book, &page->capture->records, &warc_offset))
        return false;
    book->record.totals.bytes += page->received;
    if (!page->row)
        return true;
    size_t line_length = 0;
    if (page->line.length && !add_line(book, page->line, warc_offset, &line_length))
        return false;
    book->record.totals.responses += line_length && page->status;
    count_out(book, page->row, URL_QUEUED, SKIP_NONE);
    return log_change(book, page, line_length);
}

bool ledger_note(ledger *book, folder_pair note) {
    return book->crawl->write_stream ||
           (begin(book) && state_write_note(&book->crawl->db, note, book->error));
}

bool ledger_flush(ledger *book) {
    folder *crawl = book->crawl;
    for (size_t i = 0; i < TABLE_COUNT; i++)
        if (!row_batch_flush(&book->batches[i], book->error))
            return false;
    if (book->lines.length &&
        !crawl->write_stream(crawl->stream_context, buffer_span(&book->lines)))
        return disk_problem(book->error, "write", "the output", errno);
    buffer_recycle(&book->lines);
    return append_file_flush(&crawl->warc, book->error) &&
           append_file_flush(&crawl->lines, book->error);
}

static bool settle(ledger *book, append_file *file, uint64_t number) {
    return file->fd < 0 ||
           (append_file_sync(file, book->error) &&
            state_write_file(&book->crawl->db, &book->record, number, file->synced, book->error));
}

bool ledger_commit(ledger *book) {
    folder *crawl = book->crawl;
    if (!begin(book) || !ledger_flush(book) ||
        !settle(book, &crawl->warc, book->record.warc_count) || !settle(book, &crawl->lines, 0))
        return false;
    book->in_transaction = false;
    return folder_commit(crawl, book->record, book->error);
}
