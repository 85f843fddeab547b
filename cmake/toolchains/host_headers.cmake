# Lets a cross build use the build machine's copies of libraries that are only headers. Their
# folder comes last in the search, so that the target's own C library wins.
string(APPEND CMAKE_CXX_FLAGS_INIT " -idirafter /usr/include")
file(GLOB boost_packages /usr/lib/*/cmake/Boost-*)
list(APPEND CMAKE_PREFIX_PATH ${boost_packages} /usr/share/eigen3/cmake)
