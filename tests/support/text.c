#include "tests/support/text.h"

#include <stdio.h>

static struct {
    char **items;
    size_t count, capacity;
} texts;

char *kept(buffer *text) {
    buffer_text(text);
    char *data = text->data;
    *text = (buffer){0};
    texts.items = memory_grow(texts.items, &texts.capacity, texts.count + 1, sizeof data);
    return texts.items[texts.count++] = data;
}

span kept_span(buffer *bytes) {
    size_t length = bytes->length;
    return (span){kept(bytes), length};
}

char *formatted(const char *format, ...) {
    buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    return kept(&text);
}

char *repeated(const char *text, size_t count) {
    buffer all = {0};
    for (span part = span_of(text); count; count--)
        buffer_append(&all, part);
    return kept(&all);
}

char *numbered(const char *format, int first, int last) {
    buffer all = {0};
    for (int n = first; n <= last; n++) {
        char digits[16];
        snprintf(digits, sizeof digits, "%d", n);
        append_replacing(&all, format, "{n}", digits);
    }
    return kept(&all);
}

int occurrences(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

void append_replacing(buffer *target, const char *text, const char *mark, const char *value) {
    for (const char *found; (found = strstr(text, mark)); text = found + strlen(mark)) {
        buffer_append(target, (span){text, (size_t)(found - text)});
        buffer_append(target, span_of(value));
    }
    buffer_append(target, span_of(text));
}
