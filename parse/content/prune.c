/* Drops what does not belong inside the main content. */
#include "parse/content/main_content.h"

#include "parse/content/render.h"

typedef struct {
    tree *page;
    const node *root, *core, *headline;
    genre kind;
    unsigned unwanted; /* marks */
} pruner;

static bool is_mostly_links(const node *at) {
    return at->traits & IS_BLOCK && !(at->traits & IS_TABLE_PART) &&
           at->link_size > at->size / 4 * 3;
}

static unsigned verdict_in_article(const pruner *prune, const node *at) {
    if (at == prune->headline || at->kind == EL_FIGCAPTION)
        return MARK_NOT_IN_TEXT;
    if (at->marks & MARK_TRIMMING)
        return at->marks & MARK_HAS_MEDIA && !(at->marks & MARK_AUTHOR) ? MARK_NOT_IN_TEXT
                                                                        : MARK_DROPPED;
    if (at->marks & MARK_HAS_STRUCTURE)
        return 0;
    if (at->kind == EL_FIGURE && at->marks & MARK_HAS_MEDIA)
        return MARK_NOT_IN_TEXT;
    return is_mostly_links(at) ? MARK_DROPPED : 0;
}

static unsigned verdict_on(const pruner *prune, const node *at) {
    if (node_contains(at, prune->core))
        return 0;
    if (at->marks & prune->unwanted)
        return MARK_DROPPED;
    return prune->kind == GENRE_ARTICLE ? verdict_in_article(prune, at) : 0;
}

void main_content_prune(tree *page, node *root, const node *core, const node *headline,
                        genre kind) {
    pruner prune = {page,     root, core,
                    headline, kind, MARK_CHROME | (kind == GENRE_DISCUSSION ? 0 : MARK_COMMENTS)};
    for (node *at = root->first; at;) {
        if (at->kind != EL_TEXT)
            at->marks |= verdict_on(&prune, at);
        at = at->marks & (MARK_HIDDEN | MARK_DROPPED) ? node_after(at, root)
                                                      : node_following(at, root);
    }
}
