# Embeds the presets and their shared parameters in the plan layer. The build includes this file,
# and then runs it as a script.

set(xb_shared_parameters ${CMAKE_CURRENT_LIST_DIR}/../presets/shared/parameters.yaml)

if(NOT CMAKE_SCRIPT_MODE_FILE)
  file(GLOB xb_presets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/presets/*.yaml)
  list(FILTER xb_presets EXCLUDE REGEX "/\\.[^/]*$")
  set(xb_embedded ${PROJECT_BINARY_DIR}/generated/presets.c)
  add_custom_command(OUTPUT ${xb_embedded}
    COMMAND ${CMAKE_COMMAND} "-DPRESETS=${xb_presets}" -DOUTPUT=${xb_embedded}
            -P ${CMAKE_CURRENT_LIST_FILE}
    DEPENDS ${xb_presets} ${xb_shared_parameters} ${CMAKE_CURRENT_LIST_FILE}
    COMMENT "Embedding the presets" VERBATIM)
  target_sources(xb_plan PRIVATE ${xb_embedded})
  return()
endif()

# Appends a row to `code`. Its text is an array of characters, since ISO C promises only 4095 bytes
# in a string literal.
function(append_row fields hex)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters "${hex}")
  set(code "${code}    {${fields},\n     .text = (const char[]){${characters}0}},\n" PARENT_SCOPE)
endfunction()

set(code "#include \"plan/presets/catalog.h\"\n\n")
string(APPEND code "const struct xb_plan_source xb_preset_sources[] = {\n")
foreach(path IN LISTS PRESETS)
  get_filename_component(name "${path}" NAME_WLE)
  if(NOT name MATCHES "^[a-z][a-z0-9_-]*$")
    message(FATAL_ERROR "${path}: a preset's name has only small letters, digits, _ and -")
  endif()
  file(READ "${path}" hex HEX)
  append_row(".preset = \"${name}\", .name = \"presets/${name}.yaml\"" "${hex}")
endforeach()

string(APPEND code "    {0}};\n\nconst struct xb_shared_parameter xb_shared_parameters[] = {\n")
file(READ "${xb_shared_parameters}" rest)
# An entry is a name in the first column, the rest of that line, and the indented lines below it.
while(rest MATCHES "\n([a-z0-9_]+):([^\n]*(\n+ [^\n]*)*)(.*)")
  set(rest "${CMAKE_MATCH_4}")
  string(HEX "${CMAKE_MATCH_2}" hex)
  append_row(".name = \"${CMAKE_MATCH_1}\"" "${hex}")
endwhile()
file(WRITE "${OUTPUT}" "${code}    {0}};\n")
