cmake_minimum_required(VERSION 3.25)
project(line LANGUAGES CXX)

if(COLLSIM_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(collsim GIT_REPOSITORY ${COLLSIM_GIT_URL} GIT_TAG HEAD)
  FetchContent_MakeAvailable(collsim)
else()
  find_package(collsim REQUIRED)
endif()

add_executable(line line.cpp)
target_link_libraries(line PRIVATE collsim::collsim)
