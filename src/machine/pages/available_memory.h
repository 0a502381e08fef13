#include "machine/quota.h"
