# Another project that uses libtrawl, from C and from C++. library_test copies it out of the tree.
cmake_minimum_required(VERSION 3.25)
project(consumer C CXX)
enable_testing()
# trawl's own sources would not pass these.
add_compile_options(-Wall -Wpedantic -Wswitch-enum -Wcast-qual -Werror)

if(TRAWL_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(trawl GIT_REPOSITORY ${TRAWL_REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(trawl)
else()
  find_package(trawl 0.1 REQUIRED)
endif()

add_executable(crawl_c crawl.c)
add_executable(crawl_cpp crawl.cpp)
target_link_libraries(crawl_c PRIVATE trawl::trawl)
target_link_libraries(crawl_cpp PRIVATE trawl::trawl)
