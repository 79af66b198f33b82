#include "crawler/admission/traps.h"

#include <inttypes.h>

#include "crawler/admission/url_shape.h"

/* A trail holds the length of the barren chain, and above it the facets changed on the way. */
enum {
    CHAIN_BITS = 32 - SHAPE_FACET_BITS,
    CHAIN_MASK = (1 << CHAIN_BITS) - 1
};
/* Paging changes one parameter and sorting a second. From three on, choices are being combined. */
enum {
    FREE_FACETS = 2,
    FACET_SLOTS = 1 << 14
};

#define SESSION_MARK UINT64_C(0x5e551095e551095e)

typedef struct {
    uint64_t path;
    int64_t combinations; /* admitted since the path last led to something else */
} facet_slot;

struct traps {
    int64_t limit;
    seen_set *seen;
    bool (*is_admitted)(uint8_t state);
    buffer plain;
    facet_slot facets[FACET_SLOTS];
};

traps *traps_new(int64_t limit, seen_set *seen, bool (*is_admitted)(uint8_t state)) {
    traps *rules = memory_zeroed(1, sizeof *rules);
    rules->limit = limit;
    rules->seen = seen;
    rules->is_admitted = is_admitted;
    return rules;
}

void traps_free(traps *rules) {
    buffer_free(&rules->plain);
    free(rules);
}

static int64_t *combinations_of(traps *rules, const url *link) {
    uint64_t path = fingerprint_of(span_first(link->text, link->text.length - link->query.length));
    facet_slot *slot = &rules->facets[path % FACET_SLOTS];
    if (slot->path != path)
        *slot = (facet_slot){.path = path};
    return &slot->combinations;
}

static bool combines_facets(uint32_t trail) {
    return __builtin_popcount(trail >> CHAIN_BITS) > FREE_FACETS;
}

static bool find_plain_form(traps *rules, const url *link, uint64_t *fingerprint) {
    rules->plain.length = 0;
    if (!shape_without_session(link, &rules->plain))
        return false;
    *fingerprint = fingerprint_of(buffer_span(&rules->plain));
    return true;
}

trap_page traps_page(span location, uint32_t trail) {
    trap_page page = {.location = url_split(location), .trail = trail};
    page.pattern = shape_pattern(&page.location);
    return page;
}

void traps_note_link(traps *rules, trap_page *page, const url *link) {
    if (page->fruitful || shape_changed_facets(&page->location, link) ||
        shape_pattern(link) == page->pattern)
        return;
    page->fruitful = true;
    if (combines_facets(page->trail))
        *combinations_of(rules, &page->location) = 0;
}

uint32_t traps_trail(const trap_page *page, const url *link) {
    uint32_t chain = page->trail & CHAIN_MASK;
    chain = page->fruitful ? 0 : chain + (chain < CHAIN_MASK);
    uint32_t facets = shape_changed_facets(&page->location, link);
    if (facets)
        facets |= page->trail >> CHAIN_BITS;
    return facets << CHAIN_BITS | chain;
}

bool traps_cut_again(const traps *rules, const url *link, uint32_t trail, buffer *rule) {
    if (!rules->limit)
        return false;
    if (shape_repeats(link))
        buffer_append(rule, SPAN("its path repeats the same segments"));
    else if ((trail & CHAIN_MASK) >= rules->limit)
        buffer_printf(rule,
                      "--trap-limit %" PRId64 ": that many pages of one pattern in a row led to "
                      "nothing else new",
                      rules->limit);
    else
        return false;
    return true;
}

bool traps_cut(traps *rules, const url *link, uint32_t trail, buffer *rule) {
    uint64_t plain;
    if (!rules->limit)
        return false;
    if (traps_cut_again(rules, link, trail, rule))
        return true;
    if (combines_facets(trail) && *combinations_of(rules, link) >= rules->limit)
        buffer_printf(rule,
                      "--trap-limit %" PRId64 ": that many combinations of this page's query "
                      "parameters led to nothing else new",
                      rules->limit);
    else if (find_plain_form(rules, link, &plain) &&
             (rules->is_admitted(seen_get(rules->seen, plain)) ||
              seen_get(rules->seen, plain ^ SESSION_MARK)))
        buffer_append(rule, SPAN("only its session id differs from a URL already queued"));
    else
        return false;
    return true;
}

void traps_admit(traps *rules, const url *link, uint32_t trail) {
    uint64_t plain;
    if (combines_facets(trail))
        ++*combinations_of(rules, link);
    if (find_plain_form(rules, link, &plain))
        seen_put(rules->seen, plain ^ SESSION_MARK, 1);
}
