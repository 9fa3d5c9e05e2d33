// flags: -fcommon -fstack-protector-strong -fstack-clash-protection
// Each kind of linkage, alias, section, constructor and thread-local is reached at run time.

#include <pthread.h>

int tentative;
extern int absent __attribute__((weak));
__attribute__((weak)) int replaceable(void) { return 1; }
__attribute__((visibility("hidden"))) int hidden = 2;
__attribute__((visibility("protected"))) int protected_value = 3;
extern int other_name __attribute__((alias("hidden")));

__attribute__((section("entries"), used)) static const int first = 4, second = 5;
extern const int __start_entries[], __stop_entries[];

static int order;
__attribute__((constructor(102))) static void later(void) { order = order * 10 + 2; }
__attribute__((constructor(101))) static void sooner(void) { order = order * 10 + 1; }

_Thread_local int general = 6;
static _Thread_local int own[3] = {7, 8, 9};
__attribute__((tls_model("initial-exec"))) _Thread_local int initial = 10;
__attribute__((tls_model("local-exec"))) _Thread_local int nearest;

static void *change(void *result) {
    *(int *)result = general++ + own[2]++ + initial++ + nearest++;
    return 0;
}

int main(void) {
    int seen;
    pthread_t thread;
    general = 0;
    if (pthread_create(&thread, 0, change, &seen) || pthread_join(thread, 0)) return 1;
    if (seen != 25 || general != 0 || own[2] != 9 || initial != 10 || nearest != 0) return 2;
    if (tentative != 0 || &absent != 0 || replaceable() != 1) return 3;
    if (*(volatile int *)&other_name != 2 || protected_value != 3) return 4;
    if (__stop_entries - __start_entries != 2 || __start_entries[0] + __start_entries[1] != 9) return 5;
    return order == 12 ? 0 : 6;
}
