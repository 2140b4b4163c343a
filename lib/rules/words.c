#include "lib/rules/words.h"

#include <ctype.h>

static bool is_upper(char letter)
{
    return isupper((unsigned char)letter);
}

static bool is_lower(char letter)
{
    return islower((unsigned char)letter);
}

static bool is_word(const char *name, size_t length, const char *word)
{
    for (size_t i = 0; i < length; i++)
        if (isalnum((unsigned char)name[i]) && tolower((unsigned char)name[i]) != *word++)
            return false;
    return *word == ' ' || *word == '\0';
}

static bool is_listed(const char *name, size_t length, const char *list)
{
    for (; *list; list += strspn(list, " ")) {
        if (is_word(name, length, list))
            return true;
        list += strcspn(list, " ");
    }
    return false;
}

bool h5press_is_one_of(const char *name, const char *list)
{
    return is_listed(name, strlen(name), list);
}

/* 1 if the text starts with no letter. */
static size_t word_length(const char *text)
{
    size_t length = 0;
    while (is_upper(text[length]))
        length++;
    if (length > 1 && is_lower(text[length]))
        return length - 1;
    while (is_lower(text[length]))
        length++;
    return max_u64(length, 1);
}

bool h5press_has_word(const char *name, const char *list)
{
    for (; *name; name += word_length(name))
        if (is_listed(name, word_length(name), list))
            return true;
    return false;
}

bool h5press_ends_in_word(const char *name, const char *list)
{
    while (*name && name[word_length(name)])
        name += word_length(name);
    return h5press_is_one_of(name, list);
}
