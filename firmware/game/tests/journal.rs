//! The records in a model of the EEPROM, through power cuts and damage.

use tictactoe_game::{Cell, Game, Journal, Records, Score, Side};

type Eeprom = [u8; 1024];

const BLANK: Eeprom = [0xFF; 1024];

fn open(eeprom: &Eeprom) -> Journal {
    Journal::open(|address| eeprom[usize::from(address)])
}

fn writes(journal: &mut Journal, records: &Records) -> Vec<(usize, u8)> {
    journal.save(records);
    let writes = std::iter::from_fn(|| journal.next_write());
    writes
        .map(|(address, byte)| (address.into(), byte))
        .collect()
}

fn save(eeprom: &mut Eeprom, records: &Records) {
    for (address, byte) in writes(&mut open(eeprom), records) {
        eeprom[address] = byte;
    }
}

fn game(starter: Side, moves: &[u8]) -> Game {
    let mut game = Game::new(starter);
    for &number in moves {
        game.play(Cell::numbered(number).unwrap()).unwrap();
    }
    game
}

/// Returns the records after this many games. They differ for each number.
fn after(games: u16) -> Records {
    let mut records = Records::default();
    for index in 0..usize::from(games) {
        let moves = &[1, 2, 3, 5, 4, 6, 8, 7, 9][..index % 10];
        let winner = [Some(Side::X), Some(Side::O), Some(Side::O), None][index % 4];
        records.count(&game([Side::X, Side::O][index % 2], moves), winner);
    }
    records
}

#[test]
fn version_1_is_read_and_written_as_documented() {
    // The checksum is from Python's `binascii.crc_hqx(bytes, 0xFFFF)`.
    let slot = [
        1, 0, 44, 1, 5, 1, 30, 0, 9, 0, 3, 0, 6, 0x14, 0x25, 0x30, 0, 0, 0x2C, 0x8B,
    ];
    let records = Records {
        score: Score {
            games: 300,
            x: 261,
            o: 30,
            draws: 9,
        },
        last_winner: Some(Side::O),
        streak: 3,
        last_game: game(Side::O, &[1, 4, 2, 5, 3]),
    };
    let mut eeprom = BLANK;
    save(&mut eeprom, &records);
    assert_eq!(eeprom[..20], slot);
    assert_eq!(*open(&eeprom).records(), records);
}

#[test]
fn the_newest_records_are_found_as_slots_and_sequence_numbers_wrap() {
    let mut eeprom = BLANK;
    for games in 1..600 {
        save(&mut eeprom, &after(games));
        assert_eq!(*open(&eeprom).records(), after(games));
    }
}

#[test]
fn a_cut_at_any_write_leaves_the_old_records_or_the_new_whatever_the_byte_becomes() {
    let mut eeprom = BLANK;
    for games in 1..=51 {
        let (old, new) = (after(games - 1), after(games));
        for (address, byte) in writes(&mut open(&eeprom), &new) {
            // Tear only the first save, which meets a blank slot, and the last, which meets a used
            // one.
            for torn in (0..=255).filter(|_| games == 1 || games == 51) {
                eeprom[address] = torn;
                assert!(
                    [old, new].contains(open(&eeprom).records()),
                    "{address} = {torn}"
                );
            }
            eeprom[address] = byte;
        }
        assert_eq!(*open(&eeprom).records(), new);
    }
}

#[test]
fn a_save_that_interrupts_another_replaces_it() {
    let (mut eeprom, mut journal) = (BLANK, open(&BLANK));
    journal.save(&after(1));
    for _ in 0..10 {
        let (address, byte) = journal.next_write().unwrap();
        eeprom[usize::from(address)] = byte;
    }
    for (address, byte) in writes(&mut journal, &after(2)) {
        eeprom[address] = byte;
    }
    assert_eq!(*open(&eeprom).records(), after(2));
}

#[test]
fn fifty_saves_write_no_byte_more_than_twice_and_unchanged_records_none() {
    let (mut journal, mut wear) = (open(&BLANK), [0; 1024]);
    for games in 1..=50 {
        for (address, _) in writes(&mut journal, &after(games)) {
            wear[address] += 1;
        }
    }
    assert_eq!(wear.iter().max(), Some(&2));
    assert_eq!(writes(&mut journal, &after(50)), []);
}

#[test]
fn any_flipped_bit_loses_only_its_slot() {
    let mut eeprom = BLANK;
    save(&mut eeprom, &after(1));
    save(&mut eeprom, &after(2));
    for bit in 0..20 * 8 {
        let mut damaged = eeprom;
        damaged[20 + bit / 8] ^= 1 << (bit % 8);
        assert_eq!(*open(&damaged).records(), after(1));
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert_eq!(*open(&damaged).records(), Records::default());
    }
}

#[test]
fn an_eeprom_full_of_any_one_byte_is_empty() {
    for byte in 0..=255 {
        assert_eq!(*open(&[byte; 1024]).records(), Records::default());
    }
}

#[test]
fn counts_stop_at_their_largest() {
    let mut records = Records::default();
    for winner in [None, Some(Side::O), Some(Side::X)] {
        (0..70_000).for_each(|_| records.count(&Game::new(Side::X), winner));
    }
    let Score { games, x, o, draws } = records.score;
    assert_eq!([games, x, o, draws, records.streak], [u16::MAX; 5]);
}
