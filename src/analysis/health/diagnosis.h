#include "analysis/health/judge.h"
