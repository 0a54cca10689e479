/* ROM_AT and RAM_AT come from the command line. arenas.ld puts guard bytes around each model's arena.
 * .qspi, .itcm and .backup are for tests of `sections`. */
ENTRY(reset)
SECTIONS {
    .vectors 0 : { KEEP(*(.vectors)) }
    .text ROM_AT : { *(.text*) *(.rodata*) *(.qspi) *(.itcm) }
    .ARM.exidx : { *(.ARM.exidx*) }
    data_load = ALIGN(8);
    .arenas RAM_AT (NOLOAD) : { INCLUDE arenas.ld backup_start = .; *(.backup) backup_end = .; }
    .data ALIGN(32) : AT(data_load) { data_start = .; *(.data*) . = ALIGN(4); data_end = .; }
    .bss (NOLOAD) : { *(.bss*) *(COMMON) . = ALIGN(4); bss_end = .; }
    stack_top = RAM_AT + 4M;
    ASSERT(bss_end + 32K < stack_top, "too many models for one firmware")
}
