ENTRY(reset)
MEMORY {
  FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 1024K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 128K
}
SECTIONS {
  .text : {
    KEEP(*(.vectors))
    *(.text*) *(.rodata*)
    . = ALIGN(4);
    ctors_begin = .;
    KEEP(*(SORT(.init_array.*) .init_array))
    ctors_end = .;
  } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .data : ALIGN(8) { data_begin = .; *(.data*) data_end = .; } > RAM AT > FLASH
  data_image = LOADADDR(.data);
  .bss (NOLOAD) : ALIGN(8) { bss_begin = .; *(.bss*) *(COMMON) bss_end = .; } > RAM
  end = ALIGN(8);
  stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
