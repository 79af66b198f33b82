/* storage/ledger.h: applies the journal's calls to a folder, and commits them. For storage/ only.
 * Thread: one at a time. Errors: after one, only ledger_close may follow.
 * Memory: text is borrowed until the next ledger_flush or ledger_commit. */
#ifndef STORAGE_LEDGER_H
#define STORAGE_LEDGER_H
#include "storage/folder_private.h"
#include "storage/journal.h"

typedef struct ledger ledger;

/* Every later failure is described in `error` too. */
ledger *ledger_open(folder *crawl, problem *error);
/* Drops what was not committed. Accepts NULL. */
void ledger_close(ledger *book);

/* What the next commit will record, for the caller to amend. */
commit_record *ledger_record(ledger *book);

bool ledger_add(ledger *book, const url_row *row);
bool ledger_replace(ledger *book, const url_row *row, skip_reason old_reason);
bool ledger_change(ledger *book, const url_row *row, url_state old_state, skip_reason old_reason);
/* Only reads the page's capture. */
bool ledger_finish(ledger *book, const journal_page *page);
bool ledger_note(ledger *book, folder_pair note);

bool ledger_flush(ledger *book);
bool ledger_commit(ledger *book);
#endif
