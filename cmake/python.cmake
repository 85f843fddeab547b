# The Python module. `pip install .` builds it alone; any other build leaves it in python/, to test.

if(NOT SKBUILD AND NOT Python_EXECUTABLE AND EXISTS /usr/bin/python3)
  set(Python_EXECUTABLE /usr/bin/python3)  # the one that cmake/setup.sh installs NumPy for
endif()
find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  find_package(pybind11 2.10 QUIET CONFIG)
endif()
if(NOT pybind11_FOUND)
  hypersample_leave_out("the Python module" "pybind11 or Python's headers")
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/python/hypersample)
add_library(hypersample_bindings OBJECT examples/python/native/module.cpp)
target_link_libraries(hypersample_bindings PRIVATE hypersample_commands pybind11::headers Python::Module)
hypersample_compile_as_tool(hypersample_bindings)
# Of two copies of an inline function the first is kept, so the commands round as the tool's do.
Python_add_library(hypersample_python MODULE WITH_SOABI $<TARGET_OBJECTS:hypersample_commands>
                                                        $<TARGET_OBJECTS:hypersample_bindings>)
target_link_libraries(hypersample_python PRIVATE hypersample_commands)
set_target_properties(hypersample_python PROPERTIES OUTPUT_NAME _native
                      LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS hypersample_python DESTINATION hypersample COMPONENT python EXCLUDE_FROM_ALL)

file(MAKE_DIRECTORY ${package})
file(GLOB scripts CONFIGURE_DEPENDS examples/python/src/hypersample/*.py)
foreach(script IN LISTS scripts)
  configure_file(${script} ${package} COPYONLY)
endforeach()

add_executable(hypersample_python_bench EXCLUDE_FROM_ALL bench/python/native.cpp)
target_link_libraries(hypersample_python_bench PRIVATE hypersample_commands)
hypersample_compile_as_tool(hypersample_python_bench)
