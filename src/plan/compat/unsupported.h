/* Only plan/presets still includes this name. */
#include "plan/compat/compat.h"
