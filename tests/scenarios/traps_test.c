/* Sites without end are cut with a reason; large real ones are not. */
#include "tests/support/scenario.h"

static long number_in(const server_request *request) {
    return strtol(strchr(request->path, '=') + 1, NULL, 10);
}

static int trapped(void) {
    return count_with(skipped_records(), "reason", "trap");
}

SCENARIO(repeating_segments_are_cut_and_a_real_repeat_is_not) {
    serve_html("*", "<a href=\"shop/\">x</a><img src=/img/img/img/a.png>");
    serve("/img/*", .type = "image/png");
    run_crawl("{site}/ --requisites");
    assert_requests("/img/img/img/a.png", 1);
    assert_in_range(requests_to("/shop/*"), 3, 20);
    assert_int_equal(trapped(), 1);
}

SCENARIO(repeating_groups_of_segments_are_cut) {
    serve_html("*", "<a href=a/b/c/>x</a>");
    run_crawl("{site}/");
    assert_in_range(requests_to("/a/*"), 2, 20);
    assert_int_equal(trapped(), 1);
}

SCENARIO(relative_links_that_branch_for_ever_are_cut) {
    serve_html("*", "<a href=news/>x</a><a href=shop/>y</a>");
    run_crawl("{site}/ --no-bodies -n 20000");
    assert_in_range(requests_to("*"), 10, 5000);
    assert_int_not_equal(trapped(), 0);
}

static void write_month(const server_request *request, server_draft *draft) {
    buffer_printf(&draft->body, "<a href=/cal?m=%ld>next</a><a href=/cal?m=%ld>previous</a>",
                  number_in(request) + 1, number_in(request) - 1);
}

static void serve_calendar(void) {
    serve_html("/", links_to("/cal?m=0 /about"));
    serve("/cal?m=*", .script = write_month, .body = links_to("/ /about"));
}

SCENARIO(a_calendar_is_cut_by_default) {
    serve_calendar();
    assert_contains(run_crawl("{site}/ --no-bodies")->errors, "trap");
    assert_requests("/about", 1);
    assert_in_range(requests_to("/cal*"), 1000, 2010);
    assert_int_equal(trapped(), 2);
}

SCENARIO(trap_limit_sets_the_longest_chain) {
    serve_calendar();
    run_crawl("{site}/ --trap-limit 10");
    assert_in_range(requests_to("/cal*"), 10, 25);
}

SCENARIO(a_trap_limit_of_zero_lifts_every_rule) {
    serve_html("/shop/*", "<a href=shop/>x</a>");
    run_crawl("{site}/shop/ --trap-limit 0 -n 60");
    assert_page_count(60);
    assert_int_equal(trapped(), 0);
}

static void write_month_in_path(const server_request *request, server_draft *draft) {
    long month = strtol(request->path + strlen("/events/"), NULL, 10);
    buffer_printf(&draft->body, "<a href=/events/%ld/>next</a>", month + 1);
}

SCENARIO(a_calendar_in_the_path_is_cut) {
    serve("/events/*", .script = write_month_in_path);
    run_crawl("{site}/events/1990/ --trap-limit 10");
    assert_in_range(requests_to("/events/*"), 10, 13);
    assert_int_equal(trapped(), 1);
}

static void write_month_of_year(const server_request *request, server_draft *draft) {
    long next = number_in(request) * 12 + strtol(strrchr(request->path, '=') + 1, NULL, 10);
    buffer_printf(&draft->body, "<a href=?year=%ld&month=%ld>next</a>", next / 12, next % 12 + 1);
}

SCENARIO(a_calendar_with_two_numbers_is_cut) {
    serve("/cal*", .script = write_month_of_year);
    run_crawl("{site}/cal?year=1999&month=1 --trap-limit 30 -n 500");
    assert_in_range(requests_to("/cal*"), 30, 33);
}

