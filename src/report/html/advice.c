/* The section of advice: numbered sentences, and then the topics that gave none. */
#include "report/common/advice.h"
#include "report/html/html.h"

void xb_html_advice(struct xb_page *page)
{
    const struct xb_advice_words words = xb_advice_words_of(page->result, &page->sink->arena);

    if (words.count == 0)
        return;
    xb_html_section(page, "advice", words.title);
    for (size_t s = 0; s < words.gains; s++)
        xb_html(page, "<p class=\"finding\"><b>%zu.</b> %s</p>\n", s + 1, words.sentences[s]);
    for (size_t s = words.gains; s < words.count; s++)
        xb_html(page, "<p class=\"key\">%s</p>\n", words.sentences[s]);
}
