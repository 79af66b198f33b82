# Turns the report's HTML, CSS and JavaScript into the byte lists that crawler/audit/report/page.c
# includes. A change to one of the files makes the next build run this again.
set(report_folder ${PROJECT_SOURCE_DIR}/crawler/audit/report)

# embed_report_files(NAME FILE...): writes the files, joined, as generated/NAME.inc.
function(embed_report_files name)
  list(TRANSFORM ARGN PREPEND ${report_folder}/page/ OUTPUT_VARIABLE paths)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})
  set(text "")
  foreach(path ${paths})
    file(READ ${path} part)
    string(APPEND text "${part}")
  endforeach()
  # A browser drops carriage returns before it checks the policy's hashes.
  string(REPLACE "\r" "" text "${text}")
  string(HEX "${text}" digits)
  string(REGEX REPLACE "(..)" "0x\\1,\n" bytes "${digits}")
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${name}.inc CONTENT "${bytes}")
endfunction()

embed_report_files(report_template report.html)
embed_report_files(report_style report.css)
embed_report_files(report_script
  data.js elements.js findings.js charts.js structure.js table.js main.js)
set_property(SOURCE ${report_folder}/page.c
  APPEND PROPERTY INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated)
