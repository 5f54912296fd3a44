/* Marks a C function and its encrypted parameters for Scytale. With any other
   compiler the marks vanish, and the file builds as plain C. */

#ifndef SCYTALE_H
#define SCYTALE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __SCYTALE__
#define SCYTALE_PROGRAM __attribute__((fhe_program))
#define SCYTALE_SECRET __attribute__((encrypted))
#else
#define SCYTALE_PROGRAM
#define SCYTALE_SECRET
#endif

#endif
