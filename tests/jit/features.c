// These are in `__cpu_features2`, which no shared library has.
int baseline(void) { return __builtin_cpu_supports("x86-64"); }
int v3(void) { return __builtin_cpu_supports("x86-64-v3"); }
int v4(void) { return __builtin_cpu_supports("x86-64-v4"); }
int adx(void) { return __builtin_cpu_supports("adx"); }
int gfni(void) { return __builtin_cpu_supports("gfni"); }
int lzcnt(void) { return __builtin_cpu_supports("lzcnt"); }
int sha(void) { return __builtin_cpu_supports("sha"); }
int vaes(void) { return __builtin_cpu_supports("vaes"); }
