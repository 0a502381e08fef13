#include "analysis/health/fleet_summary.h"
