//! Makes a failing list of things shorter and plainer, for as long as it fails the same way.

use super::Finding;

/// Each is a whole run.
const MAX_ATTEMPTS: usize = 600;

struct Shrinker<T, F> {
    items: Vec<T>,
    finding: Finding,
    run: F,
    attempts_left: usize,
}

impl<T: Clone + PartialEq, F: FnMut(&[T]) -> Result<(), Finding>> Shrinker<T, F> {
    /// Takes the candidate if it fails the same way.
    fn adopt(&mut self, candidate: Vec<T>) -> bool {
        if self.attempts_left == 0 || candidate == self.items {
            return false;
        }
        self.attempts_left -= 1;
        match (self.run)(&candidate) {
            Err(finding) if finding.failure.repeats(&self.finding.failure) => {
                (self.items, self.finding) = (candidate, finding);
                true
            }
            _ => false,
        }
    }

    /// From the end, since all that follows the failure can go at once.
    fn drop_stretches(&mut self) {
        let mut length = self.items.len().next_power_of_two();
        while length > 0 {
            let mut end = self.items.len();
            while end > 0 {
                let start = end.saturating_sub(length);
                self.adopt([&self.items[..start], &self.items[end..]].concat());
                end = start;
            }
            length /= 2;
        }
    }
}

/// `plainer` gives the forms of an item to try instead. Returns how many items are left.
pub(crate) fn shrink<T: Clone + PartialEq>(
    items: Vec<T>,
    finding: Finding,
    plainer: &[&dyn Fn(&T) -> T],
    run: impl FnMut(&[T]) -> Result<(), Finding>,
) -> (usize, Finding) {
    let mut shrinker = Shrinker {
        items,
        finding,
        run,
        attempts_left: MAX_ATTEMPTS,
    };
    loop {
        let before = shrinker.items.clone();
        shrinker.drop_stretches();
        for index in 0..shrinker.items.len() {
            for plain in plainer {
                let mut candidate = shrinker.items.clone();
                candidate[index] = plain(&candidate[index]);
                shrinker.adopt(candidate);
            }
        }
        if shrinker.items == before {
            return (shrinker.items.len(), shrinker.finding);
        }
    }
}
