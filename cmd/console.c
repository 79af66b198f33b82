#include "cmd/console.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define WIPE_LINE "\r\033[K"

/* Otherwise a file of the crawl would get a closed stream's number, and the messages with it. */
static void occupy_closed_streams(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            exit(TRAWL_FAILED);
}

void console_open(console *screen) {
    occupy_closed_streams();
    const char *terminal = getenv("TERM"), *no_color = getenv("NO_COLOR");
    struct stat output;
    *screen = (console){.lock = PTHREAD_MUTEX_INITIALIZER};
    screen->animated = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
    screen->colored = screen->animated && !(no_color && *no_color);
    screen->output_is_terminal = isatty(STDOUT_FILENO);
    screen->output_may_show = screen->output_is_terminal ||
                              (fstat(STDOUT_FILENO, &output) == 0 && S_ISFIFO(output.st_mode));
}

size_t console_width(int fd) {
    struct winsize window;
    return ioctl(fd, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : 80;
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

static void wipe_line(console *screen) {
    if (screen->line_shown)
        fputs(WIPE_LINE, stderr);
    screen->line_shown = false;
}

void console_message(void *screen, trawl_level level, const char *text) {
    console *self = screen;
    if (self->output_closed)
        return;
    const char *label = level != TRAWL_WARNING ? ""
                        : self->colored        ? "\033[33mtrawl:\033[0m "
                                               : "trawl: ";
    pthread_mutex_lock(&self->lock);
    wipe_line(self);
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
        /* There is no knowing when `jq` will print, so the live line gives way for good. */
        pthread_mutex_lock(&self->lock);
        wipe_line(self);
        self->animated = false;
        pthread_mutex_unlock(&self->lock);
    }
    if (write_all(STDOUT_FILENO, bytes, length))
        return true;
    if (errno == EPIPE)
        self->output_closed = true;
    return false;
}

bool console_show_line(console *screen, const char *text) {
    pthread_mutex_lock(&screen->lock);
    bool animated = screen->animated;
    if (animated && *text) {
        /* Clearing after the text, not before it, keeps the line from flickering. */
        fprintf(stderr, "\r%s\033[K", text);
        screen->line_shown = true;
    } else {
        wipe_line(screen);
    }
    pthread_mutex_unlock(&screen->lock);
    return animated;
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
