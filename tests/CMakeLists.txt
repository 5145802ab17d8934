find_package(doctest REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp oracles/real_mpi.cpp validation/table.cpp)
if(CMAKE_BUILD_TYPE STREQUAL Sanitize)
  # Left out: tests of whole commands and of other people's programs, and loops that would take minutes here.
  set(slow report/page report/schema libraries/nccl_planning engine/builtin_fits engine/faster_links tuning/tuning
    tuning/export tuning/confidence measure/job calibration/review calibration/fit diagnosis/peers
    diagnosis/causes check/mutation run/one_answer)
  list(JOIN slow "|" slow)
  list(FILTER test_sources EXCLUDE REGEX "/tests/(cli/|oracles/|(${slow})_test)")
endif()
add_executable(collsim-tests ${test_sources})
target_include_directories(collsim-tests PRIVATE .)
target_link_libraries(collsim-tests PRIVATE collsim doctest::doctest ${CMAKE_DL_LIBS})
target_compile_options(collsim-tests PRIVATE -O0)
target_compile_definitions(collsim-tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_precompile_headers(collsim-tests PRIVATE ${common_headers} <doctest/doctest.h>)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(support/environment.cpp PROPERTIES COMPILE_DEFINITIONS
  "COLLSIM_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";COLLSIM_BINARY=\"$<TARGET_FILE:collsim-cli>\"")
unite_folders(collsim-tests)
add_dependencies(collsim-tests collsim-cli)

# One CTest test a file, so that they run side by side and a skipped one shows.
list(FILTER test_sources INCLUDE REGEX "_test\\.cpp$")
foreach(source IN LISTS test_sources)
  file(RELATIVE_PATH path ${CMAKE_CURRENT_SOURCE_DIR} ${source})
  string(REPLACE "_test.cpp" "" name ${path})
  add_test(NAME ${name} COMMAND collsim-tests --source-file=*tests/${path})
  set_tests_properties(${name} PROPERTIES
    SKIP_REGULAR_EXPRESSION "SKIPPED: .*Status: SUCCESS" FAIL_REGULAR_EXPRESSION "test cases: +0 \\|" TIMEOUT 900)
  # The longest start first, so that no core idles at the end.
  if(name MATCHES "^(oracles/rule_files|tuning/export|libraries/nccl|calibration/fit)$")
    set_tests_properties(${name} PROPERTIES COST 1000)
  endif()
endforeach()

add_executable(collsim-reference EXCLUDE_FROM_ALL manual/reference.cpp)
target_link_libraries(collsim-reference PRIVATE collsim-commands)
target_compile_options(collsim-reference PRIVATE -O0)
target_compile_definitions(collsim-reference PRIVATE COLLSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
if(NOT CMAKE_BUILD_TYPE STREQUAL Sanitize)
  add_dependencies(collsim-tests collsim-reference)
  add_test(NAME manual/reference COMMAND collsim-reference --check)
  add_test(NAME manual/pages
    COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/manual/manual.py --check --binary $<TARGET_FILE:collsim-cli>)
  set_tests_properties(manual/pages PROPERTIES COST 2000 TIMEOUT 900)

  # Debian's Python, which has its Selenium. `./dev install-browsers` puts geckodriver in the build folder.
  foreach(browser chromium firefox)
    add_test(NAME report/${browser} COMMAND /usr/bin/python3 -B -m pytest -q -rs -p no:cacheprovider
      ${CMAKE_CURRENT_SOURCE_DIR}/report/browser_test.py -k ${browser})
    set_tests_properties(report/${browser} PROPERTIES TIMEOUT 900 SKIP_REGULAR_EXPRESSION "SKIPPED"
      ENVIRONMENT "COLLSIM_BINARY=$<TARGET_FILE:collsim-cli>;GECKODRIVER_PATH=${PROJECT_BINARY_DIR}/geckodriver/bin")
  endforeach()
endif()

file(GLOB validation_sources CONFIGURE_DEPENDS validation/*.cpp)
list(FILTER validation_sources EXCLUDE REGEX "_test\\.cpp$")
add_executable(collsim-validate EXCLUDE_FROM_ALL ${validation_sources})
target_link_libraries(collsim-validate PRIVATE collsim CLI11::CLI11 pugixml::pugixml)
target_compile_options(collsim-validate PRIVATE -O0)
target_compile_definitions(collsim-validate PRIVATE COLLSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  COLLSIM_WORKSHOP="${PROJECT_BINARY_DIR}/validation")
unite_folders(collsim-validate)

add_executable(collsim-bench EXCLUDE_FROM_ALL benchmarks/cases.cpp benchmarks/long_trace.cpp benchmarks/main.cpp
  benchmarks/measure.cpp)
target_link_libraries(collsim-bench PRIVATE collsim)
target_compile_options(collsim-bench PRIVATE -O0)
target_compile_definitions(collsim-bench PRIVATE COLLSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  COLLSIM_BINARY="$<TARGET_FILE:collsim-cli>" COLLSIM_WORKSHOP="${CMAKE_CURRENT_BINARY_DIR}/bench")
unite_folders(collsim-bench)
add_dependencies(collsim-bench collsim-cli)

# tests/fuzz/run builds this, with clang.
add_executable(collsim-fuzz EXCLUDE_FROM_ALL fuzz/target.cpp support/readers.cpp)
target_include_directories(collsim-fuzz PRIVATE .)
target_link_libraries(collsim-fuzz PRIVATE collsim -fsanitize=fuzzer)

# tests/release/package builds the example as a user would; this target is for clang-tidy.
add_executable(line EXCLUDE_FROM_ALL ../examples/line/line.cpp)
target_link_libraries(line PRIVATE collsim::collsim)
