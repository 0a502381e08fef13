#include "base/typed.h"

#include <string.h>

#include "base/utf8.h"

static bool is_blank(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

struct xb_typed xb_typed_between(const char *start, const char *end)
{
    while (start < end && is_blank(start[0]))
        start++;
    while (start < end && is_blank(end[-1]))
        end--;
    return (struct xb_typed){start, end};
}

struct xb_typed xb_typed_of(const char *text)
{
    return xb_typed_between(text, text + strlen(text));
}

int xb_typed_fold(char character)
{
    if (character >= 'A' && character <= 'Z')
        return character - 'A' + 'a';
    return character == '-' ? '_' : character;
}

bool xb_typed_is(struct xb_typed typed, const char *word)
{
    if (xb_typed_length(typed) != strlen(word))
        return false;
    for (size_t i = 0; word[i] != '\0'; i++)
        if (xb_typed_fold(typed.start[i]) != xb_typed_fold(word[i]))
            return false;
    return true;
}

struct xb_typed_quotation xb_typed_quote(struct xb_typed typed)
{
    struct xb_typed_quotation quotation;
    char spelled[sizeof quotation.text] = "";
    char shown[64];
    size_t length = 0;

    while (typed.start < typed.end && length < sizeof shown) {
        uint32_t code;
        const size_t bytes = xb_utf8_decode(typed.start, typed.end, &code);

        if (bytes == 0 || code < ' ' || code == 0x7F) {
            length += strlen(xb_format(spelled + length, sizeof "\\xFF", "\\x%02X",
                                       (unsigned char)*typed.start++));
        } else {
            memcpy(spelled + length, typed.start, bytes);
            length += bytes;
            typed.start += bytes;
        }
    }
    xb_format(shown, sizeof shown, "%s", spelled);
    xb_format(quotation.text, sizeof quotation.text, "'%s%s'", shown,
              length < sizeof shown ? "" : "...");
    return quotation;
}
