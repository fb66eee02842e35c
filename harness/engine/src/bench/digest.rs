//! Sums up the state of a bench in two numbers, by which runs can be told apart.

use std::hash::{DefaultHasher, Hash, Hasher};

use avrig_sim::Instant;

use super::Bench;

impl Bench {
    /// Returns a hash of what can be seen from outside at `at`: the parts, the serial text and the
    /// EEPROM. It includes no times.
    pub fn digest_of_outputs(&self, at: Instant) -> u64 {
        let mut hasher = DefaultHasher::new();
        for index in 0..self.parts.len() {
            let picture = self.parts.part(index).picture(&self.parts, at);
            picture.hash(&mut hasher);
        }
        for log in &self.serial {
            log.digest().hash(&mut hasher);
        }
        self.eeprom().hash(&mut hasher);
        hasher.finish()
    }

    /// Returns a hash of the firmware's global variables, and of the time of its last output.
    pub fn digest_of_state(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        let start = *self.image.device().ram().start();
        for address in start..start + self.image.static_bytes() {
            self.chip.data(address).hash(&mut hasher);
        }
        self.last_output().0.hash(&mut hasher);
        hasher.finish()
    }
}
