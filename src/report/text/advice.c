/* The advice: numbered sentences, and then the topics that gave none. */
#include "report/common/advice.h"
#include "report/text/text.h"

void xb_text_advice(struct xb_sink *sink, const struct xb_result *result)
{
    const struct xb_advice_words words = xb_advice_words_of(result, &sink->arena);

    if (words.count == 0)
        return;
    xb_sink_put(sink, "\n");
    xb_sink_line(sink, "%s%s", words.title, xb_simulation_mark(result));
    for (size_t s = 0; s < words.count; s++) {
        char mark[24] = " -";

        if (s < words.gains)
            xb_format(mark, sizeof mark, "%2zu.", s + 1);
        else if (s == words.gains && s > 0)
            xb_sink_put(sink, "\n");
        xb_text_paragraph(sink, mark, words.sentences[s]);
    }
}
