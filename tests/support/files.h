/* tests/support/files.h: temporary folders and their files. A failure fails the running test.
 * Memory: returned texts last until the program ends. */
#ifndef TESTS_SUPPORT_FILES_H
#define TESTS_SUPPORT_FILES_H
#include "parse/base/span.h"

const char *make_temporary_folder(void);
void remove_tree(const char *path);
bool file_exists(const char *path);
/* Makes the missing folders on the way. */
void put_file(const char *path, span contents);
const char *file_text(const char *path);
/* Every file under `path`, one after another, with .gz files inflated. */
span tree_bytes(const char *path);

/* Inflates the gzip member at the start of `packed`, and returns its packed length. */
size_t inflate_member(span packed, span *out);
#endif
