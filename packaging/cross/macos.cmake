# Cross-compiles for macOS on Apple silicon with zig, which must be on the PATH. Nothing can be run.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
# Unlike clang, zig has its own sanitizer on in code that is not optimised.
set(CMAKE_C_COMPILER zig cc -target aarch64-macos -fno-sanitize=undefined -g0)
# zig does not know -bundle, so the plugins are dynamic libraries, which load just the same.
set(CMAKE_MODULE_LINKER_FLAGS_INIT -shared)
foreach(tool ar ranlib)
  string(TOUPPER ${tool} variable)
  find_program(CMAKE_${variable} NAMES llvm-${tool} llvm-${tool}-14 REQUIRED)
endforeach()
find_program(CMAKE_INSTALL_NAME_TOOL NAMES llvm-install-name-tool llvm-install-name-tool-14 REQUIRED)

include("${CMAKE_CURRENT_LIST_DIR}/search.cmake")
