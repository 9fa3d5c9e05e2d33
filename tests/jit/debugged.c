int factor = 7;

static int scale(int amount) {
  return amount * factor;
}

int main(void) {
  return scale(6) != 42;
}
