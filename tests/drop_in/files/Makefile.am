bin_PROGRAMS = hello
hello_SOURCES = main.c sum.c sum.h
TESTS = hello
