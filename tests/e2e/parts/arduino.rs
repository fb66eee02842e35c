//! Tests of parts driven by Arduino's own code, which was written for the real ones.

use crate::project::Project;

const RIG: &str = "
target: uno
firmware: sketch/sketch.ino
parts:
  screen: { type: ssd1306 }
  lcd: { type: hd44780-i2c }
  register: { type: 74hc595, data: D2, clock: D3, latch: D4 }
  buzzer: { type: buzzer, pin: D8 }
";

const SKETCH: &str = r#"
#include <Wire.h>

void setup() {
  Serial.begin(115200);
  Wire.begin();
  for (byte address = 8; address < 120; address++) {
    Wire.beginTransmission(address);
    if (Wire.endTransmission() == 0) {
      Serial.print(address, HEX);
      Serial.print(' ');
    }
  }
  Wire.requestFrom(0x27, 1);
  Serial.println(Wire.read() & 0x0F);

  Wire.setClock(400000);
  const byte commands[] = {0x80, 0x8D, 0x80, 0x14, 0x80, 0xA1, 0x80, 0xC8, 0x80, 0xAF, 0x40, 1, 2};
  Wire.beginTransmission(0x3C);
  Wire.write(commands, sizeof commands);
  Wire.endTransmission();

  for (byte pin = 2; pin <= 4; pin++) pinMode(pin, OUTPUT);
  shiftOut(2, 3, MSBFIRST, 0xC5);
  digitalWrite(4, HIGH);
  tone(8, 1000, 100);
}

void loop() {}
"#;

#[test]
fn wire_shift_out_and_tone_drive_their_parts() {
    let project = Project::empty();
    project.write("avrig.yaml", RIG);
    project.write("sketch/sketch.ino", SKETCH);
    let steps = r##"
        - expect: { serial: "27 3C 15\r\n" }
        - expect: { screen: { at: [0, 0], shows: "#./.#/.." }, register: 0xC5 }
        - { expect: { buzzer: { pitch: 1kHz } }, within: 10ms, for: 90ms }
        - { expect: { buzzer: silent }, within: 20ms }"##;
    project.write("s.yaml", format!("steps:{steps}"));
    let mut command = project.command(&["test"]);
    crate::project::Outcome::of(command.env("XDG_CACHE_HOME", project.path(".cache"))).passes();
}
