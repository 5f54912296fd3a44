/* Marks a function, its encrypted parameters and its loops for Scytale. With
   any other compiler the marks vanish, and the file builds as plain C or C++.
 */

#ifndef SCYTALE_H
#define SCYTALE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __SCYTALE__
#define SCYTALE_PROGRAM __attribute__((fhe_program))
#define SCYTALE_SECRET __attribute__((encrypted))
/* Before a loop: the call fails if the body would run more often than this.
   The hint is one that clang passes on, and that means nothing on x86. */
#define SCYTALE_MAX_ITER(rounds)                                               \
  SCYTALE_PRAGMA(clang loop pipeline_initiation_interval(rounds))
#define SCYTALE_PRAGMA(text) _Pragma(#text)
#else
#define SCYTALE_PROGRAM
#define SCYTALE_SECRET
#define SCYTALE_MAX_ITER(rounds)
#endif

#endif
