/* Only cli/output still includes this name. */
#include "cli/arguments.h"
