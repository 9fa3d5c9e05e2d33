/* Runs the SQL script named by the first argument on a database in memory and prints its rows. */

#include <sqlite3.h>
#include <stdio.h>

static int print_row(void *unused, int count, char **values, char **names) {
  for (int i = 0; i < count; i++)
    printf("%s%c", values[i] ? values[i] : "NULL", i + 1 < count ? '|' : '\n');
  return 0;
}

int main(int argc, char **argv) {
  static char script[1 << 16];
  FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
  if (!file || !fread(script, 1, sizeof script - 1, file)) {
    fprintf(stderr, "usage: %s SCRIPT\n", argv[0]);
    return 2;
  }
  sqlite3 *database;
  if (sqlite3_open(":memory:", &database) || sqlite3_exec(database, script, print_row, 0, 0)) {
    fprintf(stderr, "%s\n", sqlite3_errmsg(database));
    return 1;
  }
  static const char *const mistakes[] = {"SELECT FROM", "SELECT nothing_here", "SELECT json('{')",
                                         "SELECT abs(-9223372036854775807 - 1)",
                                         "INSERT INTO customer(id) VALUES (1)"};
  for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
    int status = sqlite3_exec(database, mistakes[i], print_row, 0, 0);
    printf("%d %s\n", status, sqlite3_errmsg(database));
  }
  return sqlite3_close(database);
}
