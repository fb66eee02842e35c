//! Tests of what bootloaders do to a sketch's start, and of real ones from Debian's Arduino core.

use crate::project::Project;

const BOOTLOADERS: &str = "/usr/share/arduino/hardware/arduino/avr/bootloaders";
const REBOOTS: &str = "serial_begin(); print_number(MCUSR); get(); wdt_enable(WDTO_15MS)";
const REBOOTS_ONCE: &str = r#"
    - expect: { serial: "0\n" }
    - send: r
    - expect: { reset: watchdog }
    - expect: { serial: "0\n" }
    - { expect: { D13: low }, for: 100ms }"#;

/// Returns a project whose sketch lights the lamp, with a bootloader of these definitions at this
/// address, as `boot.hex`.
fn with_own_bootloader(address: u32, source: &str) -> Project {
    let project = Project::running("PORTB = LAMP");
    let start = format!("-Wl,--section-start=.text={address:#x}");
    let flags = [
        "-include",
        "prelude.h",
        "-include",
        "avr/boot.h",
        &start,
        "-o",
        "boot.elf",
    ];
    project.compile_with(&flags, "atmega328p", source);
    project.tool("avr-objcopy", &["-O", "ihex", "boot.elf", "boot.hex"]);
    project
}

#[test]
fn an_uno_starts_with_no_reset_flags_and_no_watchdog() {
    Project::running(REBOOTS).steps(REBOOTS_ONCE).passes();
    let steps = REBOOTS_ONCE.replacen('0', "1", 1).replacen("\"0", "\"9", 1);
    let bare = Project::running(REBOOTS).with_rig_keys("bootloader: none");
    bare.steps(&steps).fails("held for only");
}

#[test]
fn a_pro_mini_never_comes_back_from_a_watchdog_reset() {
    let project = Project::running(&format!("MCUSR = 0; wdt_disable(); {REBOOTS}"));
    project.steps(REBOOTS_ONCE).passes();
    project.write(
        "avrig.yaml",
        project.read("avrig.yaml").replace("uno", "pro-mini"),
    );
    project.steps(REBOOTS_ONCE).fails("never starts the sketch");
}

#[test]
fn the_megas_real_bootloader_waits_a_second_and_has_the_same_effects() {
    let project = Project::empty();
    let bootloader = format!("{BOOTLOADERS}/stk500v2/stk500boot_v2_mega2560.hex");
    project.write(
        "avrig.yaml",
        format!("target: mega2560\nfirmware: app.elf\nbootloader: {bootloader}"),
    );
    project.compile(
        "app.elf",
        "atmega2560",
        &format!("int main(void) {{ DDRB = 0x80; {REBOOTS}; for (;;) {{}} }}"),
    );
    let steps = REBOOTS_ONCE.replace(
        r#"expect: { serial: "0\n" }"#,
        r#"{ expect: { serial: "0\n" }, after: 300ms, within: 3s }"#,
    );
    project.steps(&steps).passes();
}

#[test]
fn the_old_nanos_real_bootloader_answers_and_then_loops_on_a_watchdog_reset() {
    let bootloader = format!("bootloader: {BOOTLOADERS}/atmega/ATmegaBOOT_168_atmega328.hex");
    // STK500's "get sync" is `0` and a space, and the answer is 0x14 and 0x10.
    let steps = r#"
        - wait: 500ms
        - send: "0 "
        - expect: { serial: "\x14\x10" }
        - { expect: { serial: "1\n" }, within: 5s }
        - send: r
        - expect: { reset: watchdog }
        - { expect: { serial: "9\n" }, within: 2s }"#;
    Project::running(REBOOTS)
        .with_rig_keys(&bootloader)
        .steps(steps)
        .fails("`serial: \"9\\n\"` did not come true");
}

