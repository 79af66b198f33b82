# libtrawl, compiled once and linked three ways. trawl_static and trawl_shared export only what
# trawl.h declares; trawl_internals hides nothing, and is for the tests.
set(trawl_dependencies PkgConfig::TRAWL_DEPENDENCIES Threads::Threads m)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS parse/*.c reactor/*.c storage/*.c crawler/*.c)
add_library(trawl_objects OBJECT EXCLUDE_FROM_ALL ${library_sources})
target_include_directories(trawl_objects PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(trawl_objects PUBLIC TRAWL_VERSION_TEXT="${PROJECT_VERSION}")
target_link_libraries(trawl_objects PUBLIC ${trawl_dependencies})
# objcopy cannot hide a symbol that is still in the compiler's intermediate code.
set_target_properties(trawl_objects PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
if(NOT PROJECT_IS_TOP_LEVEL OR CMAKE_C_FLAGS MATCHES -flto)
  target_compile_options(trawl_objects PRIVATE -fno-lto)
endif()

add_library(trawl_internals STATIC EXCLUDE_FROM_ALL)
target_link_libraries(trawl_internals PUBLIC trawl_objects)

# An archive ignores visibility, so its objects become one whose hidden symbols can be made local.
add_custom_command(OUTPUT libtrawl.o
  COMMAND ${CMAKE_LINKER} -r -o libtrawl.o $<TARGET_OBJECTS:trawl_objects>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden libtrawl.o
  DEPENDS trawl_objects $<TARGET_OBJECTS:trawl_objects>
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(trawl_static STATIC ${PROJECT_BINARY_DIR}/libtrawl.o)
add_library(trawl_shared SHARED $<TARGET_OBJECTS:trawl_objects>)
set_target_properties(trawl_shared PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} EXPORT_NAME trawl)

# A folder of its own keeps the other headers of crawler/ off a user's include path.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/crawler/trawl.h ${PROJECT_BINARY_DIR}/include/trawl.h
  SYMBOLIC COPY_ON_ERROR)

foreach(library trawl_static trawl_shared)
  set_target_properties(${library} PROPERTIES
    OUTPUT_NAME trawl LINKER_LANGUAGE C EXCLUDE_FROM_ALL $<NOT:$<BOOL:${PROJECT_IS_TOP_LEVEL}>>)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
  target_link_libraries(${library} PRIVATE ${trawl_dependencies})
endforeach()

if(BUILD_SHARED_LIBS)
  add_library(trawl::trawl ALIAS trawl_shared)
else()
  add_library(trawl::trawl ALIAS trawl_static)
endif()
