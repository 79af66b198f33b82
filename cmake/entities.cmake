# Makes the rows of parse/html/text.c's table of named character references from the W3C's entity
# sets, which Debian has in w3c-sgml-lib.
set(entity_folders /usr/share/xml/w3c-sgml-lib/schema/dtd)
find_file(TRAWL_HTML_ENTITIES htmlmathml-f.ent REQUIRED
  PATHS ${entity_folders} PATH_SUFFIXES REC-xml-entity-names-20100401)
find_file(TRAWL_LATIN1_ENTITIES xhtml-lat1.ent REQUIRED
  PATHS ${entity_folders} PATH_SUFFIXES REC-xhtml-modularization-20100729)

# Sets `result` to a sorted list of "name 0x41,0x42,".
function(read_entities path result)
  file(READ ${path} text)
  string(REPLACE "&#38;#" "&#" text "${text}")
  string(REPLACE ";" "," text "${text}")
  string(REGEX MATCHALL "<!ENTITY +[A-Za-z0-9]+ +\"[^\"]+\"" entities "${text}")
  # The sets put a space before a lone combining mark, and HTML does not.
  list(TRANSFORM entities REPLACE "<!ENTITY +([A-Za-z0-9]+) +\" ?([^\"]+)\"" "\\1 \\2")
  list(TRANSFORM entities REPLACE "&#x" "0x")
  list(TRANSFORM entities REPLACE "&#" "")
  list(SORT entities)
  set(${result} ${entities} PARENT_SCOPE)
endfunction()

function(write_entity_table path)
  read_entities(${TRAWL_LATIN1_ENTITIES} legacy_names)
  list(TRANSFORM legacy_names REPLACE " .*" "")
  list(APPEND legacy_names amp gt lt quot AMP COPY GT LT QUOT REG)
  list(JOIN legacy_names "|" legacy)

  read_entities(${TRAWL_HTML_ENTITIES} rows)
  list(TRANSFORM rows REPLACE "^(${legacy}) (.*)" "{\"\\1\", true, {\\2}},")
  list(TRANSFORM rows REPLACE "^([A-Za-z0-9]+) (.*)" "{\"\\1\", false, {\\2}},")
  list(JOIN rows "\n" table)
  file(CONFIGURE OUTPUT ${path} CONTENT "${table}\n")
endfunction()

write_entity_table(${PROJECT_BINARY_DIR}/generated/html_entities.inc)
set_property(SOURCE ${PROJECT_SOURCE_DIR}/parse/html/text.c
  APPEND PROPERTY INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated)
