# The package, in build/python/collsim: the module _core, and links to the Python sources.
set(Python3_EXECUTABLE ${COLLSIM_PYTHON})
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_path(PYBIND11_INCLUDE_DIR pybind11/pybind11.h REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/collsim)
file(MAKE_DIRECTORY ${package})
file(GLOB package_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/collsim collsim/*.py*)
foreach(name IN LISTS package_files ITEMS py.typed)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/collsim/${name} ${package}/${name} SYMBOLIC)
endforeach()

file(GLOB binding_sources CONFIGURE_DEPENDS src/*.cpp)
Python3_add_library(collsim-python MODULE WITH_SOABI ${binding_sources})
set_target_properties(collsim-python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} CXX_VISIBILITY_PRESET hidden)
target_include_directories(collsim-python SYSTEM PRIVATE ${PYBIND11_INCLUDE_DIR})
target_link_libraries(collsim-python PRIVATE collsim-commands)
target_compile_definitions(collsim-python PRIVATE COLLSIM_VERSION="${PROJECT_VERSION}")
target_compile_options(collsim-python PRIVATE -O1) # an algorithm makes a call for each message
# The library's functions call each other directly, as in the program, and no other module can take their place.
target_link_options(collsim-python PRIVATE LINKER:-Bsymbolic-functions)
unite_folders(collsim-python)

if(TARGET collsim-tests)
  add_dependencies(collsim-tests collsim-python)
  file(GLOB python_tests CONFIGURE_DEPENDS tests/*_test.py)
  foreach(source IN LISTS python_tests)
    string(REGEX REPLACE ".*/(.*)_test.py" "python/\\1" name ${source})
    add_test(NAME ${name} COMMAND Python3::Interpreter -B -m pytest -q -p no:cacheprovider ${source})
    set_tests_properties(${name} PROPERTIES TIMEOUT 900
      ENVIRONMENT "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR};COLLSIM_BINARY=$<TARGET_FILE:collsim-cli>")
  endforeach()
endif()
