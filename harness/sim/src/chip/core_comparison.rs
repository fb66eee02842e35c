//! The fast core against simavr's, on random code from random states.

use fastrand::Rng;

use super::{Chip, Engine, SavedChip};
use crate::device::Device;
use crate::fast::superinstructions;
use crate::fault::FaultKind;
use crate::image::Image;
use crate::isa::decode::{Mnemonic, decode};
use crate::observer::{CoreView, Detail, Event, Observer};
use crate::output::Output;
use crate::pin::{Level, Pin};
use crate::time::{Frequency, Instant, Span};

const NOP: u16 = 0;
const SEI: u16 = 0x9478;
const RETI: u16 = 0x9518;
const SPIN: u16 = 0xCFFF;
const FIRST_FREE_WORD: usize = 0x100;

struct Recorder(Detail, Vec<(Instant, Event)>);

impl Observer for Recorder {
    fn detail(&self) -> Detail {
        self.0
    }

    fn observe(&mut self, event: &Event, core: CoreView<'_>) -> Result<(), FaultKind> {
        let mut event = event.clone();
        // Ranges that follow each other are joined, since the cores cut them differently.
        if let (
            Event::Executed { range, time },
            Some((
                _,
                Event::Executed {
                    range: before,
                    time: earlier,
                },
            )),
        ) = (&mut event, self.1.last())
            && before.end == range.start
        {
            (range.start, *time) = (before.start, *time + *earlier);
            self.1.pop();
        }
        self.1.push((core.now(), event));
        Ok(())
    }
}

/// One image on both cores.
struct CorePair {
    chips: [Chip; 2],
    device: &'static Device,
    start: SavedChip,
}

fn ldi(register: u16, value: u16) -> u16 {
    0xE000 | (value & 0xF0) << 4 | (register - 16) << 4 | value & 0xF
}

fn store(address: u16, value: u16) -> [u16; 3] {
    [ldi(16, value), 0x9300, address]
}

impl CorePair {
    /// `set_up` runs first. Every interrupt counts in r2 and in RAM, and toggles PB0.
    fn new(device: &'static Device, set_up: &[u16], code: &[u16]) -> Self {
        let handler = [0x9423, 0x9220, device.ram_start, 0x9A18, RETI];
        let mut words = [0x940C, 0x80].repeat(0x40);
        words[1] = 0x80 + handler.len() as u16;
        words.extend(handler.iter().chain(set_up).chain(&[SPIN]));
        words.resize(FIRST_FREE_WORD, NOP);
        let bytes: Vec<u8> = words
            .iter()
            .chain(code)
            .flat_map(|word| word.to_le_bytes())
            .collect();
        let image = Image::from_flash(&bytes, device).unwrap();
        let mut chips = [Engine::Fast, Engine::Simavr].map(|engine| {
            let mut chip = Chip::new(&image, Frequency::MHZ_16, 1);
            chip.set_engine(engine);
            chip
        });
        run_to(&mut chips[1], Instant(100), None);
        Self {
            start: chips[1].save(),
            chips,
            device,
        }
    }

    /// With registers that mostly point into RAM, or hold the values at which flags change.
    fn randomize(&mut self, word: usize, random: &mut Rng) {
        let ram = self.device.ram();
        let mut bytes: Vec<(u16, u8)> = (0..32)
            .chain([0x5F])
            .map(|address| match random.u8(..3) {
                0 => (
                    address,
                    random.choice([0, 1, 0x0F, 0x10, 0x7F, 0x80, 0xFF]).unwrap(),
                ),
                _ => (address, random.u8(..)),
            })
            .collect();
        for low in [26, 28, 30, 0x5D] {
            let pointer = match random.u8(..16) {
                0 => random.u16(..ram.start() + 4),
                1 => ram.end() - 4 + random.u16(..8),
                2 => random.u16(..),
                _ => random.u16(ram.start() + 64..ram.end() - 64),
            };
            bytes.extend([(low, pointer as u8), (low + 1, (pointer >> 8) as u8)]);
            if low == 0x5D && random.bool() {
                // Something to return to.
                let back = (word as u32 + random.u32(..8)).to_be_bytes();
                let size = if self.device.flash_bytes > 0x2_0000 {
                    3
                } else {
                    2
                };
                bytes.extend(
                    (1..=size)
                        .map(|above| {
                            (
                                pointer.wrapping_add(above),
                                back[usize::from(3 - size + above)],
                            )
                        })
                        .filter(|byte| ram.contains(&byte.0)),
                );
            }
        }
        for chip in &mut self.chips {
            chip.restore(&self.start);
            bytes
                .iter()
                .for_each(|&(address, value)| chip.set_data(address, value));
            chip.set_pc(2 * word as u32);
        }
    }

