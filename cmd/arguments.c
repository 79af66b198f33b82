/* getopt_long is not used, as it accepts any abbreviation: each new option would break scripts. */
#include "cmd/arguments.h"

#include <stdio.h>
#include <string.h>

static const trawl_option_info *find_name(const char *command, const char *name) {
    const trawl_option_info *option;
    size_t length = strcspn(name, "=");
    for (size_t i = 0; (option = trawl_option_at(command, i)); i++)
        if (strncmp(option->name, name, length) == 0 && !option->name[length])
            break;
    return option;
}

static const trawl_option_info *find_letter(const char *command, char letter) {
    const trawl_option_info *option;
    for (size_t i = 0; (option = trawl_option_at(command, i)); i++)
        if (option->letter == letter)
            break;
    return option;
}

/* In "-o --no-bodies" the folder was forgotten; it is not named after the flag. */
static char *take_value(argument_reader *reader) {
    const char *word = *reader->next;
    if (!word || (strncmp(word, "--", 2) == 0 && find_name(reader->command, word + 2)))
        return NULL;
    if (word[0] == '-' && word[1] && !word[2] && find_letter(reader->command, word[1]))
        return NULL;
    return *reader->next++;
}

static void read_long(argument_reader *reader, char *text, argument *out) {
    /* Stopping at a space keeps the secret of "--user me:secret", as one word, out of messages. */
    size_t length = strcspn(text, "= ");
    snprintf(out->name, sizeof out->name, "%.*s", (int)length, text);
    out->option = find_name(reader->command, out->name);
    out->kind = strcmp(text, "help") == 0      ? ARGUMENT_HELP
                : strcmp(text, "version") == 0 ? ARGUMENT_VERSION
                                               : ARGUMENT_OPTION;
    if (text[length])
        out->value = text + length + 1;
    else if (out->option && out->option->value_name)
        out->value = take_value(reader);
}

static void read_letter(argument_reader *reader, argument *out) {
    char letter = *reader->bundle++;
    out->option = find_letter(reader->command, letter);
    if (!out->option) {
        out->kind = letter == 'h'   ? ARGUMENT_HELP
                    : letter == 'V' ? ARGUMENT_VERSION
                                    : ARGUMENT_UNKNOWN_LETTER;
        out->name[0] = (char)(letter & 0x80 ? '?' : letter);
        reader->bundle = NULL;
        return;
    }
    out->kind = ARGUMENT_OPTION;
    snprintf(out->name, sizeof out->name, "%s", out->option->name);
    if (out->option->value_name) {
        char *rest = reader->bundle;
        out->value = *rest ? rest + (*rest == '=') : take_value(reader);
        reader->bundle = NULL;
    }
}

bool argument_next(argument_reader *reader, argument *out) {
    *out = (argument){.kind = ARGUMENT_OPERAND};
    if (reader->bundle && *reader->bundle) {
        read_letter(reader, out);
        return true;
    }
    if (!reader->flags_ended && *reader->next && strcmp(*reader->next, "--") == 0) {
        reader->flags_ended = true;
        reader->next++;
    }
    if (!*reader->next)
        return false;
    char *word = *reader->next++;
    if (reader->flags_ended || word[0] != '-' || !word[1]) {
        out->value = word;
    } else if (word[1] == '-') {
        read_long(reader, word + 2, out);
    } else if (find_name(reader->command, word + 1)) {
        read_long(reader, word + 1, out);
        out->kind = ARGUMENT_ONE_DASH;
    } else {
        reader->bundle = word + 1;
        read_letter(reader, out);
    }
    return true;
}
