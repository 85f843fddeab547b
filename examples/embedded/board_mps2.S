@ The vector table, and what C++ cannot say.
        .syntax unified
        .thumb

        .section .vectors, "a"
        .word   data_start              @ the stack grows down from here
        .word   reset
        .rept   14
        .word   fault
        .endr

        .text
        .global reset, semihost, run_main, abort
        .thumb_func
reset:
        ldr     r0, =0xe000ed88         @ turn on the FPU
        ldr     r1, =0x00f00000
        str     r1, [r0]
        dsb
        isb
        ldr     r0, =ram_start          @ paint the stack
        ldr     r1, =0xdeadbeef
        mov     r2, sp
1:      str     r1, [r0], #4
        cmp     r0, r2
        blo     1b
        b       start

        .thumb_func
semihost:
        bkpt    0xab
        bx      lr

        .thumb_func
run_main:
        b       main

        .thumb_func
abort:                                  @ the C library's would bring in signals and the heap
        b       fault
