#include "crawler/admission/url_shape.h"

#include <xxhash.h>

enum {
    MOST_SEGMENTS = 64,
    MOST_REPEATS = 4,
    MOST_SHORT_NUMBER_REPEATS = 10, /* map tiles and hashed folders: /0/0/0/0/0.png */
    MOST_COMPARED_PARAMETERS = 32,
    TOKEN_LENGTH = 16,
    SHORTEST_TOKEN = 6,
};

static bool is_word_byte(char c) {
    return ascii_is_letter(c) || ascii_is_digit(c);
}

static bool is_slash(char c) {
    return c == '/';
}

static bool is_hex_digit(char c) {
    return ascii_is_digit(c) || (c && strchr("abcdefABCDEF", c));
}

static size_t count_leading(span text, bool (*belongs)(char)) {
    size_t count = 0;
    while (count < text.length && belongs(text.data[count]))
        count++;
    return count;
}

static bool is_number(span text) {
    return text.length && count_leading(text, ascii_is_digit) == text.length;
}

static bool is_one_of(span word, const char *choices) {
    for (span rest = span_of(choices); rest.length;)
        if (span_equal_fold(word, span_cut(&rest, ' ')))
            return true;
    return false;
}

static bool is_month(span word) {
    return word.length >= 3 &&
           is_one_of(word, "jan feb mar apr may jun jul aug sep oct nov dec january february march "
                           "april june july august september october november december");
}

static span next_word(span *rest) {
    while (rest->length && !is_word_byte(rest->data[0]))
        *rest = span_skip(*rest, 1);
    span word = span_first(*rest, count_leading(*rest, is_word_byte));
    *rest = span_skip(*rest, word.length);
    return word;
}

/* Such as /2024/05, 2024-05-17 or 2024/may/, with nothing after the date. */
static bool ends_with_date(span text) {
    unsigned parts = 0;
    for (span word; (word = next_word(&text)).length;) {
        uint64_t number = 0;
        bool small = word.length <= 2 && span_to_number(word, &number);
        if (word.length == 4 && is_number(word))
            parts = 1;
        else if (parts == 1 && ((small && number >= 1 && number <= 12) || is_month(word)))
            parts = 2;
        else
            parts = parts == 2 && small ? 3 : 0;
    }
    return parts >= 2;
}

static bool names_a_calendar(span piece) {
    return is_one_of(piece, "cal calendar date month week day");
}

static bool is_calendar(const url *link) {
    for (span rest = span_skip(link->query, 1); rest.length;) {
        span value = span_cut(&rest, '&');
        span name = span_cut(&value, '=');
        if (ends_with_date(value) || names_a_calendar(name) || names_a_calendar(value))
            return true;
    }
    /* The last name decides: /calendar/day/5 is a view, and /calendar/event/5 is not. */
    bool is_view = false;
    for (span rest = span_skip(link->path, 1); rest.length;) {
        span segment = span_cut(&rest, '/');
        if (count_leading(segment, ascii_is_letter))
            is_view = names_a_calendar(span_cut(&segment, '.'));
    }
    return is_view || ends_with_date(link->path);
}

/* The part of a word that a pattern keeps: "page" of "page12", nothing of "12" or "a8f3c9". */
static span stem_of(span word) {
    span letters = span_first(word, count_leading(word, ascii_is_letter));
    span rest = span_skip(word, letters.length);
    bool plain = !rest.length || (is_number(rest) && word.length < TOKEN_LENGTH);
    return plain && !is_month(word) ? letters : (span){0};
}

uint64_t shape_pattern(const url *link) {
    /* A wildcard in the DNS makes subdomains as endless as paths. */
    span parent = link->host, label = span_cut(&parent, '.');
    if (span_find(parent, '.') < parent.length)
        label = stem_of(label);
    uint64_t hash =
        XXH3_64bits_withSeed(label.data, label.length, XXH3_64bits(parent.data, parent.length));
    /* A calendar's months lead to its weeks and days, so all its views are one pattern. */
    if (is_calendar(link))
        return ~hash;
    span rest = span_skip(link->text, link->origin.length);
    for (span word; (word = next_word(&rest)).length;) {
        span stem = stem_of(word);
        if (stem.length)
            hash = XXH3_64bits_withSeed(stem.data, stem.length, hash);
    }
    return hash;
}

/* Such as ?a=1&x=1&x=1, or the "amp;" that a page adds each time that it escapes its own URL. */
static bool repeats_a_parameter(span query) {
    span pieces[MOST_SEGMENTS];
    size_t count = 0;
    for (span rest = span_skip(query, 1), parameter = {0}; count < MOST_SEGMENTS; count++) {
        while (!parameter.length && rest.length)
            parameter = span_cut(&rest, '&');
        if (!parameter.length)
            break;
        pieces[count] = span_cut(&parameter, ';');
        size_t times = 1;
        for (size_t i = 0; i < count; i++)
            times += span_equal(pieces[i], pieces[count]);
        if (times > MOST_SHORT_NUMBER_REPEATS)
            return true;
    }
    return false;
}

