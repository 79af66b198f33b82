#include "cmd/canvas.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum {
    LABEL_COLUMNS = 11,
    BAR_LEVELS = 8
};

static void put(canvas *area, const char *style, const char *text, size_t columns) {
    char *line = area->lines[area->line_count - 1];
    size_t used = strlen(line);
    bool styled = area->colored && *style;
    snprintf(line + used, sizeof area->lines[0] - used, "%s%s%s", styled ? style : "", text,
             styled ? "\033[0m" : "");
    area->columns_left -= columns;
}

static size_t room_for_part(const canvas *area) {
    size_t gap = area->line_has_part ? strlen(area->separator) : 0;
    return area->columns_left > gap ? area->columns_left - gap : 0;
}

static void put_part(canvas *area, const char *style, const char *text, size_t columns) {
    if (area->line_has_part)
        put(area, STYLE_PLAIN, area->separator, strlen(area->separator));
    put(area, style, text, columns);
    area->line_has_part = true;
}

void canvas_start_line(canvas *area, const char *label) {
    area->columns_left = 0;
    if (area->line_count == MIN(area->rows, CANVAS_ROWS))
        return;
    area->lines[area->line_count++][0] = '\0';
    area->columns_left = MIN(area->columns, CANVAS_COLUMNS);
    area->line_has_part = false;
    if (label)
        canvas_add(area, STYLE_DIM, "%-*s", LABEL_COLUMNS, label);
    area->line_has_part = false;
}

void canvas_add(canvas *area, const char *style, const char *format, ...) {
    char part[CANVAS_COLUMNS + 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(part, sizeof part, format, arguments);
    va_end(arguments);
    for (char *c = part; *c; c++)
        if (*c < ' ' || *c > '~')
            *c = '?';
    size_t room = room_for_part(area);
    if (strlen(part) > room) {
        if (area->line_has_part || room < sizeof "...") {
            area->columns_left = 0;
            return;
        }
        memcpy(part + room - strlen("..."), "...", sizeof "...");
    }
    put_part(area, style, part, strlen(part));
}

void canvas_add_bars(canvas *area, const double *values, size_t count) {
    static const char *const blocks[BAR_LEVELS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const marks[BAR_LEVELS] = {"_", ".", ":", "-", "=", "+", "*", "#"};
    size_t shown = MIN(count, room_for_part(area));
    if (!shown)
        return;
    double greatest = 0;
    for (size_t i = count - shown; i < count; i++)
        greatest = MAX(greatest, values[i]);
    char bars[CANVAS_COLUMNS * sizeof "█"], *end = bars;
    for (size_t i = count - shown; i < count; i++) {
        /* The lowest bar is kept for nothing at all. */
        size_t level = values[i] > 0 ? (size_t)(1.5 + values[i] / greatest * (BAR_LEVELS - 2)) : 0;
        end = stpcpy(end, area->unicode ? blocks[level] : marks[level]);
    }
    put_part(area, STYLE_CYAN, bars, shown);
}
