/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SWGUARD_SOURCES_DECOY_H
#define _SWGUARD_SOURCES_DECOY_H

int swguard_decoy_traced(int x);
int swguard_decoy_untraced(int x);

#endif /* _SWGUARD_SOURCES_DECOY_H */
