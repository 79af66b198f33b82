# The programs of scripts/bench, which builds them through the target bench_tools.
add_custom_target(bench_tools)

function(add_bench_tool name)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  target_link_libraries(${name} PRIVATE trawl_internals)
  add_dependencies(bench_tools ${name})
endfunction()

file(GLOB simweb_sources CONFIGURE_DEPENDS simweb/*.c)
add_bench_tool(simweb ${simweb_sources})
# It is also the name server of tests/sites/check_test.
set_target_properties(simweb PROPERTIES EXCLUDE_FROM_ALL FALSE)
add_bench_tool(ceiling ceiling.c)
add_bench_tool(find_links find_links.c)
