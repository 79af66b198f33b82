/* The records, as pages.jsonl has them. */
#include "storage/export/extractor.h"

static bool write_record(void *context, const mapped_page *page, buffer *lines, problem *error) {
    extractor *tools = context;
    if (!tools->task->selections->count) {
        buffer_append(lines, page->entry->line);
        buffer_push(lines, '\n');
        return true;
    }
    json_t *selections = extractor_load_and_select(tools, page, error);
    if (!selections)
        return false;
    json_t *record = json_copy(page->record->json);
    json_object_set_new(record, "select", selections);
    json_append_line(record, lines);
    return true;
}

bool export_jsonl(export_task *task, problem *error) {
    extractor tools;
    extractor_open(&tools, task);
    bool done = task_write_lines(
        task, &(line_format){.write_page = write_record, .context = &tools}, error);
    extractor_close(&tools);
    return done;
}
