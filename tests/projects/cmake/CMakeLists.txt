cmake_minimum_required(VERSION 3.16)
project(settings C)

option(SETTINGS_BUILD_TESTS "Build the tests" OFF)

find_library(CJSON cjson REQUIRED)
add_library(settings settings.c)
target_link_libraries(settings ${CJSON})

if(SETTINGS_BUILD_TESTS)
  enable_testing()
  add_executable(settings_test settings_test.c)
  target_link_libraries(settings_test settings)
  add_test(NAME port COMMAND settings_test)
endif()
