find_package(GTest REQUIRED)

add_executable(tidemark-probed probes/probe.cc)
target_link_libraries(tidemark-probed PRIVATE cli)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cc)
add_executable(unit_tests ${unit_sources} ../src/base/probe_off.cc)
target_link_libraries(unit_tests PRIVATE sources postgres warehouse GTest::gtest_main)

# Without libFuzzer they are only compiled, so that they cannot rot.
foreach(name binlog copy_decoder pgoutput project_file)
  if(TIDEMARK_FUZZ)
    add_executable(fuzz_${name} fuzz/${name}.cc)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT fuzz/${name}.cc)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE sources postgres)
endforeach()

add_library(scripted_odbc MODULE sources/scripted/driver.cc)
target_link_libraries(scripted_odbc PRIVATE nlohmann_json::nlohmann_json)
set_target_properties(scripted_odbc PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
