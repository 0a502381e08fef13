/* The text functions that reports use. */
#ifndef XB_REPORT_COMMON_UNICODE_H
#define XB_REPORT_COMMON_UNICODE_H

#include "base/utf8.h"

#define xb_character_count xb_utf8_width

#endif
