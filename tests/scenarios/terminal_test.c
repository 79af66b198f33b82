/* The program among its neighbours: terminals, pipes, signals and the process list. */
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "crawler/trawl.h"
#include "tests/support/scenario.h"

#define WIPE_PANEL "\r\033[J"

typedef struct {
    int fd;
    buffer shown;
    process *child;
} terminal;

static void serve_until_released(void) {
    serve_html("/", links_to("/held"));
    serve("/held", .body = "at last", .hold = true);
}

static terminal crawl_on_terminal(unsigned short columns, const char *environment,
                                  const char *flags) {
    terminal screen = {.fd = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)};
    assert_int_equal(grantpt(screen.fd) | unlockpt(screen.fd), 0);
    assert_int_equal(ioctl(screen.fd, TIOCSWINSZ, &(struct winsize){24, columns, 0, 0}), 0);
    serve_until_released();
    screen.child =
        process_start(formatted("sh -c 'exec env %s \"$0\" %s %s 2>%s' '%s'", environment,
                                full_url("/"), flags, ptsname(screen.fd), TRAWL_PROGRAM),
                      NULL);
    return screen;
}

static const char *shown_so_far(terminal *screen) {
    for (ssize_t got; (got = read(screen->fd, buffer_reserve(&screen->shown, 4096), 4096)) > 0;)
        screen->shown.length += (size_t)got;
    return buffer_text(&screen->shown);
}

/* Lets the crawl end once `awaited` is on the screen, and returns all that was shown. */
static const char *shown_in_all(terminal *screen, const char *awaited) {
    await(strstr(shown_so_far(screen), awaited));
    server_release(scene.site);
    await(shown_so_far(screen) && !process_running(screen->child));
    assert_int_equal(process_wait(screen->child), 0);
    shown_so_far(screen);
    close(screen->fd);
    return kept(&screen->shown);
}

SCENARIO(a_terminal_gets_a_panel_that_messages_wipe) {
    terminal screen = crawl_on_terminal(100, "TERM=xterm NO_COLOR=", "-o out");
    const char *shown = shown_in_all(&screen, "\r \033[1m1 page\033[0m  ");
    assert_contains(shown, WIPE_PANEL "Finished: 2 pages");
    assert_true(span_ends_with(span_of(shown), SPAN("\n")) ||
                span_ends_with(span_of(shown), SPAN(WIPE_PANEL)));
}

SCENARIO(the_panel_needs_neither_colour_nor_unicode) {
    terminal screen = crawl_on_terminal(80, "TERM=xterm NO_COLOR=1 LC_ALL=C", "-o out");
    const char *shown = shown_in_all(&screen, "_\033[K"); /* a second without pages */
    for (const char *c = shown; *c; c++) {
        assert_in_range(*c, 1, '~');
        if (*c == '\033')
            assert_int_not_equal(c[1 + strspn(c + 1, "[0123456789;")], 'm');
    }
}

SCENARIO(a_dumb_terminal_gets_plain_lines) {
    terminal screen = crawl_on_terminal(20, "TERM=dumb", "-o out");
    assert_lacks(shown_in_all(&screen, " in flight, "), "\033");
}

SCENARIO(quiet_shows_no_progress) {
    terminal screen = crawl_on_terminal(100, "TERM=xterm", "-o out -q --delay 200ms");
    assert_string_equal(shown_in_all(&screen, ""), "");
}

SCENARIO(a_signal_stops_the_crawl_for_resume) {
    const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    signal(SIGHUP, SIG_DFL); /* the tests may run under nohup */
    serve_until_released();
    for (int i = 0; i < (int)COUNT_OF(signals); i++) {
        process *child = start_crawl("{site}/");
        await(requests_to("/held") > i);
        process_signal(child, signals[i]);
        assert_int_equal(process_wait(child), TRAWL_STOPPED);
        assert_contains(child->errors, "To carry on: trawl resume out\n");
    }
    server_release(scene.site);
    run_trawl(0, "resume out");
    assert_pages("/ /held");
}

/* Makes a pipe the next command's standard output, and returns its reading end. */
static int pipe_output(void) {
    assert_int_equal(mkfifo(scene.setup.output_path = "pipe", 0600), 0);
    int fd = open("pipe", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    assert_true(fd >= 0);
    return fd;
}

static int bytes_waiting(int fd) {
    int count = 0;
    assert_int_equal(ioctl(fd, FIONREAD, &count), 0);
    return count;
}

SCENARIO(a_second_signal_ends_a_stop_that_hangs) {
    int reader = pipe_output();
    assert_true(fcntl(reader, F_SETPIPE_SZ, 4096) > 0);
    serve("/", .headers = numbered("X-{n}: a record that no pipe can hold\r\n", 1, 2500));
    process *child = start_trawl("{site}/ -o - --fields headers");
    await(bytes_waiting(reader) > 0);
    await((process_signal(child, SIGINT), !process_running(child)));
    assert_int_equal(process_wait(child), TRAWL_STOPPED);
    close(reader);
}

SCENARIO(a_reader_that_leaves_ends_the_crawl_quietly) {
    int reader = pipe_output();
    serve_until_released();
    process *child = start_trawl("{site}/ -o -");
    await(bytes_waiting(reader) > 0);
    close(reader);
    server_release(scene.site);
    assert_int_equal(process_wait(child), 0);
    assert_lacks(child->errors, "trawl:");
}

SCENARIO(secrets_leave_the_process_list) {
    serve_until_released();
    process *child = start_crawl("{site}/ -u me:hunter2 '--header=X-Token: hunter2'");
    await(requests_to("/held"));
    const char *listed = process_run(formatted("cat -v /proc/%d/cmdline", child->id))->output;
    assert_contains(listed, "--header=*");
    assert_lacks(listed, "hunter2");
    assert_string_equal(sent_header("/held", "X-Token"), "hunter2");
}

SCENARIO(a_login_in_a_seed_is_hidden_from_the_process_list) {
    serve_until_released();
    process *child = start_crawl("http://me:p@ss@127.0.0.1:{port}/held?to=a@b");
    await(requests_to("/held*"));
    const char *listed = process_run(formatted("cat -v /proc/%d/cmdline", child->id))->output;
    assert_contains(listed, expanded("http://*******@127.0.0.1:{port}/held?to=a@b"));
    assert_string_equal(sent_header("/held*", "Authorization"), "Basic bWU6cEBzcw==");
}
