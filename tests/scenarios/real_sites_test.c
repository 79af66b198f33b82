/* The trap rules against sites as they are really built: shops, wikis, forums and calendars. */
#include "tests/support/scenario.h"

static long number_after(const server_request *request, const char *mark) {
    return strtol(strstr(request->path, mark) + strlen(mark), NULL, 10);
}

static int trapped(void) {
    return count_with(skipped_records(), "reason", "trap");
}

enum {
    LIST_PAGES = 60,
    ITEMS = LIST_PAGES * 3
};

static void write_list(const server_request *request, server_draft *draft) {
    long page = number_after(request, "page=");
    for (long item = page * 3; item < page * 3 + 3; item++)
        buffer_printf(&draft->body, "<a href=%s%ld>item</a>", (char *)draft->reply.context, item);
    if (page + 1 < LIST_PAGES)
        buffer_printf(&draft->body, "<a href=?page=%ld>next</a>", page + 1);
}

static void write_related_items(const server_request *request, server_draft *draft) {
    for (long i = 1; i <= 4; i++)
        buffer_printf(&draft->body, "<a href=?id=%ld>related</a>",
                      (number_after(request, "id=") * 4 + i) % ITEMS);
}

SCENARIO(a_list_goes_on_though_related_links_found_its_items_first) {
    serve("/list*", .script = write_list, .context = "/item?id=");
    serve("/item*", .script = write_related_items);
    run_crawl("{site}/list?page=0 --trap-limit 10 --no-bodies");
    assert_page_count(LIST_PAGES + ITEMS);
}

SCENARIO(a_forums_list_may_share_its_path_with_its_topics) {
    serve("/index.php?page=*", .script = write_list, .context = "?topic=");
    run_crawl("{site}/index.php?page=0 --trap-limit 10 --no-bodies");
    assert_page_count(LIST_PAGES + ITEMS);
}

static void write_article(const server_request *request, server_draft *draft) {
    long id = number_after(request, "&id=");
    for (long next = id * 3 + 1; next <= id * 3 + 3 && next < ITEMS; next++)
        buffer_printf(&draft->body, "<a href='?view=article&id=%ld&catid=%ld&Itemid=%ld'>x</a>",
                      next, next % 5, next % 7);
    if (!strstr(request->path, "print"))
        buffer_printf(&draft->body, "<a href='%s&print=1'>print</a>", request->path);
}

SCENARIO(articles_with_several_parameters_are_no_facets) {
    serve("/index.php*", .script = write_article);
    run_crawl("{site}/index.php?view=article&id=0 --trap-limit 10 --no-bodies");
    assert_page_count(ITEMS * 2);
}

static void write_wiki_page(const server_request *request, server_draft *draft) {
    long id = number_after(request, "_");
    for (long next = id * 3 + 1; next <= id * 3 + 3 && next < ITEMS; next++)
        buffer_printf(&draft->body, "<a href=?title=%.*s_%ld>x</a>", (int)(next % 5) * 6,
                      "%D0%90%D0%91%D0%92%D0%93", next);
}

SCENARIO(a_wikis_escaped_titles_are_no_facets) {
    serve("/index.php*", .script = write_wiki_page);
    run_crawl("{site}/index.php?title=Main_0 --trap-limit 10 --no-bodies");
    assert_page_count(ITEMS);
}

SCENARIO(a_parliaments_sessions_are_no_session_ids) {
    serve_html("/", links_to("/bills?session=2021-2022 /bills?session=2023-2024"));
    run_crawl("{site}/");
    assert_page_count(3);
}

/* The context is a link in which each '#' stands for the month's number. */
static void write_month(const server_request *request, server_draft *draft) {
    long month = number_after(request, "m=");
    buffer_printf(&draft->body, "<a href=?m=%ld>next</a><a href=/about>us</a><a href='", month + 1);
    for (const char *c = draft->reply.context; *c; c++)
        if (*c == '#')
            buffer_printf(&draft->body, "%ld", month);
        else
            buffer_push(&draft->body, *c);
    buffer_append(&draft->body, SPAN("'>x</a>"));
}

