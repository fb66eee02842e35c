//! Compares compiled code with simavr's core and with the interpreter, and checks that it really ran.

use fastrand::Rng;

use super::code::*;
use super::pair::{CorePair, FIRST_FREE_WORD};
use super::{compare_random_programs, devices};
use crate::chip::Engine;
use crate::fast::superinstructions;
use crate::isa::decode::Mnemonic;
use crate::observer::TraceLevel;
use crate::time::Instant;

/// Returns the cycles that the first chip has run in the interpreter, and as compiled code.
fn cycles(pair: &CorePair) -> (u64, u64) {
    let stats = pair.chips[0].fast_core_stats();
    (stats.threaded.0 - stats.native.0, stats.native.0)
}

#[test]
fn every_instruction_is_compiled_and_does_the_same() {
    const INSTANCES: usize = 16;
    let opcodes = opcodes_by_mnemonic();
    let mut random = Rng::with_seed(3);
    for (device, parts) in devices()
        .into_iter()
        .flat_map(|device| superinstructions().map(move |parts| (device, parts)))
    {
        let has_elpm = device.flash_bytes > 0x1_0000;
        if parts.len() > 1
            || opcodes[parts[0] as usize].is_empty()
            || parts == [Mnemonic::Elpm] && !has_elpm
        {
            continue;
        }
        // Wherever an instance jumps to, it finds a loop that ends the run.
        let (mut code, mut starts) = (vec![SPIN; 64], Vec::new());
        for _ in 0..INSTANCES {
            starts.push(FIRST_FREE_WORD + code.len());
            code.extend(random_instance(
                parts,
                device,
                &opcodes,
                FIRST_FREE_WORD,
                &mut random,
            ));
            code.extend([SPIN; 64]);
        }
        let (mut pair, mut ran_compiled) =
            (CorePair::new(Engine::Native, device, &[], &code), false);
        for &start in starts.iter().cycle().take(40 * INSTANCES) {
            pair.randomize(start, &mut random);
            if matches!(parts[0], Mnemonic::Ijmp | Mnemonic::Icall) {
                let z = (FIRST_FREE_WORD as u16 - 1).to_le_bytes();
                pair.chips.iter_mut().for_each(|chip| {
                    (0..2).for_each(|byte| chip.set_data(30 + byte, z[usize::from(byte)]))
                });
            }
            let before = cycles(&pair);
            pair.run_and_compare(12, None, &|| {
                format!("{parts:?} at {start:#x} on the {}", device.name)
            });
            ran_compiled |= cycles(&pair).0 == before.0 && cycles(&pair).1 > before.1;
        }
        assert!(
            ran_compiled,
            "{parts:?} never ran compiled on the {}",
            device.name
        );
    }
}

#[test]
fn random_programs_under_interrupts_do_the_same_compiled() {
    let share = compare_random_programs(Engine::Native, setting(6));
    assert!(share > 0.5, "only {share} of the cycles ran compiled");
}

/// Returns how many programs a test tries, which `AVRIG_PROGRAMS` overrides.
fn setting(default: u64) -> u64 {
    std::env::var("AVRIG_PROGRAMS").map_or(default, |text| text.parse().unwrap())
}

/// Builds a chip that runs nested loops, choices and calls for ever, under a timer's interrupts.
fn structured_program(engine: Engine, seed: u64) -> CorePair {
    let random = &mut Rng::with_seed(seed);
    let mut code = vec![SEI];
    while code.len() < 150 {
        code.extend(structured(6, random));
    }
    code.extend([rjmp(-(code.len() as isize)), NOP, NOP, SPIN]);
    let set_up = [store(0x45, random.u16(1..=2)), store(0x6E, 1)];
    let mut pair = CorePair::new(
        engine,
        devices()[seed as usize % 2],
        set_up.as_flattened(),
        &code,
    );
    for chip in &mut pair.chips {
        chip.restore(&pair.start);
        chip.set_pc(2 * FIRST_FREE_WORD as u32);
    }
    pair
}

#[test]
fn structured_programs_do_the_same_on_all_three_cores() {
    for seed in 0..setting(24) {
        let ends = [Engine::Interpreter, Engine::Native].map(|engine| {
            let (mut pair, mut random) = (structured_program(engine, seed), Rng::with_seed(seed));
            let trace_level = [
                None,
                None,
                Some(TraceLevel::Flow),
                Some(TraceLevel::Instructions),
            ][seed as usize / 2 % 4];
            if seed / 2 % 2 == 1 {
                pair.take_run_counts();
            }
            for _ in 0..40 {
                pair.run_and_compare(random.u64(1..6000), trace_level, &|| {
                    format!("seed {seed} on {engine:?}")
                });
            }
            let ([counted, reference], (interpreted, compiled)) =
                (pair.take_run_counts(), cycles(&pair));
            assert_eq!(counted, reference, "seed {seed} on {engine:?}");
            assert_eq!(pair.chips[0].fault(), None);
            // The interpreter makes each push that an observer is told of.
            let least = if trace_level.is_some() {
                1000
            } else {
                interpreted
            };
            assert_eq!(
                compiled > least,
                engine == Engine::Native,
                "seed {seed} ran {compiled} cycles compiled"
            );
            (
                pair.chips[0].now(),
                (0..32)
                    .map(|register| pair.chips[0].data(register))
                    .collect::<Vec<_>>(),
            )
        });
        assert_eq!(ends[0], ends[1], "seed {seed}");
    }
}