static void write_month_by_name(const server_request *request, server_draft *draft) {
    static const char *const names[] = {"january", "may", "september"};
    long year = strtol(request->path + strlen("/events/"), NULL, 10);
    size_t next = 1;
    while (next < COUNT_OF(names) && !strstr(request->path, names[next - 1]))
        next++;
    buffer_printf(&draft->body, "<a href=/events/%ld/%s>next</a>", year + (next == COUNT_OF(names)),
                  names[next % COUNT_OF(names)]);
}

SCENARIO(a_calendar_with_names_of_months_is_cut) {
    serve("/events/*", .script = write_month_by_name);
    run_crawl("{site}/events/1999/may --trap-limit 30 -n 500");
    assert_in_range(requests_to("/events/*"), 30, 33);
}

static void write_list_page(const server_request *request, server_draft *draft) {
    long page = number_in(request);
    for (long item = page * 5; item < page * 5 + 5; item++)
        buffer_printf(&draft->body, "<a href=/item?id=%ld>item</a>", item);
    if (page < 200)
        buffer_printf(&draft->body, "<a href=?page=%ld>next</a>", page + 1);
}

SCENARIO(a_paged_list_far_longer_than_the_limit_is_no_trap) {
    serve("/list?page=*", .script = write_list_page);
    serve_html("/item*", links_to("/list?page=1"));
    run_crawl("{site}/list?page=1 --trap-limit 10 --no-bodies");
    assert_page_count(200 + 1000);
    assert_int_equal(trapped(), 0);
}

SCENARIO(many_pages_of_one_pattern_are_no_trap) {
    serve_html("/", links_to(numbered("/item?id={n} ", 1, 1500)));
    run_crawl("{site}/ --no-bodies");
    assert_page_count(1501);
}

/* Each reply carries a new session, as for a client that keeps no cookies. */
static void write_session_links(const server_request *request, server_draft *draft) {
    (void)request;
    uint64_t *replies = draft->reply.context;
    unsigned long long id = ++*replies * UINT64_C(0x9E3779B97F4A7C15);
    buffer_printf(
        &draft->body,
        "<a href=/a?PHPSESSID=%016llx%016llx>a</a><a href=/b;jsessionid=%016llX%016llX>b</a>", id,
        ~id, id, ~id);
}

SCENARIO(session_ids_do_not_multiply_a_site) {
    static uint64_t replies;
    serve("*", .script = write_session_links, .context = &replies);
    run_crawl("{site}/ --no-bodies -n 5000");
    assert_in_range(requests_to("/a*"), 1, 1100);
    assert_in_range(requests_to("/b*"), 1, 1100);
}

static void write_token_links(const server_request *request, server_draft *draft) {
    unsigned long long *token = draft->reply.context;
    for (const char *name = "abc"; *name; name++) {
        *token += 0x9E3779B97F4A7C15;
        buffer_printf(&draft->body, "<a href=/%c?k=%016llx>x</a>", *name, *token);
    }
    if (request->path[1] == 'c')
        buffer_printf(&draft->body, "<a href=/deep?k=%016llx>x</a>", *token);
}

SCENARIO(a_session_id_under_any_name_is_cut) {
    static unsigned long long token;
    serve("*", .script = write_token_links, .context = &token);
    run_crawl("{site}/ --no-bodies -n 5000");
    assert_in_range(requests_to("*"), 5, 40);
    assert_in_range(requests_to("/deep*"), 1, 2);
    int cut = trapped();
    assert_int_not_equal(cut, 0);
    run_trawl(0, "resume out --trap-limit 2000");
    assert_int_equal(trapped(), cut);
}

static void write_counted_session(const server_request *request, server_draft *draft) {
    (void)request;
    int id = ++*(int *)draft->reply.context;
    buffer_printf(&draft->body, "<a href='/?p=a&sid=%d'>x</a><a href='/?p=b&sid=%d'>x</a>", id, id);
}

SCENARIO(a_session_id_that_only_counts_is_cut) {
    static int sessions;
    serve("*", .script = write_counted_session, .context = &sessions);
    run_crawl("{site}/ --no-bodies -n 5000");
    assert_in_range(requests_to("*"), 4, 20);
}

