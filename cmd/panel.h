/* cmd/panel.h: puts a running job into words. Thread: any. */
#ifndef CMD_PANEL_H
#define CMD_PANEL_H
#include "cmd/canvas.h"
#include "cmd/rates.h"
#include "crawler/trawl.h"

/* As many lines as the canvas has rows for, the most wanted first. With one row, a digest. */
void panel_draw(const trawl *job, const rates *history, canvas *area);
#endif
