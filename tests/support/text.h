/* tests/support/text.h: strings that a test need not free. */
#ifndef TESTS_SUPPORT_TEXT_H
#define TESTS_SUPPORT_TEXT_H
#include "parse/base/buffer.h"

/* These last until the program ends. Call them from the test's thread only. */
__attribute__((format(printf, 1, 2))) char *formatted(const char *format, ...);
char *repeated(const char *text, size_t count);
/* `format` once for each number from `first` to `last`, which replaces every "{n}". */
char *numbered(const char *format, int first, int last);
/* Takes over the buffer's memory and leaves it empty. The bytes are followed by a NUL. */
char *kept(buffer *text);
span kept_span(buffer *bytes);

int occurrences(const char *text, const char *part);
void append_replacing(buffer *target, const char *text, const char *mark, const char *value);
#endif
