// The sections that came before `.init_array` and `.fini_array`. The letters come in their order.
int putchar(int);

#define SAYS(name) static void name(void) { putchar(#name[0]); }
#define LIST(name, where) __attribute__((used, section(where))) static void (*name[])(void)

SAYS(a) SAYS(b) SAYS(c) SAYS(d) SAYS(e) SAYS(f) SAYS(g) SAYS(h)

LIST(plain, ".ctors") = {e, d};
LIST(at_300, ".ctors.65235") = {c};
LIST(at_200, ".init_array.00200") = {b};
LIST(at_101, ".ctors.65434") = {a};
LIST(last, ".dtors.65434") = {h};
LIST(ending, ".dtors") = {f, g};

int main(void) {
  putchar('-');
}
