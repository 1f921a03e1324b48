// What every target's assembly ends with. It has defined the macro `stub`, which takes its number to `capture`.
        .balign 16
        .globl guest_stubs, guest_resume, guest_abandon, guest_system_call, _start
guest_stubs:
        .set number, 0
        .rept 2048  // protocol::stub_count
        stub number
        .balign 16  // protocol::stub_bytes
        .set number, number + 1
        .endr

        .bss
        .balign 8
guest_stack_pointer:
        .zero 8
