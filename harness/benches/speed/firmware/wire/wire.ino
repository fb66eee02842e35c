// Fills an SSD1306 again and again, over I2C at 400 kHz.
#include <Wire.h>

const uint8_t SCREEN = 0x3C;
// Horizontal addressing, the charge pump, and the display on.
const uint8_t SET_UP[] = {0x00, 0x20, 0x00, 0x8D, 0x14, 0xAF};
uint8_t pattern;

void setup() {
  Wire.begin();
  Wire.setClock(400000);
  Wire.beginTransmission(SCREEN);
  Wire.write(SET_UP, sizeof SET_UP);
  Wire.endTransmission();
}

void loop() {
  Wire.beginTransmission(SCREEN);
  Wire.write(0x40);
  for (uint8_t column = 0; column < 31; column++) {
    Wire.write(pattern += 37);
  }
  Wire.endTransmission();
}
