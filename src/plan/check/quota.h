#include "plan/check/check.h"
