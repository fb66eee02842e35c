//! Tests of serial messages: bytes, lines, numbers, checksums, captures, and files under flow control.
//! A byte takes 1 ms.

use std::sync::LazyLock;

use avrig::{Bench, Expect, Message, Rig};

use crate::project::{Outcome, PARTS, Project};

/// Returns a project with the firmware of `messages.c`, and with these parts besides the usual ones.
fn terminal_with(parts: &str) -> Project {
    static IMAGE: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let project = Project::with_source(PARTS, include_str!("messages.c"));
        std::fs::read(project.path("app.elf")).unwrap()
    });
    let project = Project::empty();
    project.write("app.elf", &*IMAGE);
    let rig = format!("target: uno\nfirmware: app.elf\nparts:{PARTS}  {parts}");
    project.write("avrig.yaml", rig);
    project
}

fn terminal() -> Project {
    terminal_with("")
}

/// Has `sent` echoed, and returns whether that ever matches `expected`.
fn is_found(rig: &Rig, sent: &str, expected: &str) -> bool {
    let mut bench = Bench::new(rig);
    bench.never("serial", expected).unwrap();
    let outcome = bench.send(sent).and_then(|()| {
        bench.wait(std::time::Duration::from_millis(3))?;
        bench.finish()
    });
    outcome
        .inspect_err(|error| assert!(error.is_failure(), "{error}"))
        .is_err()
}

fn echo(project: &Project, sent: &str, expected: &str) -> Outcome {
    project.steps(&format!(
        "- send: {sent}\n- expect: {{ serial: {expected} }}\n  within: 5ms"
    ))
}

#[test]
fn lines_and_numbers_are_matched_whole() {
    let rig = Rig::load(terminal().path("avrig.yaml")).unwrap();
    let reading = "{ line: [T=, { number: { min: 20, below: 25 } }, C] }";
    let last_field = "{ line: [{ regex: '.*' }, { number: 4 }] }";
    #[rustfmt::skip]
    let table: &[(&str, &[&str], &[&str])] = &[
        ("{ line: '4' }", &["4\n", "a\r\n4\r", "a\r4\n"], &["-4\n", "42\n", "4", " 4\n"]),
        ("{ line: '' }", &["a\n\n", "a\r\n\r\n"], &["a\r\nb\r\n"]),
        ("{ number: 4 }", &["4\n", "x=4.0 ", "+4,", "4. ", "0.4e+01 ", "3-4 ", "4E5 "],
            &["-4\n", "14\n", "42\n", "4.5\n", "0.4\n", "A4=1\n", "4e+01 ", "4", "4."]),
        ("{ number: { max: -1 } }", &["-4\n", "t -1 "], &["4\n", "-0.5\n", "3-4 "]),
        (reading, &["T=20C\n", "T=  24.99C\n"], &["T=25C\n", "T=-21C\n", "T=210C\n", "T=nanC\n", "T=21C!\n"]),
        (last_field, &["a,4\n", "X4\n"], &["a,-4\n", "a,14\n", "4,a\n"]),
        (r"{ line: [a, { regex: '\s*' }, b] }", &["a b\n", "ab\n"], &["a\nb\n"]),
        ("{ hex: '61 ?? 63' }", &["aabc", "a\nc"], &["ac", "abbc"]),
        ("{ bytes: [97, { i16le: { above: 0x3130 } }] }", &["a11"], &["a01", "a10", "aé"]),
        ("{ bytes: [97, { i16be: -15447 }] }", &["aé"], &["aè"]),
        ("{ f32be: { min: 12.1, max: 12.2 } }", &["ABCD"], &["DCBA"]),
        // An attempt that fails by its checksum must not hide one that begins later.
        ("{ text: [a, { regex: '.*' }], checksum: marlin }", &["axab*3"], &["axab*4"]),
        (r"{ line: { regex: '\$GP.*' }, checksum: nmea }", &["$GPZ*4D\r", "$GPZ*4d\r"], &["$GPZ*4E\r", "$GPZ\r"]),
    ];
    for (expected, matching, others) in table {
        for sent in *matching {
            assert!(is_found(&rig, sent, expected), "{expected} in {sent:?}");
        }
        for sent in *others {
            assert!(!is_found(&rig, sent, expected), "no {expected} in {sent:?}");
        }
    }
}

