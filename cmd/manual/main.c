/* usage: trawl_manual trawl.1|trawl.bash|_trawl|trawl.fish */
#include <stdio.h>
#include <string.h>

#include "cmd/manual/manual.h"

value_kind kind_of(const char *placeholder) {
    if (strstr(placeholder, "FILE") || strstr(placeholder, "PATH") == placeholder)
        return TAKES_FILE;
    return strstr(placeholder, "DIR") || strstr(placeholder, "OLD") ? TAKES_FOLDER : TAKES_TEXT;
}

const trawl_option_info *option_at(const char *command, size_t index) {
    static const trawl_option_info own[] = {
        {.name = "help", .letter = 'h', .group = "General", .help = "Show the options."},
        {.name = "version",
         .letter = 'V',
         .group = "General",
         .help = "Show the versions of trawl and its libraries."}};
    size_t count = 0;
    while (trawl_option_at(command, count))
        count++;
    if (index < count)
        return trawl_option_at(command, index);
    return index - count < sizeof own / sizeof *own ? &own[index - count] : NULL;
}

void write_escaped(const char *text, const char *special) {
    for (; *text; text++)
        printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
}

void write_choices(const trawl_option_info *option) {
    for (const char *c = option->choices; *c; c++)
        putchar(*c == '|' ? ' ' : *c);
}

void write_command_names(void) {
    const trawl_command_info *command;
    for (size_t i = 0; (command = trawl_command_at(i)); i++)
        printf(" %s", command->name);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*write)(void);
    } files[] = {{"trawl.1", write_man_page},
                 {"trawl.bash", write_bash},
                 {"_trawl", write_zsh},
                 {"trawl.fish", write_fish}};
    for (size_t i = 0; argc == 2 && i < sizeof files / sizeof *files; i++)
        if (strcmp(argv[1], files[i].name) == 0) {
            files[i].write();
            return fflush(stdout) == 0 && !ferror(stdout) ? TRAWL_OK : TRAWL_FAILED;
        }
    fputs("usage: trawl_manual trawl.1|trawl.bash|_trawl|trawl.fish\n", stderr);
    return TRAWL_USAGE;
}
