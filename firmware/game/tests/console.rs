//! The state machine, in cases that scenarios cannot reach in reasonable time or tell apart.

use tictactoe_game::{
    Button, ButtonSet, Cell, Colour, Console, Ending, Level, Light, Millis, Mode, Outcome, Picture,
    Prompt, Random, Records, Side, State,
};

const TWO_PEOPLE: &[u8] = &[8, 8];

struct Driver {
    console: Console,
    now: Millis,
    /// The latest picture. As on the chip, it is taken only when the console says that it may have
    /// changed.
    picture: Picture,
}

impl Driver {
    fn at(now: u16) -> Self {
        let console = Console::new(Millis(now), Random::new(1), &Records::default());
        Self {
            picture: console.picture(),
            console,
            now: Millis(now),
        }
    }

    fn in_game(now: u16, menu: &[u8]) -> Self {
        let mut driver = Self::at(now);
        driver.press(menu);
        driver.console.press(Button::Start, driver.now);
        driver.wait(101);
        driver
    }

    fn wait(&mut self, millis: u32) {
        for _ in 0..millis {
            self.now = self.now.plus(1);
            self.console.tick(self.now, ButtonSet::NONE);
            while self.console.step(self.now) {}
            self.look();
        }
    }

    fn press(&mut self, cells: &[u8]) {
        for &number in cells {
            self.console
                .press(Button::Cell(Cell::numbered(number).unwrap()), self.now);
            self.look();
        }
    }

    fn look(&mut self) {
        if self.console.take_change() {
            self.picture = self.console.picture();
        }
    }

    /// Advances time, and returns the picture of each millisecond.
    fn watch(&mut self, millis: u32) -> Vec<Picture> {
        let next = |_| {
            let picture = self.picture;
            self.wait(1);
            picture
        };
        (0..millis).map(next).collect()
    }

    fn levels(&self) -> [u8; 9] {
        self.picture.cells.map(|light| light.level)
    }
}

#[test]
fn the_menu_blinks_and_waves_evenly_while_the_counter_wraps() {
    let pictures = Driver::at(65_000).watch(140_000);
    for (elapsed, picture) in pictures.iter().enumerate() {
        assert_eq!(
            picture.status.level > 0,
            elapsed % 500 < 250,
            "after {elapsed} ms"
        );
    }
    assert!(
        pictures[5000..]
            .iter()
            .zip(&pictures[9000..])
            .all(|(a, b)| a == b)
    );
    for cell in 1..9 {
        let is_waving = |picture: &Picture| picture.cells[cell].colour == Colour::MAGENTA;
        assert!(!pictures[..5000].iter().any(is_waving) && pictures[..9000].iter().any(is_waving));
    }
}

#[test]
fn a_refusal_and_a_fade_do_not_come_back_when_the_counter_wraps() {
    let mut driver = Driver::in_game(0, TWO_PEOPLE);
    driver.press(&[5, 5]);
    assert_eq!(driver.picture.status.colour, Colour::RED);
    driver.wait(200);
    for other in [1, 2, 3, 4] {
        for picture in driver.watch(20_000) {
            assert_ne!(picture.status.colour, Colour::RED);
            assert_eq!(picture.cells[4], Light::full(Side::X));
        }
        driver.press(&[other]);
    }
}

#[test]
fn a_mark_lights_at_once_and_only_brightens_while_another_follows() {
    for delay in 0..120 {
        let mut driver = Driver::in_game(65_400, TWO_PEOPLE);
        driver.press(&[1]);
        let mut pictures = driver.watch(delay);
        driver.press(&[2]);
        pictures.extend(driver.watch(126 - delay));
        let levels: Vec<u8> = pictures
            .iter()
            .map(|picture| picture.cells[0].level)
            .collect();
        assert!(
            levels.is_sorted() && (1..4).contains(&levels[0]),
            "{levels:?}"
        );
        assert_eq!(levels[125], Light::FULL);
    }
}

#[test]
fn the_status_breathes_smoothly_and_is_never_dark() {
    let pictures = Driver::in_game(0, TWO_PEOPLE).watch(70_000);
    let levels: Vec<u8> = pictures
        .iter()
        .map(|picture| picture.status.level)
        .collect();
    assert!(levels.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= 3));
    assert_eq!(
        (levels.iter().min(), levels.iter().max()),
        (Some(&4), Some(&32))
    );
}

#[test]
fn the_move_clock_runs_ten_seconds_wherever_the_counter_wraps() {
    for start in (55_000..=65_535).step_by(1505) {
        let mut driver = Driver::in_game(start, &[8, 8, 3]);
        driver.press(&[5]);
        assert_eq!(driver.console.panel().clock, Some(10));
        driver.wait(9999);
        assert_eq!(driver.console.panel().clock, Some(1));
        driver.wait(1);
        assert_eq!(
            driver.console.panel().prompt,
            Prompt::Ended(Ending::OnTime(Side::X))
        );
    }
}

#[test]
fn a_move_against_the_firmware_passes_through_the_states_in_order() {
    let mut driver = Driver::in_game(0, &[8]);
    driver.press(&[1]);
    let mut states = vec![driver.console.state()];
    while driver.console.step(driver.now) {
        states.push(driver.console.state());
    }
    assert_eq!(
        states,
        [
            State::AiThinking,
            State::AiMove(Cell::CENTRE),
            State::CheckWin,
            State::PlayerTurn
        ]
    );
}

#[test]
fn a_move_that_completes_two_lines_sweeps_and_blinks_both() {
    let mut driver = Driver::in_game(0, TWO_PEOPLE);
    driver.press(&[2, 5, 3, 6, 4, 8, 7, 9, 1]);
    assert_eq!(
        driver.console.state(),
        State::GameOver(Ending::Played(Outcome::Win(Side::X)))
    );
    driver.wait(200 + 50);
    assert_eq!(driver.levels(), [32, 32, 8, 8, 32, 32, 8, 32, 32]);
    driver.wait(199);
    assert_eq!(driver.levels(), [32; 9]);
    driver.wait(1);
    assert_eq!(driver.levels(), [0, 0, 0, 0, 32, 32, 0, 32, 32]);
}

#[test]
fn a_duel_can_be_between_any_two_levels() {
    let mut driver = Driver::at(0);
    driver.press(&[2, 2]);
    for x in Level::ALL {
        for o in Level::ALL {
            assert_eq!(driver.console.mode(), Mode::Duel(x, o));
            driver.press(&[6]);
        }
        driver.press(&[5]);
    }
}
