/* tests/support/cases.h: the public conformance data, read in place from ../shared/cases. */
#ifndef TESTS_SUPPORT_CASES_H
#define TESTS_SUPPORT_CASES_H
#include "parse/base/buffer.h"

/* The path of a file under the cases folder, valid until the next call. When the folder is
 * absent, says so and skips the running test. */
const char *cases_path(const char *relative);

/* The whole file; fails the running test when it cannot be read. The caller frees the buffer. */
buffer read_whole_file(const char *path);
#endif
