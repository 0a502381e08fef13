#include "plugins/gpu/variables.h"

#include <stdlib.h>

#include "base/number.h"
#include "base/text.h"

void xb_rt_variable_offer(struct xb_rt_variable *variable, bool may_have_started)
{
    char text[24];

    variable->was_unset = !getenv(variable->name);
    if (!variable->was_unset)
        return;
    variable->is_late = may_have_started;
    setenv(variable->name, xb_format(text, sizeof text, "%lld", (long long)variable->wanted), 0);
}

void xb_rt_variable_withdraw(const struct xb_rt_variable *variable)
{
    if (variable->was_unset)
        unsetenv(variable->name);
}

int64_t xb_rt_variable_value(const struct xb_rt_variable *variable, int64_t otherwise)
{
    const char *text = getenv(variable->name);
    int64_t value = 0;
    xb_error ignored;

    if (!text || xb_parse_integer(text, &value, &ignored) != XB_OK)
        return otherwise;
    return variable->is_late && value == variable->wanted ? otherwise : value;
}
