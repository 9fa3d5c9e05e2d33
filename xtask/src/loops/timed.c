/* Stands in for the loop that tests/loops/driver.c calls. It times two builds of the loop in
 * alternating bursts on an output of its own, and prints the best of each in nanoseconds. */
#include <stdio.h>
#include <time.h>

typedef void Loop(void *out, const void *a, const void *b);
Loop ours, rival, loop;

enum { BURSTS = 400, CALLS = 16 };

static long long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

void loop(void *out, const void *a, const void *b) {
    static _Alignas(4096) char scratch[1 << 18];
    Loop *const builds[2] = {ours, rival};
    long long best[2] = {1LL << 62, 1LL << 62};
    char *own = scratch + (unsigned long)out % 4096;
    for (int burst = 0; burst < 2 * BURSTS; burst++) {
        long long start = now();
        for (int call = 0; call < CALLS; call++) builds[burst % 2](own, a, b);
        long long took = now() - start;
        if (took < best[burst % 2]) best[burst % 2] = took;
    }
    printf("%lld %lld\n", best[0], best[1]);
    ours(out, a, b);
}
