/* parse/html/tokenizer.h: the HTML standard's tokenizer, for UTF-8 that need not be valid, with
 * scripting off. It takes linear time on any input and allocates nothing.
 * Thread: one at a time. Memory: tokens point into the input; parse/html/text.h decodes them. */
#ifndef PARSE_HTML_TOKENIZER_H
#define PARSE_HTML_TOKENIZER_H
#include "parse/html/tags.h"

enum {
    HTML_MAX_FOREIGN_DEPTH = 32
};

typedef enum {
    HTML_TEXT,
    HTML_START_TAG,
    HTML_END_TAG,
    HTML_COMMENT,
    HTML_DOCTYPE
} html_token_type;

/* The kinds of text, which end and are decoded in different ways. */
typedef enum {
    HTML_DATA,
    HTML_RCDATA,
    HTML_RAWTEXT, /* names and comments are decoded like this too */
    HTML_SCRIPT,
    HTML_PLAINTEXT,
    HTML_CDATA,
    HTML_ATTRIBUTE, /* only for decoding */
} html_mode;

typedef enum {
    HTML_IN_HTML,
    HTML_IN_SVG,
    HTML_IN_MATHML
} html_namespace;

typedef struct {
    html_token_type type;
    span text;      /* as written: text, a comment's contents, or a tag's or doctype's name */
    html_mode mode; /* how to decode `text` */
    html_tag tag;   /* TAG_OTHER for what is not a tag */
    /* Of a start tag: */
    html_namespace space;
    span attributes; /* the cursor for html_next_attribute */
    bool self_closing;
} html_token;

/* As written, without quotes. Of several with one name, the first counts. */
typedef struct {
    span name, value;
} html_attribute;

typedef struct {
    const char *at, *end;
    html_mode mode;
    span closing_name; /* of the end tag that ends RCDATA, raw text or a script */
    bool xhtml;        /* <script/> is empty, and CDATA sections may stand anywhere */

    /* The open SVG and MathML elements that have an html_tag. */
    struct {
        uint8_t tag, space;
        bool holds_html;
    } foreign[HTML_MAX_FOREIGN_DEPTH];
    unsigned foreign_depth;
} html_tokenizer;

html_tokenizer html_tokenizer_of(span input);
/* The next token. Switches modes and namespaces as a tree builder would. Text is never empty, and
 * the contents of a raw text element are one token. */
bool html_next(html_tokenizer *tokenizer, html_token *token);
/* The same, but a start tag changes nothing: `mode` and `closing_name` are the caller's to set. */
bool html_next_plain(html_tokenizer *tokenizer, html_token *token);

bool html_next_attribute(span *cursor, html_attribute *attribute);
/* The value, as written, of the lower-case `name`. Its `data` is NULL when there is none. */
span html_attribute_value(const html_token *tag, span name);
#endif