#[test]
fn a_bootloader_moves_the_vectors_and_leaves_by_the_watchdog() {
    let source = "ISR(TIMER0_OVF_vect) { PORTB = RED; wdt_enable(WDTO_15MS); }
        int main(void) {
            if (bit_is_set(MCUSR, WDRF)) { MCUSR = 0; wdt_disable(); asm(\"jmp 0\"); }
            MCUCR = _BV(IVCE); MCUCR = _BV(IVSEL);
            DDRB = RED; TIMSK0 = 1; TCCR0B = 5; sei(); loop_until_bit_is_set(PORTB, 0); cli(); for (;;) {}
        }";
    let steps = "
        - { expect: { D8: high }, after: 16ms, within: 17ms }
        - { expect: { D13: high }, after: 16ms, within: 17ms }";
    with_own_bootloader(0x7E00, source)
        .with_rig_keys("bootloader: boot.hex")
        .steps(steps)
        .passes()
        .warns(&[]);
}

#[test]
fn firmware_with_its_bootloader_loads_from_hex_and_from_binary() {
    let project = with_own_bootloader(0x7800, "int main(void) { _delay_ms(50); asm(\"jmp 0\"); }");
    project.tool("avr-objcopy", &["-O", "ihex", "app.elf", "app.hex"]);
    let application = project.read("app.hex").replace(":00000001FF", "");
    let merge =
        |name: &str, bootloader: String| project.write(name, application.clone() + &bootloader);
    merge("with_bootloader.hex", project.read("boot.hex"));
    project.tool(
        "avr-objcopy",
        &[
            "-I",
            "ihex",
            "-O",
            "binary",
            "--gap-fill",
            "0xFF",
            "with_bootloader.hex",
            "with_bootloader.bin",
        ],
    );
    project.write(
        "s.yaml",
        "steps: [{ expect: { lamp: on }, after: 50ms, within: 51ms }]",
    );
    let test = |file| project.avrig(&["test", "s.yaml", "--firmware", file]);
    test("with_bootloader.hex").passes();
    test("with_bootloader.bin").passes();
    project.write(
        "bare/app.bin",
        std::fs::read(project.path("with_bootloader.bin")).unwrap(),
    );
    project
        .avrig(&[
            "run",
            "bare/app.bin",
            "--clock",
            "16MHz",
            "--timeout",
            "1ms",
        ])
        .ends_with(124, "still running");
    test("app.hex").fails("too soon");
    merge("tables.hex", project.read("boot.hex"));
    test("tables.hex").fails("too soon");

    // This one reaches two bytes past the end of flash.
    merge(
        "long.hex",
        ":027E00000000 80\n:028000000000 7E\n:00000001FF\n".replace(' ', ""),
    );
    test("long.hex").fails("past the end of flash, and is left out");
}

#[test]
fn a_bootloader_is_no_part_of_the_firmware() {
    let source = "int main(void) { DDRB = PORTB = RED; _delay_ms(5); asm(\"jmp 0\"); }";
    let project = with_own_bootloader(0x7800, source)
        .with_rig_keys("bootloader: boot.hex\nfuses: { extended: 0xFF }");
    project
        .scenario("budget: { flash: 1000 }\nsteps: [{ expect: { lamp: on }, after: 5ms }]")
        .passes()
        .warns(&[]);
    project
        .steps("- expect: { D8: high }")
        .ends_with(0, "passes on a chip that does nothing");
    project.write(
        "avrig.yaml",
        project
            .read("avrig.yaml")
            .replace("extended: 0xFF", "high: 0xDE"),
    );
    project
        .steps("- expect: { lamp: on }")
        .refuses("the rig's `fuses` do not lead there");
}

#[test]
fn a_bootloader_that_does_not_fit_is_refused() {
    let steps = "- expect: { lamp: on }";
    let project =
        with_own_bootloader(0x1000, "int main(void) {}").with_rig_keys("bootloader: boot.hex");
    project
        .steps(steps)
        .refuses("begins at 0x1000, which is in no boot section");
    let project =
        with_own_bootloader(0x7E00, "int main(void) {}").with_rig_keys("bootloader: boot.hex");
    let large = "const char table[32400] __attribute__((progmem)) = { 1 }; int main(void) { return (int)table; }";
    project.compile("app.elf", "atmega328p", large);
    project
        .steps(steps)
        .refuses("begins at 0x7e00, but the firmware reaches to");
}

#[test]
fn flash_cannot_be_run_while_it_is_locked_nor_written_against_the_lock_bits() {
    let run = |statements: &str| {
        let source =
            format!("int main(void) {{ {statements}; boot_spm_busy_wait(); asm(\"jmp 0\"); }}");
        with_own_bootloader(0x7E00, &source)
            .with_rig_keys("bootloader: boot.hex")
            .steps("- expect: { lamp: on }")
    };
    run("boot_page_erase(0x4000); boot_spm_busy_wait(); boot_rww_enable()")
        .passes()
        .waited(&[4.5]);
    run("boot_page_erase(0x4000)").fails("locked for writing");
    // The core is halted for a page that is outside the read-while-write section.
    run("boot_page_erase(0x7000); if (boot_spm_busy()) for (;;) {}")
        .passes()
        .waited(&[4.5]);
    run("boot_page_erase(0x7E00)").ends_with(0, "SPM did nothing");
}

#[test]
fn firmware_reads_the_fuses_and_obeys_wdton() {
    let source = "#include <avr/boot.h>
        int main(void) { serial_begin(); for (int at = 0; at < 4; at++) print_number(boot_lock_fuse_bits_get(at)); for (;;) {} }";
    // The order is low, lock, extended and high.
    let steps = r#"- expect: { serial: "255\n207\n253\n222\n" }"#;
    Project::with_source("", source).steps(steps).passes();
    let always_on = Project::running("wdt_disable()").with_rig_keys("fuses: { high: 0xCE }");
    always_on
        .steps("- expect: { reset: watchdog }")
        .passes()
        .waited(&[16.0]);
}

#[test]
fn a_bootloader_with_no_sketch_comes_round_again_through_erased_flash() {
    // As Optiboot does, it sets no stack pointer and leaves by a call. 1,500 rounds would fill the RAM.
    let source = r#"__attribute__((naked, section(".init9"))) int main(void) {
        asm("clr r1"); serial_begin(); if (++OCR1A == 1500) { put('!'); for (;;) {} } asm("call 0"); }"#;
    let project = Project::empty();
    project.write("prelude.h", include_str!("../prelude.h"));
    let flags = [
        "-include",
        "prelude.h",
        "-nostartfiles",
        "-Wl,--section-start=.text=0x7E00",
        "-o",
        "boot.elf",
    ];
    project.compile_with(&flags, "atmega328p", source);
    project.write("avrig.yaml", "target: uno\nbootloader: boot.elf");
    // Each round runs through the 16,128 words below the bootloader, which takes 1.008 ms.
    let run = |timeout, core| {
        project
            .avrig(&["run", "--timeout", timeout, "--core", core])
            .stdout
    };
    assert_eq!(
        [
            run("1510ms", "fast"),
            run("1530ms", "fast"),
            run("1530ms", "simavr")
        ],
        ["", "!", "!"]
    );
}

#[test]
fn a_sketch_in_a_bootloaders_file_gives_way_to_the_firmware() {
    let project = with_own_bootloader(0x7800, "int main(void) { _delay_ms(5); asm(\"jmp 0\"); }");
    project.write(
        "both.hex",
        format!(":02000000FFCF30\n{}", project.read("boot.hex")),
    );
    let steps = "- { expect: { lamp: on }, after: 5ms }";
    project
        .with_rig_keys("bootloader: both.hex")
        .steps(steps)
        .passes();
}