/// The manual's table has each CRC's check value from the catalogue of CRC algorithms, in the byte
/// order of its protocol. The sums are arithmetic.
#[test]
fn every_checksum_has_its_check_value_in_both_directions() {
    let manual = std::fs::read_to_string("docs/protocols.md").unwrap();
    let rows = manual
        .lines()
        .skip_while(|line| !line.contains("after `123456789`"));
    let rig = Rig::load(terminal().path("avrig.yaml")).unwrap();
    let (mut bench, mut names) = (Bench::new(&rig), Vec::new());
    for row in rows.skip(2).take_while(|line| !line.is_empty()) {
        let quoted: Vec<&str> = row.split('`').collect();
        let (name, value) = (quoted[1], quoted[quoted.len() - 2]);
        let key = if row.contains("the text") {
            "text"
        } else {
            "hex"
        };
        let spelt_out = format!("{{ text: ['123456789', {{ {key}: '{value}' }}, ;] }}");
        let computed = format!("{{ text: [{{ text: '123456789', checksum: {name} }}, ;] }}");
        for (sent, expected) in [(&spelt_out, &computed), (&computed, &spelt_out)] {
            bench.send_message(Message::new(sent)).unwrap();
            bench.expect(Expect::that("serial", expected)).expect(name);
        }
        names.push(name);
    }
    names.sort_unstable();
    let mut known = avrig_engine::message::checksum_names();
    known.sort_unstable();
    assert_eq!(names, known);

    let digits = || Message::bytes("123456789");
    bench
        .send_message(digits().checksum("{ type: crc32, as: hex }"))
        .unwrap();
    bench.expect(Expect::serial("9CBF43926")).unwrap();
    bench
        .send_message(digits().checksum("{ type: crc16-modbus, as: big-endian }"))
        .unwrap();
    bench
        .expect(Expect::serial_bytes([b'9', 0x4B, 0x37]))
        .unwrap();
}

#[test]
fn bytes_go_both_ways_and_failures_show_the_nearest_match() {
    let project = terminal();
    echo(&project, "[0xAA, 1]", "[170, 0x01]")
        .warns(&[])
        .waited(&[1.0]);
    let fields = "[{ i16le: -2 }, { u32be: 0x01020304 }, { f32le: 1.5 }, { number: 12 }]";
    echo(
        &project,
        fields,
        "{ hex: 'FEFF 01:02:03:04 0x00,0x00,0xC0,0x3F 3132' }",
    )
    .passes();
    echo(&project, "{ line: a, end: crlf }", "\"a\\r\\n\"").passes();
    // A request for ten holding registers of slave 1 ends in C5 CD.
    echo(
        &project,
        "{ hex: 01 03 00 00 00 0A C5 CE }",
        "{ hex: '01 03 ?? ?? ?? ??', checksum: crc16-modbus }",
    )
    .fails("text was hex 01 03 00 00 00 0A C5 CE")
    .fails("the checksum was C5 CE, where `crc16-modbus` gives C5 CD");
    echo(
        &project,
        "{ line: T=31.5 }",
        "{ text: [T=, { number: { max: 30 } }] }",
    )
    .fails("the number was 31.5");
    project
        .scenario("never: { serial: { number: { min: 90 } } }\nsteps: [send: '89 91 ', wait: 5ms]")
        .fails("it matched \"91\"");
    project
        .steps("- send: \"a\\r\\n\"\n- expect: { serial: { line: a } }\n- { expect: { serial: { quiet: true } }, for: 5ms }")
        .passes();
}

