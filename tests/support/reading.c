#include "tests/support/reading.h"

#include "tests/support/text.h"

static document *page;
static content *reader;

content *read_html_bytes(span html) {
    if (!page) {
        page = document_new();
        reader = content_new();
    }
    document_load(
        page, &(document_input){
                  .url = SPAN("http://site.example/docs/page"),
                  .head = SPAN("HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n"),
                  .body = source_of(html)});
    content_load(reader, page);
    return reader;
}

content *read_html(const char *html) {
    return read_html_bytes(span_of(html));
}

document *document_being_read(void) {
    return page;
}

const char *main_text_of(const char *html) {
    span text = content_text(read_html(html), CONTENT_MAIN);
    return formatted("%.*s", SPAN_ARGS(text));
}

const char *whole_markdown_of(const char *html) {
    span markdown = content_markdown(read_html(html), CONTENT_WHOLE);
    return formatted("%.*s", SPAN_ARGS(markdown));
}
