# Each NAME_fuzz.c is a quick property test, fuzz_NAME_test, and with TRAWL_FUZZ also a libFuzzer
# program, NAME_fuzz.
add_library(mutation_driver OBJECT mutation_driver.c)
target_link_libraries(mutation_driver PUBLIC test_support)

file(GLOB sources CONFIGURE_DEPENDS *_fuzz.c)
foreach(source ${sources})
  get_filename_component(stem ${source} NAME_WE)
  string(REGEX REPLACE "(.*)_fuzz$" "fuzz_\\1_test" test ${stem})
  add_executable(${test} ${source})
  target_link_libraries(${test} PRIVATE mutation_driver)
  add_test(NAME ${test} COMMAND ${test})
  set_tests_properties(${test} PROPERTIES LABELS fuzz TIMEOUT 300)

  if(TRAWL_FUZZ)
    add_executable(${stem} ${source})
    target_link_libraries(${stem} PRIVATE trawl_internals)
    target_link_options(${stem} PRIVATE -fsanitize=fuzzer)
  endif()
endforeach()