    /// Returns the cycles that ran before any fault.
    fn run_and_compare(
        &mut self,
        span: u64,
        detail: Option<Detail>,
        case: &dyn Fn() -> String,
    ) -> u64 {
        let began = self.chips[0].now();
        let [fast, reference] = self.chips.each_mut().map(|chip| {
            let mut recorder = detail.map(|detail| Recorder(detail, Vec::new()));
            let outputs = run_to(chip, began + Span(span), recorder.as_mut());
            let events = recorder.map(|recorder| recorder.1);
            (
                (
                    chip.now(),
                    chip.pc(),
                    chip.data(0x5F),
                    chip.stack_pointer(),
                    chip.fault().cloned(),
                ),
                outputs,
                events,
            )
        });
        assert_eq!(fast, reference, "{}", case());
        // Timers show their flags in their registers only when asked, so those are left out.
        let [fast, reference] = self
            .chips
            .each_ref()
            .map(|chip| chip.machine.core().memory());
        for range in [
            0..0x35,
            0x3B..0x5F,
            usize::from(self.device.ram_start)..usize::from(self.device.ram_end) + 1,
        ] {
            assert!(
                fast[range.clone()] == reference[range.clone()],
                "memory differs within {range:x?}: {}",
                case()
            );
        }
        (self.chips[0].now() - began).0
    }
}

fn run_to(
    chip: &mut Chip,
    deadline: Instant,
    mut recorder: Option<&mut Recorder>,
) -> Vec<(Instant, Output)> {
    let mut outputs = Vec::new();
    while chip.now() < deadline && chip.fault().is_none() {
        chip.run_observed(
            deadline,
            recorder.as_deref_mut().map(|recorder| recorder as _),
        );
        outputs.extend(std::iter::from_fn(|| chip.take_output(Instant::NEVER)));
    }
    outputs
}

/// For LDS and STS an address, and for JMP and CALL a word of the program.
fn second_word(opcode: u16, device: &Device, words: usize, random: &mut Rng) -> u16 {
    match (opcode & 0xFE0C == 0x940C, random.u8(..8)) {
        (true, _) => random.usize(..words) as u16,
        (false, 0) => random.u16(..device.ram_start),
        (false, _) => random.u16(device.ram_start..=device.ram_end + 8),
    }
}

#[test]
fn every_opcode_does_the_same() {
    const SLOTS: usize = 2048;
    for device in Device::VERIFIED {
        let mut random = Rng::with_seed(1);
        for opcodes in (0..=u16::MAX).collect::<Vec<_>>().chunks(SLOTS) {
            let slot = |&opcode: &u16| {
                [
                    opcode,
                    second_word(opcode, device, 4 * SLOTS, &mut random),
                    NOP,
                    SPIN,
                ]
            };
            let code: Vec<u16> = opcodes.iter().flat_map(slot).collect();
            let mut pair = CorePair::new(device, &[], &code);
            // One cycle is run carefully, and forty by the run.
            for ((slot, opcode), span) in opcodes
                .iter()
                .enumerate()
                .flat_map(|opcode| [(opcode, 1), (opcode, 40)])
            {
                pair.randomize(FIRST_FREE_WORD + 4 * slot, &mut random);
                pair.run_and_compare(span, None, &|| {
                    format!("{opcode:#06x} on the {}", device.name)
                });
            }
        }
    }
}

