# Puts yamlcheck before the targets that run create-library.
#
#   yamlcheck_gate(<name>
#     PATHS <file or folder>...
#     [BEFORE <target>...]
#     [ARCHITECTURES <gfx name>...]
#     [KNOWN_BUGS <file>] [BASELINE <file>]
#     [OPTIONS <more flags>...])
#
# The gate has no stamp file. It runs in every build, and yamlcheck's cache, which goes by
# content, makes that cheap. So it cannot miss an edited or added file, a waiver or a setting.

include_guard(GLOBAL)
find_program(YAMLCHECK_EXECUTABLE yamlcheck REQUIRED)

function(yamlcheck_gate name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "KNOWN_BUGS;BASELINE" "PATHS;BEFORE;ARCHITECTURES;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_PATHS)
    message(FATAL_ERROR "yamlcheck_gate(${name}) takes PATHS, BEFORE, ARCHITECTURES, KNOWN_BUGS, BASELINE and OPTIONS")
  endif()

  set(flags ${arg_OPTIONS})
  if(arg_ARCHITECTURES)
    string(REPLACE ";" "," architectures "${arg_ARCHITECTURES}")
    list(APPEND flags --architecture "${architectures}")
  endif()
  if(arg_KNOWN_BUGS)
    list(APPEND flags --known-bugs "${arg_KNOWN_BUGS}")
  endif()
  if(arg_BASELINE)
    list(APPEND flags --baseline "${arg_BASELINE}")
  endif()

  set(cache "$ENV{YAMLCHECK_CACHE_DIR}")
  if(NOT cache)
    set(cache "${CMAKE_BINARY_DIR}/yamlcheck-cache")
  endif()

  add_custom_target(${name}
    COMMAND "${CMAKE_COMMAND}" -E env "YAMLCHECK_CACHE_DIR=${cache}"
            "${YAMLCHECK_EXECUTABLE}" check --check-all ${flags} ${arg_PATHS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Checking library logic"
    USES_TERMINAL VERBATIM)
  foreach(target IN LISTS arg_BEFORE)
    add_dependencies(${target} ${name})
  endforeach()
endfunction()
