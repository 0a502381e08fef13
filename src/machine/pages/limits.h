#include "machine/pages/pages.h"