SCENARIO(a_calendars_side_links_do_not_keep_it_going) {
    static char *const links[] = {"/login?next=/cal?m=#", "/login?next=%2Fcal%3Fm%3D#",
                                  "/about?PHPSESSID=a8f3c9#", "/cal/day?d=#01",
                                  "/cal?view=week&w=#"};
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        server_remove(scene.site, "/cal?m=*");
        serve("/cal?m=*", .script = write_month, .context = links[i]);
        run_crawl("{site}/cal?m=1 --trap-limit 10 --no-bodies -n 200");
        assert_in_range(json_array_size(page_records()), 10, 30);
    }
}

SCENARIO(a_calendar_with_events_goes_on) {
    serve("/cal?m=*", .script = write_month, .context = "/cal/event/#");
    run_crawl("{site}/cal?m=1 --trap-limit 10 --no-bodies -n 100");
    assert_page_count(100);
}

SCENARIO(a_relative_menu_on_an_error_page_does_not_multiply) {
    serve("*", .status = 404,
          .body = "<a href=news/>x</a><a href=shop/>x</a><a href=blog/>x</a>"
                  "<a href=help/>x</a><a href=jobs/>x</a><a href=team/index.html>x</a>");
    run_crawl("{site}/ --no-bodies -n 2000");
    assert_in_range(json_array_size(page_records()), 7, 300);
    assert_int_not_equal(trapped(), 0);
}

SCENARIO(folders_named_like_their_parents_are_listed) {
    serve_html("/app/", "<a href=app/>x</a>");
    serve_html("/app/app/", "<a href=app/>x</a><a href=lib/>x</a>");
    serve_html("/app/app/app/", "<a href=lib/>x</a>");
    serve_html("/app/app/app/lib/", "<a href=lib/>x</a>");
    run_crawl("{site}/app/");
    assert_page_count(6);
}

static void write_return_links(const server_request *request, server_draft *draft) {
    buffer_printf(&draft->body, "<a href=/login?next=%s>x</a><a href=/join?next=%s>y</a>",
                  request->path, request->path);
}

SCENARIO(links_that_return_to_their_page_do_not_nest_for_ever) {
    serve("*", .script = write_return_links);
    run_crawl("{site}/shop --no-bodies -n 200");
    assert_page_count(1 + 2 + 4);
}

static void write_longer_query(const server_request *request, server_draft *draft) {
    buffer_printf(&draft->body, "<a href=%s&lang=en>x</a>", request->path);
}

SCENARIO(a_query_that_grows_on_each_page_is_cut) {
    serve("/page*", .script = write_longer_query);
    run_crawl("{site}/page?id=1 --no-bodies -n 200");
    assert_page_count(11);
}

static void write_path_sessions(const server_request *request, server_draft *draft) {
    (void)request;
    int *replies = draft->reply.context;
    for (int page = 0; page < 2; page++)
        buffer_printf(&draft->body, "<a href='/(S(k%dx))/p%d.aspx'>x</a>", ++*replies, page);
}

SCENARIO(a_session_in_a_folders_name_does_not_multiply_a_site) {
    static int replies;
    serve("*", .script = write_path_sessions, .context = &replies);
    run_crawl("{site}/ --no-bodies -n 200");
    assert_page_count(3);
}

/* Offers each filter that sorts ahead of those that are set. */
static void write_sorted_facets(const server_request *request, server_draft *draft) {
    const char *query = strchr(request->path, '?') + 1;
    for (int name = 'a'; name < query[0]; name++)
        for (int value = 0; value < 2; value++)
            buffer_printf(&draft->body, "<a href='?%c=%d&%s'>x</a>", name, value, query);
}

SCENARIO(facets_in_a_fixed_order_are_cut) {
    serve("/search*", .script = write_sorted_facets);
    run_crawl("{site}/search?i=1 --trap-limit 10 --no-bodies -n 1000");
    assert_in_range(json_array_size(page_records()), 17, 300);
}

static void write_next_subdomain(const server_request *request, server_draft *draft) {
    span host = head_value(request->head, "Host");
    span_cut(&host, '.');
    buffer_printf(&draft->body, "<a href=//s%ld.%.*s/>x</a>",
                  strtol(request->host + 1, NULL, 10) + 1, SPAN_ARGS(host));
}

SCENARIO(a_chain_of_numbered_subdomains_is_cut) {
    serve("/", .script = write_next_subdomain);
    run_crawl("http://s1.site.example:{port}/ --scope domain --trap-limit 10 -n 50" ANY_ADDRESS);
    assert_page_count(10);
}
