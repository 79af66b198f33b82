/* First the core is found: the element with the most running text close beneath it. Names only
 * weigh in, since a wrapper around everything may well be called "sidebar-layout". An article
 * then grows from its core as far as more running text pays for the clutter that comes with it.
 * Any other page is its main landmark, or else grows until it holds its headline. */
#include "parse/content/main_content.h"

#include <sys/param.h>

enum {
    SHORTEST_PROSE = 45,
    SHORTEST_ARTICLE = 250,
    OFF_TOPIC = MARK_CHROME | MARK_COMMENTS | MARK_TRIMMING,
};

/* What is left of a score after each level, and under each kind of name. */
static const float LEVEL_SHARE = 0.5F, CHROME_SHARE = 0.3F, COMMENTS_SHARE = 0.1F,
                   BODY_BONUS = 1.6F;

typedef struct {
    unsigned ignored; /* marks */
    node *core;
    float best;
    uint32_t comments;
} search;

static float weight_under(const search *found, const node *at, float weight) {
    unsigned marks = at->marks & found->ignored;
    return MIN(weight, marks & MARK_COMMENTS ? COMMENTS_SHARE : marks ? CHROME_SHARE : 1);
}

/* Sets `prose` and `clutter`, and returns what the element adds to its parent's score. */
static float measure(search *found, node *at, float weight) {
    uint32_t own = 0, own_links = 0, sources = 0;
    float score = 0;
    at->prose = at->clutter = 0;
    weight = weight_under(found, at, weight);
    for (node *child = at->first; child; child = child->next) {
        if (child->marks & MARK_HIDDEN || !child->size)
            continue;
        bool counts = !(child->marks & found->ignored);
        if (child->marks & MARK_HAS_BLOCK) {
            float share = measure(found, child, weight);
            score += counts ? share : 0;
            sources += counts && share > 0;
            at->prose += counts ? child->prose : 0;
            at->clutter += counts ? child->clutter : 0;
        } else if (counts) {
            own += child->size;
            own_links += child->link_size;
        }
    }
    bool is_prose =
        own - own_links >= SHORTEST_PROSE && own_links < own / 2 && !(at->traits & IS_HEADING);
    uint32_t own_prose = is_prose ? own - own_links : 0;
    at->prose += own_prose;
    at->clutter += is_prose ? 0 : own;
    score += (float)own_prose;
    float merit = score * weight * (at->marks & MARK_BODY ? BODY_BONUS : 1);
    if (merit > found->best && at->kind != EL_P) {
        found->best = merit;
        found->core = at;
    }
    return sources + is_prose > 1 ? score * LEVEL_SHARE : score;
}

/* Whatever their names, the elements around `inner` are on topic. */
static void vouch_for(node *inner) {
    for (; inner; inner = inner->parent)
        inner->marks &= ~(unsigned)OFF_TOPIC;
}

static node *find_core(tree *page, unsigned ignored) {
    search found = {.ignored = ignored, .core = page->body};
    measure(&found, page->body, 1);
    node *core = found.core;
    vouch_for(core);
    measure(&found, page->body, 1);
    return core;
}

static node *find_landmark(tree *page) {
    node *largest = NULL;
    for (node *at = page->body; at;) {
        if (at->marks & MARK_MAIN && !(at->marks & MARK_HIDDEN) &&
            at->size > (largest ? largest->size : 0))
            largest = at;
        at = at->marks & (MARK_HIDDEN | MARK_MAIN) ? node_after(at, page->body)
                                                   : node_following(at, page->body);
    }
    return largest;
}

static int64_t worth_of(const node *at) {
    return (int64_t)at->prose - at->clutter;
}

static node *grow_article(node *core) {
    node *root = core;
    for (node *at = core;
         at->kind != EL_BODY && at->kind != EL_ARTICLE && !(at->marks & MARK_MAIN);) {
        at = at->parent;
        if (worth_of(at) - worth_of(root) > root->prose / (root->marks & MARK_BODY ? 2 : 4))
            root = at;
    }
    return root;
}

static node *grow_general(tree *page, node *core, node *landmark, const node *headline) {
    if (landmark && (node_contains(landmark, core) || landmark->size > core->size / 4))
        return landmark;
    if (!headline || core->prose < SHORTEST_ARTICLE)
        return page->body;
    node *root = core;
    while (!node_contains(root, headline))
        root = root->parent;
    for (node *at = root; at != page->body; at = at->parent)
        if (at->parent->prose - root->prose > root->prose / 4)
            root = at->parent;
    return root;
}

/* The text in the messages of a thread, which are alike and several. */
static uint32_t size_of_posts(const tree *page, unsigned *count) {
    uint32_t size = 0;
    for (const node *at = page->body; at;) {
        bool is_post = at->marks & MARK_COMMENTS && !(at->marks & MARK_HIDDEN);
        size += is_post ? at->size - at->link_size : 0;
        *count += is_post;
        at = is_post || at->marks & MARK_HIDDEN ? node_after(at, page->body)
                                                : node_following(at, page->body);
    }
    return size;
}

static genre genre_of(tree *page, const metadata *facts) {
    if (facts->declared & DECLARES_DISCUSSION)
        return GENRE_DISCUSSION;
    search found = {.ignored = OFF_TOPIC, .core = page->body};
    measure(&found, page->body, 1);
    const node *core = found.core;
    bool in_comments = false;
    for (const node *at = core; at; at = at->parent)
        in_comments |= (at->marks & MARK_COMMENTS) != 0;
    unsigned count = 0;
    if ((in_comments || core->prose < SHORTEST_ARTICLE) &&
        size_of_posts(page, &count) > 2 * core->prose)
        return GENRE_DISCUSSION;
    bool is_dated = facts->declared & DECLARES_ARTICLE || facts->ranks[FACT_DATE];
    return is_dated && core->prose >= SHORTEST_ARTICLE && !(facts->declared & DECLARES_PRODUCT)
               ? GENRE_ARTICLE
               : GENRE_GENERAL;
}

node *main_content_find(tree *page, const metadata *facts) {
    node *landmark = find_landmark(page);
    vouch_for(landmark);
    genre kind = genre_of(page, facts);
    node *core = find_core(page, kind == GENRE_ARTICLE   ? OFF_TOPIC
                                 : kind == GENRE_GENERAL ? MARK_CHROME | MARK_COMMENTS
                                                         : MARK_CHROME);
    node *root = kind == GENRE_ARTICLE ? grow_article(core)
                                       : grow_general(page, core, landmark, facts->headline);
    main_content_prune(page, root, core, facts->headline, kind);
    return root;
}
