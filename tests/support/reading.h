/* tests/support/reading.h: HTML in, content out, for tests of parse/content/.
 * Memory: there is one reader, and its results last until the next page. */
#ifndef TESTS_SUPPORT_READING_H
#define TESTS_SUPPORT_READING_H
#include "parse/content/content.h"

/* As if http://site.example/docs/page had sent it in UTF-8. */
content *read_html(const char *html);
content *read_html_bytes(span html);
/* Of the page last read. */
document *document_being_read(void);
/* Both are C strings that last until the program ends. */
const char *main_text_of(const char *html);
const char *whole_markdown_of(const char *html);
#endif
