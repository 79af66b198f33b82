# Python's standard library has the HTML standard's list of named character references.
find_program(TRAWL_PYTHON python3 REQUIRED)
execute_process(COMMAND ${TRAWL_PYTHON} ${CMAKE_CURRENT_LIST_DIR}/entities.py
  OUTPUT_VARIABLE entity_rows COMMAND_ERROR_IS_FATAL ANY)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/html_entities.inc CONTENT "${entity_rows}")
set_property(SOURCE ${PROJECT_SOURCE_DIR}/parse/html/text.c
  APPEND PROPERTY INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated)
