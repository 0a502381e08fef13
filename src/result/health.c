#include "result/health.h"

const char *const xb_health_names[] = {"not_judged", "pass", "warn", "fail", NULL};
const char *const xb_basis_names[] = {"peak", "siblings", "baseline", "limit", "fleet", NULL};