bool shape_repeats(const url *link) {
    span segments[MOST_SEGMENTS];
    size_t count = 0;
    for (span rest = span_skip(link->path, 1); rest.length; count++) {
        if (count == MOST_SEGMENTS)
            return true;
        span segment = segments[count] = span_cut(&rest, '/');
        size_t times = 1;
        for (size_t i = 0; i < count; i++)
            times += span_equal(segments[i], segment);
        bool short_number = segment.length <= 2 && is_number(segment);
        if (times > (short_number ? MOST_SHORT_NUMBER_REPEATS : MOST_REPEATS))
            return true;
    }
    return repeats_a_parameter(link->query);
}

static size_t count_all(span text, bool (*belongs)(char)) {
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += belongs(text.data[i]);
    return count;
}

static bool may_name_a_session(span name) {
    return is_one_of(name, "sid sess") || span_contains_fold(name, SPAN("session"));
}

/* Names such as "sid" and "session" also number stories and talks, so the value must look random.
 */
bool shape_is_session(span parameter) {
    span value = parameter;
    span name = span_cut(&value, '=');
    if (is_one_of(name, "jsessionid phpsessid sessid cfid cftoken zenid oscsid") ||
        span_starts_with_fold(name, SPAN("aspsessionid")))
        return true;
    size_t digits = count_all(value, ascii_is_digit);
    if (span_equal(name, SPAN("s")))
        return value.length == 32 && digits && count_leading(value, is_word_byte) == 32;
    bool random = count_all(value, ascii_is_letter) ? digits && value.length >= 8 : digits >= 12;
    return random && (may_name_a_session(name) || span_contains_fold(name, SPAN("csrf")) ||
                      span_ends_with(name, SPAN("nonce")));
}

/* ASP.NET keeps the session of a client without cookies in a segment such as "(S(lit3py55))". */
static bool is_session_segment(span segment) {
    return span_starts_with(segment, SPAN("(")) && span_ends_with(segment, SPAN("))")) &&
           span_contains_fold(segment, SPAN("s("));
}

static bool ends_parameter(char c) {
    return c == ';' || c == '?' || c == '&' || c == '/';
}

bool shape_without_session(const url *link, buffer *out) {
    if (!link->query.length && span_find(link->path, ';') == link->path.length &&
        span_find(link->path, '(') == link->path.length)
        return false;
    size_t start = out->length;
    bool found = false, needs_question_mark = false;
    buffer_append(out, link->origin);
    for (span rest = span_skip(link->text, link->origin.length); rest.length;) {
        size_t length = 1;
        while (length < rest.length && !ends_parameter(rest.data[length]))
            length++;
        char separator = rest.data[0];
        span piece = span_skip(span_first(rest, length), 1);
        rest = span_skip(rest, length);
        if (separator == '/' ? is_session_segment(piece) : shape_is_session(piece)) {
            found = true;
            needs_question_mark |= separator == '?';
            continue;
        }
        buffer_push(out, (char)(needs_question_mark ? '?' : separator));
        buffer_append(out, piece);
        needs_question_mark = false;
    }
    if (!found)
        out->length = start;
    return found;
}

static bool has_parameter(span query, span parameter) {
    for (size_t i = 0; query.length && i < MOST_COMPARED_PARAMETERS; i++)
        if (span_equal(span_cut(&query, '&'), parameter))
            return true;
    return false;
}

static bool is_ampersand(char c) {
    return c == '&';
}

uint32_t shape_changed_facets(const url *page, const url *link) {
    if (!span_equal(page->path, link->path) || !span_equal(page->host, link->host))
        return 0;
    uint32_t changed = 0;
    span rest = span_skip(link->query, 1);
    for (size_t place = 0; rest.length && place < MOST_COMPARED_PARAMETERS; place++) {
        span parameter = span_cut(&rest, '&');
        if (has_parameter(span_skip(page->query, 1), parameter))
            continue;
        /* Each further choice in "color=red,blue" is a facet, like each further parameter. */
        size_t choices = 0;
        for (size_t i = 0; i < parameter.length; i++)
            choices += strchr(",|+%", parameter.data[i]) != NULL;
        changed |= 1u << (place + choices) % SHAPE_FACET_BITS;
    }
    /* Where a site sorts its parameters, each new one may come in at the same place. */
    size_t last_place = count_all(link->query, is_ampersand);
    if (changed && last_place > count_all(page->query, is_ampersand))
        changed |= 1u << last_place % SHAPE_FACET_BITS;
    return changed;
}

static bool find_value(span query, span name, span *value) {
    span rest = span_skip(query, 1);
    for (size_t i = 0; rest.length && i < MOST_COMPARED_PARAMETERS; i++) {
        *value = span_cut(&rest, '&');
        if (span_equal(span_cut(value, '='), name))
            return true;
    }
    return false;
}

