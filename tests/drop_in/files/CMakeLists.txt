cmake_minimum_required(VERSION 3.20)
project(hello C CXX)
enable_testing()

add_library(sum SHARED sum.c)
add_executable(hello main.c)
target_link_libraries(hello sum)
add_executable(throw throw.cpp)

add_test(hello hello)
add_test(throw throw)
set_tests_properties(hello PROPERTIES PASS_REGULAR_EXPRESSION "sum 4950")
set_tests_properties(throw PROPERTIES PASS_REGULAR_EXPRESSION "caught deep")
