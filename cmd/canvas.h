/* cmd/canvas.h: lines of styled text that never outgrow a window. Memory: none is allocated. */
#ifndef CMD_CANVAS_H
#define CMD_CANVAS_H
#include <stdbool.h>
#include <stddef.h>

#define STYLE_PLAIN ""
#define STYLE_BOLD "\033[1m"
#define STYLE_DIM "\033[2m"
#define STYLE_RED "\033[31m"
#define STYLE_YELLOW "\033[33m"
#define STYLE_CYAN "\033[36m"

enum {
    CANVAS_ROWS = 8,
    CANVAS_COLUMNS = 160
};

/* Set the first five fields, and start a line. */
typedef struct {
    size_t columns, rows;
    const char *separator; /* between two parts of a line */
    bool colored, unicode;

    char lines[CANVAS_ROWS][1024];
    size_t line_count, columns_left;
    bool line_has_part;
} canvas;

/* Starts a line, with a label if that is not NULL. Lines past the last row are dropped. */
void canvas_start_line(canvas *area, const char *label);
/* Add a line's parts from the most wanted to the least: one that does not fit ends it. A first part
 * is cut to fit. Bytes other than printable ASCII become "?", so any text is safe. */
__attribute__((format(printf, 3, 4))) void canvas_add(canvas *area, const char *style,
                                                      const char *format, ...);
/* A bar for each value, in proportion to the greatest. Where room is short, the last ones. */
void canvas_add_bars(canvas *area, const double *values, size_t count);
#endif
