/* A 64 KiB ROM below 1 MiB, with its variables in the RAM above. */
OUTPUT_FORMAT(binary)
SECTIONS {
  .text 0xf0000 : { *(.start) *(.text*) *(.rodata*) . = 0xfff0; *(.reset) . = 0x10000; }
  .bss 0x100000 (NOLOAD) : { *(.bss*) *(COMMON) }
  /DISCARD/ : { *(*) }
}
