# The man page and the shells' completions, which a small program writes from the library's tables.
if(TRAWL_SANITIZE)
  return() # such a build is never installed
endif()
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "No man page or completions: set CMAKE_CROSSCOMPILING_EMULATOR to make them")
  return()
endif()
include(GNUInstallDirs)

file(GLOB manual_sources CONFIGURE_DEPENDS cmd/manual/*.c)
add_executable(trawl_manual ${manual_sources})
target_link_libraries(trawl_manual PRIVATE trawl_program_parts)
string(TIMESTAMP manual_date %Y-%m-%d UTC) # honours SOURCE_DATE_EPOCH
target_compile_definitions(trawl_manual PRIVATE
  TRAWL_MANUAL_DATE="${manual_date}" TRAWL_VERSION_TEXT="${PROJECT_VERSION}")

set(manual ${PROJECT_BINARY_DIR}/manual)
file(MAKE_DIRECTORY ${manual})
set(manual_files ${manual}/trawl.1.gz)
foreach(name trawl.1 trawl.bash _trawl trawl.fish)
  add_custom_command(OUTPUT ${manual}/${name}
    COMMAND trawl_manual ${name} > ${manual}/${name} DEPENDS trawl_manual VERBATIM)
  list(APPEND manual_files ${manual}/${name})
endforeach()
add_custom_command(OUTPUT ${manual}/trawl.1.gz
  COMMAND gzip -9nkf ${manual}/trawl.1 DEPENDS ${manual}/trawl.1 VERBATIM)
add_custom_target(trawl_manual_files ALL DEPENDS ${manual_files})

# Debian's zsh looks in vendor-completions under /usr, and in site-functions under /usr/local.
if(CMAKE_INSTALL_PREFIX STREQUAL /usr AND EXISTS /etc/debian_version)
  set(zsh_folder vendor-completions)
else()
  set(zsh_folder site-functions)
endif()
install(FILES ${manual}/trawl.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${manual}/trawl.bash RENAME trawl
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${manual}/_trawl DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${zsh_folder})
install(FILES ${manual}/trawl.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
