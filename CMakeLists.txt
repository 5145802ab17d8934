cmake_minimum_required(VERSION 3.25)
project(collsim VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
# GCC 12 sees overlap in plain std::string concatenation (GCC bug 105329).
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

find_package(PkgConfig REQUIRED)
pkg_check_modules(SimGrid REQUIRED IMPORTED_TARGET simgrid)
pkg_check_modules(NLopt REQUIRED IMPORTED_TARGET nlopt)
find_package(Boost REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(yaml-cpp REQUIRED)

include(cmake/embed.cmake)
embed_files(${PROJECT_BINARY_DIR}/builtin_files.cpp platforms/*.yaml scenarios/*.yaml sim/report/page/*)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS sim/*.cpp)
add_library(collsim ${library_sources} ${PROJECT_BINARY_DIR}/builtin_files.cpp)
target_include_directories(collsim PUBLIC sim)
target_link_libraries(collsim
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE PkgConfig::SimGrid PkgConfig::NLopt Boost::headers pugixml::pugixml yaml-cpp)
set(common_headers <algorithm> <functional> <map> <memory> <optional> <string> <vector> <fmt/core.h> <nlohmann/json.hpp>)
target_precompile_headers(collsim PRIVATE ${common_headers})

file(GLOB command_sources CONFIGURE_DEPENDS src/*.cpp)
add_executable(collsim-cli ${command_sources})
set_target_properties(collsim-cli PROPERTIES OUTPUT_NAME collsim)
target_link_libraries(collsim-cli PRIVATE collsim CLI11::CLI11)
target_compile_definitions(collsim-cli PRIVATE COLLSIM_VERSION="${PROJECT_VERSION}")
# The work is done in the library, so optimising its callers would only slow the build.
target_compile_options(collsim-cli PRIVATE -O0)

if(PROJECT_IS_TOP_LEVEL)
  enable_testing()
  add_subdirectory(tests)
endif()
