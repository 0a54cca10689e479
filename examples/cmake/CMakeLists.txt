cmake_minimum_required(VERSION 3.20)
set(CMAKE_TOOLCHAIN_FILE "${CMAKE_CURRENT_SOURCE_DIR}/toolchain.cmake")
project(digits C)

set(TINYENGINE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/../.." CACHE PATH "A copy of tinyengine")
include("${TINYENGINE_DIR}/cmake/tinyengine.cmake")

add_executable(digits src/main.c src/startup.c)
target_compile_options(digits PRIVATE -Os -Wall)
target_link_options(digits PRIVATE "-T${CMAKE_CURRENT_SOURCE_DIR}/stm32f405.ld" -Wl,--gc-sections
                    -nostartfiles --specs=nano.specs --specs=rdimon.specs)

tinyengine_add_model(digits MODELS models/digits.tflite RAM 128K FLASH 1M)

add_custom_target(run
  COMMAND qemu-system-arm -M netduinoplus2 -display none -monitor none -serial null -semihosting
          -kernel $<TARGET_FILE:digits>
  DEPENDS digits VERBATIM)
