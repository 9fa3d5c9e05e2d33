// flags: -Xarch_x86_64 -mcx16
// No update is lost when two threads use every kind of atomic read-modify-write at once.

#include <pthread.h>

enum { ROUNDS = 100000, WORD = 8 * sizeof(long) };

#ifdef __SIZEOF_INT128__
typedef unsigned __int128 pair;
#else
typedef unsigned long long pair;
#endif

static unsigned char bytes;
static unsigned long counted, toggled;
static pair wide;
static double total;
static int greatest;

static void *work(void *unused) {
    for (int round = 0; round < ROUNDS; round++) {
        __atomic_fetch_sub(&bytes, 1, __ATOMIC_RELAXED);
        __atomic_fetch_add(&counted, 3, __ATOMIC_ACQ_REL);
        __atomic_fetch_xor(&toggled, round, __ATOMIC_SEQ_CST);
        __sync_fetch_and_add(&wide, (pair)1 << (WORD - 1));
        __atomic_fetch_add(&total, 0.5, __ATOMIC_RELAXED);
        __atomic_fetch_max(&greatest, round, __ATOMIC_RELAXED);
    }
    return unused;
}

int main(void) {
    pthread_t thread;
    if (pthread_create(&thread, 0, work, 0)) return 1;
    work(0);
    if (pthread_join(thread, 0)) return 1;
    if (bytes != (unsigned char)(-2 * ROUNDS) || counted != 6 * ROUNDS || toggled != 0) return 2;
    if (wide != (pair)ROUNDS << WORD) return 3;
    return total == ROUNDS && greatest == ROUNDS - 1 ? 0 : 4;
}
