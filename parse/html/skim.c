/* A tag ends at its first ">", unless that is inside quotes. So as long as "<" and ">" alternate
 * and no ">" can be inside quotes, every "<" starts a token, and its first letters say whether the
 * token matters. Both conditions are tested on bit masks, with one bit for each byte. */
#include "parse/html/skim.h"

#ifdef __SSE2__
#include <emmintrin.h>

enum {
    BLOCK = 64,
    LOOK_AHEAD = 4,
    SIEVE_BITS = 10
};

/* Five bits of each byte tell letters apart in either case. A false match only costs time. */
#define SIEVE(a, b, c)                                                                             \
    ((uint32_t)((uint32_t)(((a)&31) | ((b)&31) << 8 | ((c)&31) << 16) * 0x9e3779b1u) >>            \
     (32 - SIEVE_BITS))

static const bool sieve[1 << SIEVE_BITS] = {
    [SIEVE('a', 'r', 'e')] = true, [SIEVE('b', 'a', 's')] = true, [SIEVE('f', 'r', 'a')] = true,
    [SIEVE('i', 'f', 'r')] = true, [SIEVE('l', 'i', 'n')] = true, [SIEVE('m', 'a', 't')] = true,
    [SIEVE('m', 'e', 't')] = true, [SIEVE('n', 'o', 'e')] = true, [SIEVE('n', 'o', 'f')] = true,
    [SIEVE('p', 'l', 'a')] = true, [SIEVE('s', 'c', 'r')] = true, [SIEVE('s', 't', 'y')] = true,
    [SIEVE('s', 'v', 'g')] = true, [SIEVE('t', 'e', 'm')] = true, [SIEVE('t', 'e', 'x')] = true,
    [SIEVE('t', 'i', 't')] = true, [SIEVE('x', 'm', 'p')] = true, [SIEVE('/', 't', 'e')] = true,
};

/* `name` follows a "<". Each byte that can end a name is below "A". */
static inline bool may_matter(const char *name) {
    return sieve[SIEVE(name[0], name[1], name[2])] | (name[0] == '!') |
           (((name[0] | ' ') == 'a') & (name[1] < 'A'));
}

typedef struct {
    uint64_t opens, closes, double_quotes, single_quotes;
    uint64_t before_value; /* "=" and white space: only after these can a quote open a value */
} block_masks;

static inline __m128i equal(__m128i bytes, char wanted) {
    return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted));
}

static inline uint64_t bits(__m128i matches, unsigned shift) {
    return (uint64_t)(unsigned)_mm_movemask_epi8(matches) << shift;
}

static inline block_masks classify(const char *block) {
    block_masks masks = {0};
#pragma GCC unroll 4
    for (unsigned i = 0; i < BLOCK; i += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(const void *)(block + i));
        __m128i blank = _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8(' ')), bytes);
        masks.opens |= bits(equal(bytes, '<'), i);
        masks.closes |= bits(equal(bytes, '>'), i);
        masks.double_quotes |= bits(equal(bytes, '"'), i);
        masks.single_quotes |= bits(equal(bytes, '\''), i);
        masks.before_value |= bits(_mm_or_si128(equal(bytes, '='), blank), i);
    }
    return masks;
}

/* For each of `starts`, which are among `stops`, the next stop: an addition's carry runs up to it.
 */
static inline uint64_t next_stops(uint64_t starts, uint64_t stops, bool *carry) {
    uint64_t sum;
    bool overflow = __builtin_add_overflow(starts << 1 | *carry, ~stops, &sum);
    *carry = overflow | (bool)(starts >> 63);
    return sum & stops;
}

typedef struct {
    bool after_value_mark, in_double_quotes, in_single_quotes, in_tag;
} carries;

/* The bytes at which either condition may fail. */
static inline uint64_t find_doubts(const block_masks *masks, carries *carry) {
    uint64_t may_open = masks->before_value << 1 | carry->after_value_mark;
    carry->after_value_mark = masks->before_value >> 63;
    uint64_t quoted = next_stops(masks->double_quotes & may_open,
                                 masks->double_quotes | masks->closes, &carry->in_double_quotes) |
                      next_stops(masks->single_quotes & may_open,
                                 masks->single_quotes | masks->closes, &carry->in_single_quotes);
    uint64_t in_tag = next_stops(masks->opens, masks->opens | masks->closes, &carry->in_tag);
    return (quoted & masks->closes) | (in_tag & masks->opens);
}

void html_skim(html_tokenizer *tokenizer) {
    if (tokenizer->mode != HTML_DATA || tokenizer->foreign_depth)
        return;
    carries carry = {0};
    const char *last_open = tokenizer->at;
    for (const char *block = last_open; tokenizer->end - block >= BLOCK + LOOK_AHEAD;
         block += BLOCK) {
        block_masks masks = classify(block);
        uint64_t doubts = find_doubts(&masks, &carry);
        for (uint64_t opens = masks.opens & ((doubts & -doubts) - 1); opens; opens &= opens - 1) {
            last_open = block + __builtin_ctzll(opens);
            if (may_matter(last_open + 1)) {
                tokenizer->at = last_open;
                return;
            }
        }
        if (doubts)
            break;
    }
    tokenizer->at = last_open;
}
#else
void html_skim(html_tokenizer *tokenizer) {
    (void)tokenizer;
}
#endif
