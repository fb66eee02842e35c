//! Makes a failing list of inputs shorter and simpler, for as long as it fails the same way.

use super::Finding;

/// The number of candidates that are tried. Each costs a whole run.
const MAX_ATTEMPTS: usize = 600;

/// Shrinks `items`, on which `run` fails with `finding`. Returns the items that are left, and their
/// failure.
///
/// Each of `simplifiers` gives a form of an item to try instead.
pub(crate) fn shrink<T: Clone + PartialEq>(
    items: Vec<T>,
    finding: Finding,
    simplifiers: &[&dyn Fn(&T) -> T],
    run: impl FnMut(&[T]) -> Result<(), Finding>,
) -> (Vec<T>, Finding) {
    let mut shrinker = Shrinker {
        items,
        finding,
        run,
        attempts_left: MAX_ATTEMPTS,
    };
    loop {
        let before = shrinker.items.clone();
        shrinker.remove_chunks();
        for index in 0..shrinker.items.len() {
            for simplify in simplifiers {
                let mut candidate = shrinker.items.clone();
                candidate[index] = simplify(&candidate[index]);
                shrinker.try_candidate(candidate);
            }
        }
        if shrinker.items == before {
            return (shrinker.items, shrinker.finding);
        }
    }
}

struct Shrinker<T, F> {
    items: Vec<T>,
    finding: Finding,
    run: F,
    attempts_left: usize,
}

impl<T: Clone + PartialEq, F: FnMut(&[T]) -> Result<(), Finding>> Shrinker<T, F> {
    /// Runs a candidate, and keeps it if it fails the same way. Returns whether it did.
    fn try_candidate(&mut self, candidate: Vec<T>) -> bool {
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

    /// Tries to remove ever smaller chunks. It starts from the end, since all that follows the
    /// failure can go at once.
    fn remove_chunks(&mut self) {
        let mut length = self.items.len().next_power_of_two();
        while length > 0 {
            let mut end = self.items.len();
            while end > 0 {
                let start = end.saturating_sub(length);
                self.try_candidate([&self.items[..start], &self.items[end..]].concat());
                end = start;
            }
            length /= 2;
        }
    }
}
