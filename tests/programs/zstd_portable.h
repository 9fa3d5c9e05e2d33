/* Included before every zstd file. zstd has no macro that turns off its `cpuid` and `.p2align`
   statements, so the architecture is hidden from it once the C library has seen it. */

#include <assert.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#undef __x86_64__
