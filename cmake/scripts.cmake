# Turns each of the cluster's Lua scripts, NAME.lua, into NAME_lua.inc: its bytes, for an array.
file(GLOB lua_scripts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/crawler/cluster/*.lua)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${lua_scripts})
foreach(script ${lua_scripts})
  get_filename_component(stem ${script} NAME_WE)
  file(READ ${script} digits HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${stem}_lua.inc CONTENT "${bytes}\n")
endforeach()
set_property(SOURCE ${PROJECT_SOURCE_DIR}/crawler/cluster/store.c
  APPEND PROPERTY INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated)