#[test]
fn an_escape_that_looks_like_a_byte_stays_a_character_and_warns() {
    let project = terminal();
    echo(&project, r#""\xAA""#, "[0xC2, 0xAA]").warns(&[("byte-escape", 2)]);
    echo(&project, "[0xC2, 0xAA]", r#""\xAA""#).warns(&[("byte-escape", 3)]);
    echo(&project, r#""\\xAA\x7F\u00AA""#, "ª").warns(&[]);
    project
        .scenario("never: { serial: { line: \"\\xFF\" } }\nsteps: [send: a, expect: { serial: a }]")
        .warns(&[("byte-escape", 1)]);
}

#[test]
fn a_captured_value_is_used_by_later_steps() {
    let project = terminal();
    let answer = |reply: &str| {
        project.steps(&format!(
            "- send: '#'
- repeat: 2
  steps:
    - expect: {{ serial: {{ line: {{ number: any, capture: secret }} }} }}
    - send: {{ line: '{reply}' }}
    - {{ expect: {{ lamp: on }}, within: 5ms, for: 1ms, allow: passes-without-input }}"
        ))
    };
    answer("${secret}").warns(&[]);
    answer("1${secret}").fails("`lamp: on` did not come true");
    answer("${secert}").refuses("did you mean `secret`?");

    project
        .steps(
            r#"
            - { send: [0xA0, 0xFF, 0xFE, { text: "id=a.b n=12;" }], id: start }
            - expect: { serial: [{ hex: "??", capture: raw }, { i16be: any, capture: word }] }
            - expect: { serial: { regex: 'id=(\S+) n=(\d+)', capture: [id, n] } }
            - send: [{ hex: "${raw}" }, { text: "${word} axb ${n} ${id}" }]
            - { expect: { serial: [0xA0, { text: "-2" }] }, since: start, within: 1s }
            - wait: ${n}ms
            - expect: { serial: { number: { above: 11, max: "${n}" } } }
            - expect: { serial: { regex: '${id}' } }
            - never: { serial: "${n}" }
            - send: "1"
            - send: "2"
            - wait: 5ms"#,
        )
        .fails(r#"`serial: "12"` must never hold"#);
    project
        .steps("- send: 'a.b axb'\n- expect: { serial: { regex: '[a-z.]+', capture: it } }\n- expect: { serial: { regex: '${it}' } }")
        .fails("did not come true");
    project
        .steps(
            "- send: '300 '\n- expect: { serial: { number: any, capture: n } }\n- send: ['${n}']",
        )
        .refuses(r#"`${n}` was "300""#);
}

#[test]
fn a_captured_word_can_name_an_enums_value() {
    let source = r#"
        volatile enum { IDLE, RUN } state;
        int main(void) {
            serial_begin();
            while (!(UCSR0A & _BV(RXC0))) {}
            state = RUN;
            print("RUN IDLE WALK ");
            for (;;) {}
        }"#;
    let project = Project::with_source(PARTS, source);
    let flags = ["-gdwarf-4", "-include", "prelude.h", "-o", "app.elf"];
    project.compile_with(&flags, "atmega328p", source);
    let check = |before: &str, name: &str| {
        project.steps(&format!(
            "- send: a
- expect: {{ serial: {{ regex: '{before}([A-Z]+) ', capture: word }} }}
- {{ expect: {{ ${name}: '${{word}}' }}, within: 5ms }}"
        ))
    };
    check("", "state").warns(&[]);
    check("RUN ", "state").fails("$state was RUN");
    check("IDLE ", "state").refuses("no value `WALK`");
    check("", "stat").refuses("did you mean");
}

#[test]
fn a_group_holds_all_that_it_matched() {
    let rig = Rig::load(terminal().path("avrig.yaml")).unwrap();
    #[rustfmt::skip]
    let table = [
        ("online", "{ line: { regex: '(on|online)', capture: it } }", "online"),
        ("T=123C", r"{ text: [{ regex: '=(\d+?)', capture: it }, C] }", "123"),
        ("x=1,y=2,", "{ regex: 'x=(.*?),', capture: it }", "1"),
        ("a,b,c", "{ line: { regex: '(.*?),.*', capture: it } }", "a"),
    ];
    for (sent, expected, value) in table {
        let mut bench = Bench::new(&rig);
        bench.send_message(Message::line(sent)).unwrap();
        bench.expect(Expect::that("serial", expected)).unwrap();
        assert_eq!(bench.captured("it"), Some(value), "{expected}");
    }
}

#[test]
fn captures_are_saved_with_the_bench_and_reach_searches_and_their_replays() {
    let project = terminal();
    let rig = Rig::load(project.path("avrig.yaml")).unwrap();
    let mut bench = Bench::new(&rig);
    let capture = |bench: &mut Bench, text| {
        bench.send_message(Message::line(text)).unwrap();
        bench
            .expect(Expect::that("serial", "{ number: any, capture: n }"))
            .unwrap();
    };
    capture(&mut bench, "1");
    let saved = bench.save().unwrap();
    capture(&mut bench, "2");
    assert_eq!(bench.captured("n"), Some("2"));
    bench.restore(&saved).unwrap();
    assert_eq!(bench.captured("n"), Some("1"));
    project.write("_say.yaml", "- send: { line: '${word}${n}' }");
    bench
        .include(project.path("_say.yaml"), &[("word", "n=")])
        .unwrap();
    bench.expect(Expect::serial_line("n=1")).unwrap();

    project
        .steps(
            "- send: '7 '
- expect: { serial: { number: any, capture: n } }
- cut-power: { during: [send: 'W${n}', wait: 10ms], then: [send: '8', { expect: { serial: '${n}' }, within: 5ms }] }",
        )
        .fails(r#"`serial: "7"` did not come true"#);
    (project.avrig(&["test", "target/avrig-failures/s.yaml"]))
        .fails(r#"`serial: "7"` did not come true"#);
}

#[test]
fn a_file_is_sent_as_fast_as_its_replies_allow() {
    let project = terminal_with("host: { type: serial, rx: D1, tx: D0, baud: 10000 }");
    let send = |file: &str, keys: &str| {
        project.write("job.nc", file);
        project.scenario(&format!(
            "never: {{ rgb: red }}\nsteps:\n- send: '!'\n- {{ send: {{ file: job.nc, comment: ; }}, {keys} }}"
        ))
    };
    let job = "\u{FEFF}; job\r\nG0 ; go\r\n\r\nG1\rG2\n".to_owned() + &"G3\n".repeat(17);
    // Each of 20 lines takes 3 ms to send, and the firmware 5 ms to think and 2 ms to say "ok".
    let cycles = |outcome: Outcome| {
        outcome.warns(&[]);
        let report: serde_json::Value = serde_json::from_str(&project.read("report.json")).unwrap();
        report["scenarios"][0]["cycles"].as_u64().unwrap() / 16_000
    };
    assert!((198..=204).contains(&cycles(send(&job, "reply: ok, port: host"))));
    // With lines in its buffer, it thinks while the last two bytes of its answer go out.
    assert!((140..=150).contains(&cycles(send(&job, "reply: ok, buffer: 16"))));
    send(&job, "reply: ok, buffer: 32").fails("`rgb: red` must never hold");
    send(&job, "gap: 0ms").fails("`rgb: red` must never hold");
    send(&job, "gap: 5ms").passes();

    for buffer in ["", ", buffer: 16"] {
        send(
            "G0\n\nX1\nG2\n",
            &format!("reply: {{ line: ok }}, error: error{buffer}"),
        )
        .fails("the firmware answered line 3 of job.nc with `error`")
        .fails("error:20");
    }
    send("G0\nM1\n", "reply: ok, within: 20ms").fails("line 2 of job.nc got no `ok` within 20");
    send("; nothing\n", "reply: ok").refuses("job.nc has nothing to send");
    send("G0 X1\n", "reply: ok, buffer: 5").refuses("more than `buffer`");
    send("G0\n", "error: error").refuses("does nothing without `reply`");

    project
        .steps("- send: '@'\n- expect: { serial: ok }\n- { send: { file: job.nc }, reply: ok }")
        .warns(&[("passes-without-input", 4)]);
}

#[test]
fn a_file_pauses_from_xoff_to_xon() {
    let project = terminal();
    let send = |file: &str, keys: &str| {
        project.write("text", file);
        project.scenario(&format!(
            "never: {{ rgb: red }}\nsteps:\n- send: '~'\n- {{ send: {{ file: text }}, {keys} }}\n- wait: 1ms"
        ))
    };
    let line = "the quick brown fox jumps over the lazy dog";
    send(line, "port: 0").fails("`rgb: red` must never hold");
    send(line, "flow: xon-xoff").passes();
    send(line, &format!("flow: xon-xoff, reply: {{ line: {line} }}")).passes();
    send(&".".repeat(40), "flow: xon-xoff, within: 50ms").fails("XOFF, and no XON within 50");

    project.write("text", [0xFF, 0xFE, b'\r', 0]);
    echo(&project, "{ file: text }", "[0xFF, 0xFE, 13, 0]").passes();
    let mut bench = Bench::new(&Rig::load(project.path("avrig.yaml")).unwrap());
    project.write("text", "N1 G28\n");
    let file = Message::file(project.path("text"))
        .checksum("marlin")
        .end("crlf");
    bench
        .send_message(file.reply("{ line: N1 G28*18 }"))
        .unwrap();
}

#[test]
fn messages_that_could_not_fail_or_could_not_pass_are_refused() {
    let project = terminal();
    project.write("large", vec![b'a'; (4 << 20) + 1]);
    let many = format!("- expect: {{ serial: [{}] }}", "1, any, ".repeat(129));
    let long = format!("- expect: {{ serial: {{ hex: '{}' }} }}", "00".repeat(4096));
    #[rustfmt::skip]
    let table = [
        ("- send: { hex: '01 ??' }", "leaves open what to send"),
        ("- send: { hex: '1 2' }", "not pairs of hexadecimal digits"),
        ("- send: { hex: '' }", "this is empty"),
        ("- send: { u8: 256 }", "whole numbers from 0 to 255"),
        ("- send: { text: a, checksum: crc16 }", "crc16-modbus"),
        ("- send: { file: large }", "larger than 4 MiB"),
        ("- send: { file: none }", "does not exist"),
        ("- expect: { serial: { min: 1 } }", "number: { min: ... }"),
        ("- expect: { serial: { u8: { above: 1, below: 2 } } }", "does not fit"),
        ("- expect: { serial: { number: { min: 2, max: 1 } } }", "no number is in this range"),
        ("- expect: { serial: { line: \"a\\n\" } }", "no line end within it"),
        ("- expect: { serial: { text: { regex: 'a*' } } }", "checks nothing"),
        ("- expect: { serial: { regex: '(a)(b)', capture: x } }", "2 groups"),
        ("- never: { serial: { number: any, capture: x } }", "nothing can be captured"),
        ("- send: '${x}'\n- expect: { serial: { number: any, capture: x } }", "used before it is captured"),
        ("- expect: { serial: { number: any, capture: x } }\n- wait: '${x}'", "\"1\" stood for `${x}`"),
        (&many, "more than 256 pieces"),
        (&long, "not shorter than 4096 bytes"),
    ];
    for (steps, words) in table {
        project.steps(steps).refuses(words);
    }
}
