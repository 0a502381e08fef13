#include "plan/caches.h"
