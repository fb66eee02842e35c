// Polls a button and the clock, as most sketches do.
const uint8_t BUTTON = 7;
unsigned long lastChange;
bool lit;

void setup() {
  pinMode(LED_BUILTIN, OUTPUT);
  pinMode(BUTTON, INPUT_PULLUP);
}

void loop() {
  if (digitalRead(BUTTON) == LOW || millis() - lastChange >= 500) {
    lastChange = millis();
    lit = !lit;
    digitalWrite(LED_BUILTIN, lit);
  }
}
