#include <poll.h>

#include "tests/support/check.h"
#include "tests/support/jobs.h"

static void operands_are_counted(void **state) {
    (void)state;
    assert_null(trawl_new("crawll"));
    trawl *job = job_with("resume");
    assert_int_equal(trawl_run(job), TRAWL_USAGE);
    assert_string_equal(trawl_error(job), "an argument is missing; write: trawl resume DIR");
    assert_int_equal(trawl_add(job, ""), TRAWL_USAGE);
    assert_int_equal(trawl_add(job, "one"), TRAWL_OK);
    assert_int_equal(trawl_add(job, "two"), TRAWL_USAGE);
    assert_int_equal(job_operands(job)->count, 1);
}

static const char *said_at_each_level(trawl *job) {
    job_say(job, TRAWL_WARNING, "warning");
    job_say(job, TRAWL_NOTICE, "notice");
    job_say(job, TRAWL_DETAIL, "detail");
    return messages_said();
}

static void messages_obey_quiet_and_verbose(void **state) {
    (void)state;
    assert_string_equal(said_at_each_level(job_with("crawl", "quiet")), "! warning\n");
    assert_string_equal(said_at_each_level(job_with("crawl")), "! warning\nnotice\n");
    assert_string_equal(said_at_each_level(job_with("crawl", "verbose")),
                        "! warning\nnotice\ndetail\n");
}

static void a_message_cannot_steer_the_terminal(void **state) {
    (void)state;
    job_say(job_with("crawl"), TRAWL_NOTICE, "%s", "a\033b\nc\xff");
    assert_string_equal(messages_said(), "a\uFFFDb\uFFFDc\uFFFD\n");
}

static void stopping_shows_on_the_descriptor(void **state) {
    (void)state;
    trawl *job = job_with("crawl");
    struct pollfd stop = {.fd = job_stop_fd(job), .events = POLLIN};
    assert_false(job_is_stopping(job));
    assert_int_equal(poll(&stop, 1, 0), 0);
    trawl_stop(job);
    assert_true(job_is_stopping(job));
    assert_int_equal(poll(&stop, 1, 0), 1);
}

static void counters_are_read_by_name(void **state) {
    (void)state;
    trawl *job = job_with("crawl");
    counter_add(job_counters(job), COUNTER_ERROR_TLS, 7);
    assert_int_equal(trawl_counter(job, "error_tls"), 7);
    assert_int_equal(trawl_counter(job, "no_such"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operands_are_counted),
        cmocka_unit_test(messages_obey_quiet_and_verbose),
        cmocka_unit_test(a_message_cannot_steer_the_terminal),
        cmocka_unit_test(stopping_shows_on_the_descriptor),
        cmocka_unit_test(counters_are_read_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, jobs_free);
}
