#include "cmd/console.h"

#include <errno.h>
#include <fcntl.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

/* The cursor rests at the panel's top left corner, in a margin. So wiping needs no count of lines,
 * which a resize would make wrong. */
#define WIPE_PANEL "\r\033[J"
#define CLEAR_REST "\033[K"
#define CLEAR_BELOW "\033[J"
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

/* Otherwise a file of the crawl would get a closed stream's number, and the messages with it. */
static void occupy_closed_streams(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            exit(TRAWL_FAILED);
}

static bool locale_is_utf8(void) {
    locale_t chosen = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
    bool is_utf8 = chosen && strcmp(nl_langinfo_l(CODESET, chosen), "UTF-8") == 0;
    if (chosen)
        freelocale(chosen);
    return is_utf8;
}

void console_open(console *screen) {
    occupy_closed_streams();
    const char *terminal = getenv("TERM"), *no_color = getenv("NO_COLOR");
    struct stat output;
    *screen = (console){.lock = PTHREAD_MUTEX_INITIALIZER};
    screen->animated = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
    screen->colored = screen->animated && !(no_color && *no_color);
    screen->unicode = screen->animated && locale_is_utf8();
    screen->output_is_terminal = isatty(STDOUT_FILENO);
    screen->output_may_show = screen->output_is_terminal ||
                              (fstat(STDOUT_FILENO, &output) == 0 && S_ISFIFO(output.st_mode));
}

static struct winsize window_of(int fd) {
    struct winsize window = {0};
    ioctl(fd, TIOCGWINSZ, &window);
    return (struct winsize){.ws_row = window.ws_row ? window.ws_row : 24,
                            .ws_col = window.ws_col ? window.ws_col : 80};
}

size_t console_width(int fd) {
    return window_of(fd).ws_col;
}

static bool write_all(int fd, const char *bytes, size_t length) {
    while (length) {
        ssize_t written = write(fd, bytes, length);
        if (written >= 0) {
            bytes += written;
            length -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

static void wipe_panel(console *screen) {
    if (screen->panel_shown)
        write_all(STDERR_FILENO, WIPE_PANEL, strlen(WIPE_PANEL));
    screen->panel_shown = false;
}

void console_message(void *screen, trawl_level level, const char *text) {
    console *self = screen;
    if (self->output_closed)
        return;
    const char *label = level != TRAWL_WARNING ? ""
                        : self->colored        ? "\033[33mtrawl:\033[0m "
                                               : "trawl: ";
    pthread_mutex_lock(&self->lock);
    wipe_panel(self);
    fprintf(stderr, "%s%s\n", label, text);
    pthread_mutex_unlock(&self->lock);
}

bool console_output(void *screen, const char *bytes, size_t length) {
    console *self = screen;
    if (self->output_is_terminal && memchr(bytes, '\0', length)) {
        self->binary_refused = true;
        errno = EINVAL;
        return false;
    }
    if (self->output_may_show) {
        /* There is no knowing when `jq` will print, so the panel gives way for good. */
        pthread_mutex_lock(&self->lock);
        wipe_panel(self);
        self->animated = false;
        pthread_mutex_unlock(&self->lock);
    }
    if (write_all(STDOUT_FILENO, bytes, length))
        return true;
    if (errno == EPIPE)
        self->output_closed = true;
    return false;
}

canvas console_canvas(const console *screen) {
    struct winsize window = window_of(STDERR_FILENO);
    /* Besides the margin, the last column stays free: text there makes some terminals wrap. */
    return (canvas){.columns = (size_t)MAX(window.ws_col - 2, 0),
                    .rows = (size_t)MAX(window.ws_row / 2, 1),
                    .separator = "  ",
                    .colored = screen->colored,
                    .unicode = screen->unicode};
}

static bool is_in_background(void) {
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

/* One write, which clears after the text and not before it, keeps the panel from flickering. */
static void draw_panel(const canvas *area) {
    char frame[sizeof area->lines + 256], *end = stpcpy(frame, WRAP_OFF "\r");
    for (size_t i = 0; i < area->line_count; i++) {
        end = stpcpy(end, i ? CLEAR_REST "\r\n " : " ");
        end = stpcpy(end, area->lines[i]);
    }
    end = stpcpy(end, CLEAR_BELOW WRAP_ON "\r");
    for (size_t i = 1; i < area->line_count; i++)
        end = stpcpy(end, "\033[A");
    write_all(STDERR_FILENO, frame, (size_t)(end - frame));
}

bool console_show_panel(console *screen, const canvas *area) {
    pthread_mutex_lock(&screen->lock);
    bool animated = screen->animated;
    if (animated && !screen->is_leaving && !is_in_background()) {
        screen->panel_shown = true;
        draw_panel(area);
    }
    pthread_mutex_unlock(&screen->lock);
    return animated;
}

void console_end_panel(console *screen) {
    pthread_mutex_lock(&screen->lock);
    wipe_panel(screen);
    pthread_mutex_unlock(&screen->lock);
}

void console_leave(console *screen) {
    screen->is_leaving = true;
    /* A terminal that takes no output must not keep the program from ending. */
    if (poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, 100) > 0)
        wipe_panel(screen);
}

trawl_result complain(trawl_result result, const char *format, ...) {
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = '?';
    fprintf(stderr, "trawl: %s\n", text);
    return result;
}
