#include "crawler/audit/line_diff.h"

#include <sys/param.h>

#include "tests/support/check.h"
#include "tests/support/text.h"

enum {
    LONGEST = 6
};

/* Each bit of `number` below its highest is a line, "0" or "1". Returns how many there are. */
static size_t spell(unsigned number, char *text) {
    size_t count = 0;
    for (; number > 1; number /= 2, count++) {
        text[2 * count] = (char)('0' + number % 2);
        text[2 * count + 1] = '\n';
    }
    return count;
}

static size_t longest_common(const char *a, size_t a_count, const char *b, size_t b_count) {
    size_t best[LONGEST + 1][LONGEST + 1] = {0};
    for (size_t x = 0; x < a_count; x++)
        for (size_t y = 0; y < b_count; y++)
            best[x + 1][y + 1] =
                a[2 * x] == b[2 * y] ? best[x][y] + 1 : MAX(best[x][y + 1], best[x + 1][y]);
    return best[a_count][b_count];
}

static const char *what_is_left(const char *text, size_t length) {
    buffer left = {0};
    for (size_t i = 0; i < length; i++)
        if (text[2 * i])
            buffer_push(&left, text[2 * i]);
    return kept(&left);
}

static void the_changes_are_the_fewest_that_leave_equal_texts(void **state) {
    (void)state;
    for (unsigned first = 1; first < 2 << LONGEST; first += 3) {
        for (unsigned second = 1; second < 2 << LONGEST; second += 5) {
            char a[2 * LONGEST], b[2 * LONGEST];
            size_t a_count = spell(first, a), b_count = spell(second, b);
            changed_line *lines;
            size_t count = line_diff((span){a, 2 * a_count}, (span){b, 2 * b_count}, &lines);
            assert_int_equal(count, a_count + b_count - 2 * longest_common(a, a_count, b, b_count));
            for (size_t i = 0; i < count; i++)
                (lines[i].is_added ? b : a)[2 * (lines[i].number - 1)] = '\0';
            assert_string_equal(what_is_left(a, a_count), what_is_left(b, b_count));
            free(lines);
        }
    }
}

static void past_the_limit_the_middle_counts_as_replaced(void **state) {
    (void)state;
    const char *before = formatted("same\n%sinner\nold\nend", numbered("a{n}\n", 1, 1500));
    const char *after = formatted("same\n%sinner\nnew\nend", numbered("b{n}\n", 1, 1500));
    changed_line *lines;
    assert_int_equal(line_diff(span_of(before), span_of(after), &lines), 2 * 1502);
    assert_span_equal(lines[0].text, "a1");
    assert_span_equal(lines[2 * 1502 - 1].text, "new");
    free(lines);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_changes_are_the_fewest_that_leave_equal_texts),
        cmocka_unit_test(past_the_limit_the_middle_counts_as_replaced)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
