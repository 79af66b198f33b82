/* Myers's greedy algorithm. Diagonal k holds the points with x - y = k, where x counts the old
 * lines used up and y the new ones. Row d of the trace has the furthest x that d edits reach on
 * the diagonals -d, -d + 2, ..., d. */
#include "crawler/audit/line_diff.h"

#include <sys/param.h>

#include "parse/base/memory.h"

typedef struct {
    span *items;
    bool *changed;
    long count;
} lines;

static lines split(span text) {
    lines all = {0};
    for (size_t capacity = 0; text.length;) {
        all.items = memory_grow(all.items, &capacity, (size_t)all.count + 1, sizeof(span));
        all.items[all.count++] = span_cut(&text, '\n');
    }
    all.changed = memory_zeroed((size_t)all.count + 1, sizeof(bool));
    return all;
}

static long *furthest(long *trace, long edits, long diagonal) {
    return &trace[edits * (edits + 1) / 2 + (diagonal + edits) / 2];
}

static bool ends_with_addition(long *trace, long edits, long diagonal) {
    return diagonal == -edits ||
           (diagonal != edits &&
            *furthest(trace, edits - 1, diagonal - 1) < *furthest(trace, edits - 1, diagonal + 1));
}

/* The number of edits, or -1 when there are too many. */
static long search(const lines *a, const lines *b, long *trace) {
    for (long edits = 0; edits <= LINE_DIFF_MOST_EDITS; edits++) {
        for (long k = -edits; k <= edits; k += 2) {
            long x = !edits                                ? 0
                     : ends_with_addition(trace, edits, k) ? *furthest(trace, edits - 1, k + 1)
                                                           : *furthest(trace, edits - 1, k - 1) + 1;
            while (x < a->count && x - k < b->count && span_equal(a->items[x], b->items[x - k]))
                x++;
            *furthest(trace, edits, k) = x;
            if (x == a->count && x - k == b->count)
                return edits;
        }
    }
    return -1;
}

static void mark_the_middle(lines *a, lines *b) {
    long first = 0, x = a->count, y = b->count;
    while (first < x && first < y && span_equal(a->items[first], b->items[first]))
        first++;
    while (first < x && first < y && span_equal(a->items[x - 1], b->items[y - 1]))
        x--, y--;
    memset(a->changed + first, true, (size_t)(x - first));
    memset(b->changed + first, true, (size_t)(y - first));
}

static void mark(lines *a, lines *b) {
    size_t rows = (size_t)MIN(a->count + b->count, LINE_DIFF_MOST_EDITS) + 1;
    long *trace = memory_zeroed(rows * (rows + 1) / 2, sizeof *trace);
    long edits = search(a, b, trace);
    if (edits < 0)
        mark_the_middle(a, b);
    for (long k = a->count - b->count; edits > 0; edits--) {
        bool is_addition = ends_with_addition(trace, edits, k);
        k += is_addition ? 1 : -1;
        long x = *furthest(trace, edits - 1, k);
        *(is_addition ? &b->changed[x - k] : &a->changed[x]) = true;
    }
    free(trace);
}

size_t line_diff(span before, span after, changed_line **out) {
    lines a = split(before), b = split(after);
    mark(&a, &b);
    *out = memory_zeroed((size_t)(a.count + b.count) + 1, sizeof **out);
    size_t count = 0;
    for (long x = 0, y = 0; x < a.count || y < b.count; x++, y++) {
        for (; x < a.count && a.changed[x]; x++)
            (*out)[count++] = (changed_line){a.items[x], (size_t)x + 1, false};
        for (; y < b.count && b.changed[y]; y++)
            (*out)[count++] = (changed_line){b.items[y], (size_t)y + 1, true};
    }
    free(a.items);
    free(a.changed);
    free(b.items);
    free(b.changed);
    return count;
}
