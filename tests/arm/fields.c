// Loops that take arrays of structures apart and put them together again.

#define LOOP(name, type, fields)                                                \
  void name(type *restrict out, const type *restrict in) {                      \
    _Pragma("clang loop unroll(disable)") for (int i = 0; i < 256; i++)         \
      _Pragma("unroll") for (int j = 0; j < fields; j++)                        \
        out[i * fields + j] = j % 2 ? in[i * fields + j] + in[i * fields + j - 1] \
                                    : in[i * fields + j] ^ in[i * fields + (j + 1) % fields]; \
  }

#define LOOPS(name, type) LOOP(name##2, type, 2) LOOP(name##3, type, 3) LOOP(name##4, type, 4)

LOOPS(bytes, unsigned char)
LOOPS(halves, unsigned short)
LOOPS(words, unsigned)
