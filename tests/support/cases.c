#include "tests/support/cases.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/support/check.h"

#define CASES_FOLDER TRAWL_SOURCE_DIR "/../shared/cases"

const char *cases_path(const char *relative) {
    static char path[PATH_MAX];
    if (access(CASES_FOLDER, R_OK) != 0) {
        print_error("SKIPPED: the public test data is absent from %s\n", CASES_FOLDER);
        skip();
    }
    snprintf(path, sizeof path, "%s/%s", CASES_FOLDER, relative);
    return path;
}

buffer read_whole_file(const char *path) {
    enum {
        STEP = 1 << 16
    };
    buffer contents = {0};
    FILE *file = fopen(path, "rb");
    if (!file) {
        fail_msg("cannot read %s", path);
        return contents;
    }
    for (size_t count; (count = fread(buffer_reserve(&contents, STEP), 1, STEP, file)) > 0;)
        contents.length += count;
    fclose(file);
    return contents;
}