#[test]
fn only_hot_code_is_compiled_by_default_and_it_takes_over_in_mid_run() {
    let mut pair = structured_program(Engine::Fast, 0);
    pair.run_and_compare(200_000, None, &|| "the start".to_owned());
    assert_eq!(cycles(&pair).1, 0);
    // The compiler has a thread of its own, so this takes as long as that needs.
    while cycles(&pair).1 < 1_000_000 {
        pair.run_and_compare(100_000, None, &|| "hot code".to_owned());
        assert!(
            pair.chips[0].now() < Instant(2_000_000_000),
            "nothing was compiled"
        );
    }
}

/// Makes the kernel refuse this thread any executable memory, as hardened services do.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn forbid_executable_memory() {
    use libc::*;
    let step = |code: u32, k: u32, jt, jf| sock_filter {
        code: code as u16,
        jt,
        jf,
        k,
    };
    // The call's number lies at offset 0, and its third argument, the protection, at 32.
    let mut filter = [
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0, 0),
        step(BPF_JMP | BPF_JEQ, SYS_mprotect as u32, 0, 3),
        step(BPF_LD | BPF_W | BPF_ABS, 32, 0, 0),
        step(BPF_JMP | BPF_JSET, PROT_EXEC as u32, 0, 1),
        step(BPF_RET, SECCOMP_RET_ERRNO | EACCES as u32, 0, 0),
        step(BPF_RET, SECCOMP_RET_ALLOW, 0, 0),
    ];
    let program = sock_fprog {
        len: filter.len() as u16,
        filter: filter.as_mut_ptr(),
    };
    // SAFETY: the program outlives the calls, which only restrict this thread.
    let results = unsafe {
        [
            prctl(PR_SET_NO_NEW_PRIVS, 1usize, 0usize, 0usize, 0usize),
            prctl(
                PR_SET_SECCOMP,
                SECCOMP_MODE_FILTER as usize,
                &raw const program,
            ),
        ]
    };
    assert_eq!(results, [0, 0]);
}

#[test]
#[cfg(target_os = "linux")]
fn the_interpreter_runs_where_executable_memory_is_forbidden() {
    let run = |is_forbidden| {
        let thread = std::thread::spawn(move || {
            if is_forbidden {
                forbid_executable_memory();
            }
            let mut pair = structured_program(Engine::Native, 0);
            pair.run_and_compare(100_000, None, &|| format!("forbidden: {is_forbidden}"));
            cycles(&pair)
        });
        thread.join().unwrap()
    };
    let (interpreted, compiled) = run(true);
    assert!(interpreted > 0 && compiled == 0);
    assert!(run(false).1 > 0);
}

/// Compares code from one of its words on, perhaps with a breakpoint at another. Returns the cycles that ran compiled.
fn compiled_cycles(code: &[u16], start: u32, breakpoint: Option<u32>) -> u64 {
    let address = |word| 2 * (FIRST_FREE_WORD as u32 + word);
    let mut pair = CorePair::new(
        Engine::Native,
        devices()[0],
        &[],
        &[code, &[NOP, NOP, SPIN]].concat(),
    );
    for chip in &mut pair.chips {
        chip.restore(&pair.start);
        chip.set_pc(address(start));
        breakpoint.inspect(|&word| chip.add_breakpoint(address(word)));
    }
    for _ in 0..10 {
        pair.run_and_compare(200, Some(TraceLevel::Flow), &|| {
            format!("from {start}, with {breakpoint:?}")
        });
    }
    cycles(&pair).1
}

#[test]
fn a_breakpoint_is_reported_wherever_it_lies_around_a_call() {
    const INC: u16 = 0x9503;
    // A loop calls the function that follows it.
    let code = [
        INC,
        INC,
        INC,
        0xD004,
        INC,
        INC,
        INC,
        rjmp(-8),
        INC,
        INC,
        INC,
        RET,
    ];
    for breakpoint in 1..code.len() as u32 {
        assert!(
            compiled_cycles(&code, 0, Some(breakpoint)) > 0,
            "{breakpoint}"
        );
    }
}

#[test]
fn a_loop_that_only_a_computed_jump_leads_to_is_compiled() {
    // The loop skips an INC by a bit of the register that it counts in.
    let code = [SPIN, 0xFD00, 0x9513, 0x9503, rjmp(-4)];
    for start in 1..=4 {
        assert!(compiled_cycles(&code, start, None) > 0, "from {start}");
    }
}
