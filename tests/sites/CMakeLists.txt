foreach(site python postgresql sqlite)
  add_test(NAME sites_${site}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/documentation_test ${PROJECT_BINARY_DIR}/trawl ${site})
  set_tests_properties(sites_${site} PROPERTIES LABELS sites TIMEOUT 300)
endforeach()