/// Idioms with random operands, and loops that count down or wait.
fn random_program(device: &Device, opcodes: &[Vec<u16>], random: &mut Rng) -> Vec<u16> {
    const WORDS: usize = 3000;
    let mut code = Vec::new();
    let brne_back = |words: usize| 0xF401 | (0x7F - words as u16) << 3;
    while code.len() < WORDS {
        let counter = random.u16(16..22);
        match random.u8(..40) {
            0 => code.extend([0x940A | counter << 4, brne_back(1)]),
            1 => code.extend([ldi(25, random.u16(..2)), 0x9701, brne_back(1)]),
            2 => {
                let bytes = random.u16(1..=4);
                code.extend(
                    (1..bytes)
                        .map(|byte| ldi(counter + byte, random.u16(..2) * u16::from(byte == 1))),
                );
                code.extend((0..bytes).map(|byte| {
                    (counter + byte - 16) << 4 | if byte == 0 { 0x5001 } else { 0x4000 }
                }));
                code.push(brne_back(bytes.into()));
            }
            // Until the handler has run a few times, until a pin is high, and until TCNT0 is.
            3 => code.extend([
                SEI,
                0x9100,
                device.ram_start,
                0x930F,
                0x911F,
                0x7003,
                brne_back(5),
            ]),
            4 => code.extend([SEI, 0x9B4A, 0xCFFE]),
            5 => code.extend([0xB506, 0x3C00, 0xF3E8]),
            6 => code.extend([0xB70F, 0x94F8, 0xB905 | counter << 4 & 0xF0, 0xBF0F]),
            _ => {
                for &mnemonic in random.choice(superinstructions()).unwrap() {
                    let Some(&opcode) = random.choice(&opcodes[mnemonic as usize]) else {
                        continue;
                    };
                    code.push(match mnemonic {
                        Mnemonic::Jmp | Mnemonic::Call => opcode & 0xFE0E,
                        Mnemonic::Rjmp | Mnemonic::Rcall => {
                            opcode & 0xF000 | random.i16(-8..40).cast_unsigned() & 0xFFF
                        }
                        _ => opcode,
                    });
                    code.extend(
                        (mnemonic.words() == 2).then(|| second_word(opcode, device, WORDS, random)),
                    );
                }
            }
        }
    }
    code
}

#[test]
fn random_programs_under_interrupts_do_the_same_and_show_observers_the_same() {
    let mut opcodes = vec![Vec::new(); Mnemonic::CountDown as usize + 1];
    for opcode in 0..=u16::MAX {
        opcodes[decode(0, |index| if index == 0 { opcode } else { NOP }).mnemonic as usize]
            .push(opcode);
    }
    opcodes[Mnemonic::Slow as usize].clear();
    let mut cycles = 0;
    for (seed, device) in (0..40).zip(Device::VERIFIED.into_iter().cycle()) {
        let mut random = Rng::with_seed(seed);
        // Port B is an output, and timers 0 and 2 interrupt.
        let set_up = [
            store(0x24, 0xFF),
            store(0x45, random.u16(1..=3)),
            store(0x6E, 1),
            store(0xB1, random.u16(2..=4)),
            store(0x70, 1),
        ];
        let mut pair = CorePair::new(
            device,
            set_up.as_flattened(),
            &random_program(device, &opcodes, &mut random),
        );
        for case in 0..600 {
            pair.randomize(FIRST_FREE_WORD + random.usize(..3000), &mut random);
            let detail = [None, None, Some(Detail::Flow), Some(Detail::Instructions)][case / 150];
            for _ in 0..3 {
                let span = if random.bool() {
                    random.u64(1..60)
                } else {
                    random.u64(1..5000)
                };
                cycles +=
                    pair.run_and_compare(span, detail, &|| format!("seed {seed}, case {case}"));
                let level = random.choice([Level::LOW, Level::HIGH]).unwrap();
                pair.chips
                    .iter_mut()
                    .for_each(|chip| chip.set_level(Pin::new(b'D', 2), level));
            }
        }
    }
    assert!(
        cycles > 10_000_000,
        "the programs crashed too soon, after {cycles} cycles in all"
    );
}
