// clang makes an ifunc of these, whose resolver calls libgcc.
__attribute__((target("default"))) int version(void) { return 1; }
__attribute__((target("avx2"))) int version(void) { return 2; }

int main(void) { return version(); }
