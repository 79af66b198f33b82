#include <unistd.h>

#include "tests/support/check.h"
#include "tests/support/jobs.h"
#include "tests/support/text.h"

static const char *saved_text(const trawl *job) {
    saved_options saved = job_save_options(job);
    buffer text = {0};
    for (size_t i = 0; i < saved.count; i++)
        buffer_printf(&text, "%s %s\n", saved.items[i].name, saved.items[i].value);
    saved_options_free(&saved);
    return kept(&text);
}

static trawl_result restore(const trawl *from, trawl *into) {
    saved_options saved = job_save_options(from);
    for (size_t i = 0; i < saved.count; i++)
        job_restore_option(into, saved.items[i].name, saved.items[i].value);
    saved_options_free(&saved);
    return job_finish_restore(into);
}

static trawl *crawl_with_secrets(void) {
    return job_with("crawl", "user=me:hunter2", "cookie=id=hunter2", "header=Accept-Language: de",
                    "header=X-Token: hunter2", "proxy=http://hunter2:hunter2@localhost:3128");
}

static void options_come_back(void **state) {
    (void)state;
    trawl *first =
        job_with("crawl", "delay=1.5s", "scope=any", "exclude=a", "exclude=b,c", "fields=links",
                 "no-bodies", "header=From: me", "header=Cookie:", "proxy=localhost:3128");
    trawl *second = job_with("resume");
    assert_int_equal(restore(first, second), TRAWL_OK);
    const settings *restored = job_settings(second);
    assert_int_equal(restored->delay, 1500);
    assert_int_equal(restored->scope, SCOPE_ANY);
    assert_int_equal(restored->exclude.count, 2);
    assert_int_equal(restored->header.count, 2);
    assert_int_equal(restored->fields, FIELD_LINKS);
    assert_true(restored->no_bodies);
    assert_string_equal(restored->proxy, "localhost:3128");
    assert_false(job_was_given(second, "delay"));
    assert_string_equal(saved_text(second), saved_text(first));
}

static void what_concerns_one_run_is_not_saved(void **state) {
    (void)state;
    assert_string_equal(
        saved_text(job_with("crawl", "seeds=a", "output=b", "config=/dev/null", "quiet")), "");
    assert_string_equal(saved_text(job_with("resume", "retry-failed", "verbose")), "");
}

static void options_given_again_replace_the_saved_ones(void **state) {
    (void)state;
    trawl *first = job_with("crawl", "max-pages=10", "depth=1", "exclude=a", "exclude=b",
                            "include=a", "insecure", "contact=me", "retries=7");
    trawl *second = job_with("resume", "max-pages=none", "depth=2", "exclude=c",
                             "include=", "no-insecure", "contact=");
    assert_int_equal(restore(first, second), TRAWL_OK);
    assert_int_equal(job_settings(second)->max_pages, UNSET);
    assert_int_equal(job_settings(second)->include.count, 0);
    assert_null(job_settings(second)->contact);
    assert_string_equal(saved_text(second), "depth 2\nexclude c\nmax-pages none\nretries 7\n");
}

static void a_path_is_saved_absolute(void **state) {
    (void)state;
    assert_int_equal(chdir("/dev"), 0);
    assert_string_equal(saved_text(job_with("crawl", "cacert=null")), "cacert /dev/null\n");
}

static void secrets_are_asked_for_again(void **state) {
    (void)state;
    trawl *first = crawl_with_secrets(), *second = job_with("resume");
    assert_lacks(saved_text(first), "hunter2");
    assert_int_equal(restore(first, second), TRAWL_USAGE);
    assert_contains(trawl_error(second), ": -H 'Accept-Language: de' -H 'X-Token: ...' -u '...' "
                                         "-b '...' -x 'http://...@localhost:3128' (");

    second = job_with("recrawl", "user=me:new", "header=Accept-Language: de", "header=x-token: new",
                      "proxy=");
    assert_int_equal(restore(first, second), TRAWL_USAGE);
    assert_contains(trawl_error(second), ": -b '...' (");
}

static void an_empty_value_goes_on_without_the_secret(void **state) {
    (void)state;
    trawl *second = job_with("resume", "user=", "cookie=", "header=", "proxy=");
    assert_int_equal(restore(crawl_with_secrets(), second), TRAWL_OK);
    assert_null(job_settings(second)->user);
    assert_int_equal(job_settings(second)->header.count, 0);
    assert_string_equal(saved_text(second), "");
    assert_string_equal(messages_said(), "");
}

static void a_header_that_is_left_out_is_named(void **state) {
    (void)state;
    trawl *second = job_with("resume", "user=", "cookie=", "header=X-Token: new", "proxy=");
    assert_int_equal(restore(crawl_with_secrets(), second), TRAWL_OK);
    assert_contains(messages_said(), "which had: -H 'Accept-Language: de'\n");
}

static void a_saved_option_that_cannot_be_used_is_named(void **state) {
    (void)state;
    const char *const wrong[][3] = {{"warp", "9", "--warp, which needs a newer trawl"},
                                    {"withheld", "key=...", "--key, which needs a newer trawl"},
                                    {"output", "/elsewhere", "--output"},
                                    {"cacert", "/no/such.pem", "give it again to replace it"}};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        trawl *job = job_with("resume");
        job_restore_option(job, wrong[i][0], wrong[i][1]);
        job_restore_option(job, "depth", "1");
        assert_int_equal(job_finish_restore(job), TRAWL_FAILED);
        assert_contains(trawl_error(job), wrong[i][2]);
    }
    trawl *job = job_with("resume", "cacert=");
    job_restore_option(job, "cacert", "/no/such.pem");
    assert_int_equal(job_finish_restore(job), TRAWL_OK);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_come_back),
        cmocka_unit_test(what_concerns_one_run_is_not_saved),
        cmocka_unit_test(options_given_again_replace_the_saved_ones),
        cmocka_unit_test(a_path_is_saved_absolute),
        cmocka_unit_test(secrets_are_asked_for_again),
        cmocka_unit_test(an_empty_value_goes_on_without_the_secret),
        cmocka_unit_test(a_header_that_is_left_out_is_named),
        cmocka_unit_test(a_saved_option_that_cannot_be_used_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, jobs_free);
}