static void write_linked_record(const server_request *request, server_draft *draft) {
    long id = number_in(request);
    buffer_printf(&draft->body, "<p>Number %ld", id);
    if (id < 10000100)
        buffer_printf(&draft->body, "<a href=/book?id=%ld>x</a><a href=/author?id=%ld>x</a>",
                      id + 1, id + 1);
}

SCENARIO(ids_that_several_paths_share_are_no_session) {
    serve("/book*", .script = write_linked_record);
    serve("/author*", .script = write_linked_record);
    run_crawl("{site}/book?id=10000000 --no-bodies");
    assert_page_count(201);
}

static void write_forwarding_page(const server_request *request, server_draft *draft) {
    buffer_printf(&draft->body, "<a href=/story?id=%ld>go on</a>", number_in(request) * 7);
}

SCENARIO(pages_that_only_forward_are_no_copies) {
    serve_html("/", links_to(numbered("/go?id=100000{n} ", 1, 9)));
    serve("/go*", .script = write_forwarding_page);
    run_crawl("{site}/ --no-bodies");
    assert_requests("/story*", 9);
}

/* The context lists the steps. Offers each that the path does not have yet. */
static void write_path_facets(const server_request *request, server_draft *draft) {
    for (span rest = span_of(draft->reply.context); rest.length;) {
        span step = span_cut(&rest, ' ');
        if (!span_contains_fold(span_of(request->path), step))
            buffer_printf(&draft->body, "<a href='%s%.*s'>x</a>", request->path, SPAN_ARGS(step));
    }
}

SCENARIO(facets_in_the_path_are_cut) {
    serve("/shop/*", .script = write_path_facets, .body = links_to("/product"),
          .context = "red/ blue/ green/ large/ small/ wool/ silk/ new/ sale/");
    run_crawl("{site}/shop/ --no-bodies --trap-limit 50 -n 3000");
    assert_requests("/product", 1);
    assert_requests("/shop/sale/new/", 1);
    assert_in_range(requests_to("/shop/*"), 1 + 9 + 72 + 50, 1000);
}

SCENARIO(facets_of_two_segments_are_cut) {
    serve("/shop*", .script = write_path_facets,
          .context = "/hue/red /hue/blue /size/s /size/m /yarn/wool /yarn/silk /age/new /age/old");
    run_crawl("{site}/shop --no-bodies --trap-limit 50 -n 3000");
    assert_in_range(requests_to("/shop*"), 1 + 8 + 56 + 50, 1000);
}

static void write_tree_level(const server_request *request, server_draft *draft) {
    int level = 0;
    for (const char *c = request->path; *c; c++)
        level += *c == '/';
    for (int i = 0; i < 4 && level < 5; i++)
        buffer_printf(&draft->body, "<a href=%s/part%d>x</a>", request->path, i);
}

SCENARIO(a_tree_with_the_same_names_on_each_level_has_no_facets) {
    serve("/tree*", .script = write_tree_level);
    run_crawl("{site}/tree --no-bodies --trap-limit 10");
    assert_page_count(1 + 4 + 16 + 64 + 256);
}

/* Offers each filter that is not yet set, in the order of the clicks. */
static void write_facets(const server_request *request, server_draft *draft) {
    for (char name[] = "&a="; name[1] < 'm'; name[1]++)
        for (int value = 0; value < 3 && !strstr(request->path, name); value++)
            buffer_printf(&draft->body, "<a href='%s%s%d'>x</a>", request->path, name, value);
}

SCENARIO(faceted_search_is_cut) {
    serve("/search*", .script = write_facets, .body = links_to("/product"));
    run_crawl("{site}/search?q=all --no-bodies --trap-limit 50 -n 6000");
    assert_requests("/product", 1);
    assert_in_range(requests_to("/search*"), 37, 5000);
    assert_int_not_equal(trapped(), 0);
}
