/* The program's budget, which the build defines, and is far less than the board has. There is no heap: without `_sbrk`, a program
   that refers to malloc does not link. The stack comes first, so that it overflows into nothing
   of ours. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = flash_budget
  RAM (rw)   : ORIGIN = 0x20000000, LENGTH = ram_budget
}
ENTRY(reset)
system_timer = 0xe000e010;
flash_start = ORIGIN(FLASH);
ram_start = ORIGIN(RAM);

SECTIONS {
  .text : {
    KEEP(*(.vectors))
    *(.text* .rodata*)
    . = ALIGN(4);
    constructors_start = .;
    KEEP(*(.init_array*))
    constructors_end = .;
  } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH

  .stack (NOLOAD) : { . += LENGTH(RAM) - 512; } > RAM
  .data : ALIGN(8) {
    data_start = .;
    *(.data*)
    . = ALIGN(4);
    data_end = .;
  } > RAM AT > FLASH
  .bss (NOLOAD) : {
    *(.bss* COMMON)
    . = ALIGN(4);
    bss_end = .;
  } > RAM
  data_source = LOADADDR(.data);
  flash_end = data_source + SIZEOF(.data);
}
