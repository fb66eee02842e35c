#include <LampPin.h>

void setup() { pinMode(LAMP_PIN, OUTPUT); }

void loop() {
#if defined(BLINKS) && defined(ARDUINO_AVR_PRO)
  digitalWrite(LAMP_PIN, !digitalRead(LAMP_PIN));
  delay(PAUSE_MS);
#endif
}
