// The arm guest's side of platform.h. Scratch: r12. A float slot is a D register.
        .syntax unified
        .arm
        .macro address register, symbol
        movw \register, :lower16:\symbol
        movt \register, :upper16:\symbol
        .endm
        .macro each_register integer, floats
        .irp n, 1,2,3,4,5,6,7,8,9,10,11,13,14
        \integer r\n, [r0, 8*\n]
        .endr
        add r0, r0, 256
        \floats r0!, {d0-d15}
        \floats r0, {d16-d31}
        sub r0, r0, 256+128
        .endm
        .macro stub number
        movw r12, \number
        b capture
        .endm

        .text
        .type guest_system_call, %function
        .type guest_resume, %function
        .type guest_abandon, %function
_start: bl guest_main

guest_system_call:
        push {r4, r5, r7, lr}
        mov r7, r0
        ldm r1, {r0-r5}
        svc 0
        pop {r4, r5, r7, pc}

guest_resume:
        push {r4-r11, lr}
        address r1, guest_stack_pointer
        str sp, [r1]
        mov r1, 0
        vmsr fpscr, r1
        mov r12, r0
        address r0, guest_registers
        each_register ldr, vldmia
        ldr r0, [r0]
        bx r12

guest_abandon:
        mvn r12, 0
capture:
        push {r0}  // There is no second scratch register.
        address r0, guest_registers
        each_register str, vstmia
        pop {r1}
        str r1, [r0]
        str sp, [r0, 8*13]
        address r1, guest_stack_pointer
        ldr sp, [r1]
        mov r0, r12
        pop {r4-r11, pc}

#include "stubs.inc"
