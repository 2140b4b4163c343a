# A toolchain for Emscripten's side modules that needs no Emscripten: clang, lld and wasi-libc.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_COMPILER_TARGET wasm32-unknown-emscripten)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

set(WASI_HEADERS /usr/include/wasm32-wasi CACHE PATH "The folder of wasi-libc's headers")
set(WASI_LIBC /usr/lib/wasm32-wasi/libc.a CACHE FILEPATH "wasi-libc's archive")
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES "${WASI_HEADERS}")
# wasi-libc's headers insist on __wasi__. h5wasm itself needs the three extensions.
set(CMAKE_C_FLAGS_INIT
  "-nostdlibinc -D__wasi__ -fPIC -mbulk-memory -mnontrapping-fptoint -msign-ext")

# CMake knows no shared libraries on a generic system, so a side module is an "executable".
# All plugins share one namespace, so each exports only its entry points, and keeps to its own zstd.
set(CMAKE_C_LINK_EXECUTABLE "wasm-ld --experimental-pic -shared --strip-all -Bsymbolic \
--no-export-dynamic --export=H5PLget_plugin_type --export=H5PLget_plugin_info \
<OBJECTS> <LINK_LIBRARIES> -o <TARGET>")
