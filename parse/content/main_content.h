/* parse/content/main_content.h: finds the part of a page that people came for.
 * Thread: one at a time. */
#ifndef PARSE_CONTENT_MAIN_CONTENT_H
#define PARSE_CONTENT_MAIN_CONTENT_H
#include "parse/content/metadata.h"

/* Returns the element that holds it, and sets MARK_DROPPED or MARK_NOT_IN_TEXT on what does not
 * belong inside. Call it once for a marked tree. */
node *main_content_find(tree *page, const metadata *facts);

typedef enum {
    /* One story, and all else is trimming: bylines, captions, links to other stories. */
    GENRE_ARTICLE,
    /* Documentation, a product, an index: all but the site's frame counts. */
    GENRE_GENERAL,
    /* The same, and comments count too. */
    GENRE_DISCUSSION,
} genre;

/* The second half of main_content_find. What has MARK_HAS_CORE is never dropped. */
void main_content_prune(node *root, const metadata *facts, genre kind);
#endif
