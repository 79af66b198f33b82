/* parse/content/metadata.h: what a page says about itself, in JSON-LD, <meta> and its markup.
 * Thread: one at a time. Memory: {0} is ready; results last until the next read. */
#ifndef PARSE_CONTENT_METADATA_H
#define PARSE_CONTENT_METADATA_H
#include "parse/content/marks.h"

enum {
    METADATA_MAX_FIELD = 1024 /* bytes; a longer one is cut */
};

typedef enum {
    FACT_TITLE,
    FACT_LANGUAGE,
    FACT_DATE,
    FACT_AUTHOR,
    FACT_TAB_TITLE, /* <title>, which often holds the site's name too */
    FACT_SITE,
    FACT_COUNT
} fact;

/* How far a value is trusted; a later one must rank higher to replace it. */
typedef enum {
    RANK_NONE,
    RANK_GUESS,
    RANK_MARKUP,
    RANK_META,
    RANK_JSON_LD,
    RANK_CERTAIN,
} fact_rank;

enum {
    DECLARES_ARTICLE = 1 << 0,
    DECLARES_DISCUSSION = 1 << 1,
    DECLARES_PRODUCT = 1 << 2,
    DECLARES_STORY =
        1 << 3, /* an article by schema.org; og:type says "article" of almost any page */
    DECLARES_MANUAL = 1 << 4,
};

typedef struct {
    buffer values[FACT_COUNT];
    fact_rank ranks[FACT_COUNT];
    unsigned declared;
    node *headline;   /* the heading that is the page's title, or NULL */
    const node *base; /* the first <base href>, or NULL */
    buffer offered, scratch;
} metadata;

/* The tree must be marked. `head` is the response's. */
void metadata_read(metadata *facts, tree *page, span head);
void metadata_free(metadata *facts);

/* For the files that find values. `value` is cleaned, and ignored if it is no such fact. */
void metadata_offer(metadata *facts, fact which, fact_rank rank, span value);
/* `type` is a schema.org type, with or without its address. */
unsigned metadata_type_declares(span type);
void metadata_read_json_ld(metadata *facts, span json);
/* Finds `headline` and settles the title, once all else has been read. */
void metadata_find_title(metadata *facts, tree *page);

/* Appends the first date in `text` as YYYY-MM-DD. It reads dates that start with the year, and
 * those with an English month's name; 03/04/2020 is ambiguous. */
bool date_find(span text, buffer *out);
#endif
