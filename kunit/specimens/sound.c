// SPDX-License-Identifier: GPL-2.0
/* Broken in no way. */

#include "specimen.h"