bool shape_has_name(const url *link, span name) {
    span value;
    return find_value(link->query, name, &value);
}

bool shape_leads_back(const url *page, const url *link) {
    span target = span_skip(page->text, page->origin.length);
    if (link->query.length <= target.length)
        return false;
    buffer query = {0};
    url_percent_decode(link->query, &query);
    size_t quoted_digits =
        count_all(target, ascii_is_digit) + (span_contains_fold(buffer_span(&query), page->origin)
                                                 ? count_all(page->origin, ascii_is_digit)
                                                 : 0);
    bool found =
        memmem(query.data, query.length, target.data, target.length) &&
        count_all(buffer_span(&query), ascii_is_digit) + count_all(link->path, ascii_is_digit) ==
            quoted_digits;
    buffer_free(&query);
    return found;
}

/* The link's path from the slash that ends the page's folder; empty unless it descends. */
static span way_down(const url *page, const url *link) {
    span folder = page->path;
    while (folder.length && folder.data[folder.length - 1] != '/')
        folder.length--;
    span rest = span_skip(link->path, folder.length);
    bool descends = folder.length && span_starts_with(link->path, folder) &&
                    span_find(rest, '/') < rest.length && span_equal(page->host, link->host);
    return descends ? span_skip(link->path, folder.length - 1) : (span){0};
}

bool shape_descends(const url *page, const url *link) {
    return way_down(page, link).length > 0;
}

bool shape_echoes(const url *page, const url *link) {
    span way = way_down(page, link);
    return way.length && span_ends_with(page->path, way);
}

/* A digit tells "k3x9q1" from "contact", and after that the length decides. */
static size_t token_likeness(span name, span value) {
    if (value.length < SHORTEST_TOKEN && !may_name_a_session(name))
        return 0;
    return value.length + (count_all(value, ascii_is_digit) ? TOKEN_LENGTH : 0);
}

span shape_renewed_token(const url *page, const url *link) {
    span rest = span_skip(page->query, 1), token = {0}, other;
    for (size_t i = 0, best = 0; rest.length && i < MOST_COMPARED_PARAMETERS; i++) {
        span value = span_cut(&rest, '&'), name = span_cut(&value, '=');
        size_t likeness = token_likeness(name, value);
        if (likeness > best && find_value(link->query, name, &other) && !span_equal(other, value)) {
            best = likeness;
            token = name;
        }
    }
    /* A cursor or an id is all that tells its pages apart. */
    bool is_on_another_page = token.length && (!span_equal(page->path, link->path) ||
                                               shape_hash_without(page->query, token, 0) !=
                                                   shape_hash_without(link->query, token, 0));
    return is_on_another_page ? token : (span){0};
}

static bool is_value_byte(char c) {
    return is_word_byte(c) || (c && strchr("-_.%+=", c));
}

uint64_t shape_hash_without(span text, span name, uint64_t seed) {
    for (const char *found;
         text.length && (found = memmem(text.data, text.length, name.data, name.length));) {
        size_t kept = (size_t)(found - text.data) + name.length;
        seed = XXH3_64bits_withSeed(text.data, kept, seed);
        text = span_skip(text, kept);
        if (span_starts_with(text, SPAN("=")))
            text = span_skip(text, count_leading(text, is_value_byte));
    }
    return XXH3_64bits_withSeed(text.data, text.length, seed);
}

static span without_last_slash(span path) {
    return span_first(path, path.length - span_ends_with(path, SPAN("/")));
}

/* Takes as many segments off the end of `path` as `step` has. Empty if there are too few. */
static span cut_step(span *path, span step) {
    span all = *path;
    for (size_t slashes = count_all(step, is_slash); slashes; slashes--) {
        const char *slash = memrchr(path->data, '/', path->length);
        if (!slash)
            return (span){0};
        path->length = (size_t)(slash - path->data);
    }
    return span_skip(all, path->length);
}

/* Numbers, hashed folders and the letters of an index come in every order on real sites too. */
static bool is_a_name(span step) {
    return step.length > strlen("/xl") &&
           count_all(step, is_hex_digit) + count_all(step, is_slash) < step.length;
}

bool shape_last_steps(const url *page, const url *link, path_steps *out) {
    span path = without_last_slash(page->path);
    span added = span_skip(without_last_slash(link->path), path.length);
    if (!span_starts_with(added, SPAN("/")) || !span_starts_with(link->path, path) ||
        !span_equal(page->origin, link->origin))
        return false;
    out->third = added;
    out->second = cut_step(&path, added);
    out->first = cut_step(&path, added);
    out->base = span_first(page->text, page->origin.length + path.length);
    out->end = span_skip(link->text, link->origin.length + without_last_slash(link->path).length);
    return out->first.length && (is_a_name(out->first) || is_a_name(out->second));
}
