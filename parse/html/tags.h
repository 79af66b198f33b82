/* parse/html/tags.h: element names as numbers. Thread: any. */
#ifndef PARSE_HTML_TAGS_H
#define PARSE_HTML_TAGS_H
#include "parse/base/span.h"

typedef enum {
    TAG_OTHER,
#define TAG(constant, name, traits) TAG_##constant,
#include "parse/html/tags.def"
#undef TAG
    TAG_COUNT
} html_tag;

enum {
    TRAIT_ENDS_FOREIGN = 1 << 0, /* its start tag closes open SVG and MathML elements */
    TRAIT_PARTS_WORDS = 1 << 1,  /* text on either side of its tags does not run together */
};

/* `name` may be in any letter case. */
html_tag html_tag_named(span name);
bool html_tag_has(html_tag tag, unsigned trait);
#endif
