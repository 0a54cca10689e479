name: tinyengine
build:
  cmake: zephyr
  kconfig: zephyr/Kconfig
