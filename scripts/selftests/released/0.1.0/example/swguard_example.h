/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_EXAMPLE_H
#define _SWGUARD_EXAMPLE_H

/* Logs a message as an event. Returns how many calls that came to, refused ones too. */
int example_log(const char *message);

#endif /* _SWGUARD_EXAMPLE_H */
