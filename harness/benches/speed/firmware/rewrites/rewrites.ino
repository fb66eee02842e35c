// Polls a button and the clock, and writes its outputs on every turn, changed or not.
const uint8_t BUTTON = 7;

void setup() {
  pinMode(LED_BUILTIN, OUTPUT);
  pinMode(BUTTON, INPUT_PULLUP);
}

void loop() {
  digitalWrite(LED_BUILTIN, digitalRead(BUTTON) == LOW || millis() & 512);
  analogWrite(9, 100);
}
