cmake_minimum_required(VERSION 3.20)

# Leave this out if your west manifest lists tinyengine.
list(APPEND EXTRA_ZEPHYR_MODULES "${CMAKE_CURRENT_SOURCE_DIR}/../..")

find_package(Zephyr REQUIRED HINTS $ENV{ZEPHYR_BASE})
project(digits)

target_sources(app PRIVATE src/main.c)
