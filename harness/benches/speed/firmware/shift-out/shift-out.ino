// Counts on the outputs of a 74HC595, with no pause.
const uint8_t LATCH = 10, DATA = 11, CLOCK = 13;
uint8_t count;

void setup() {
  pinMode(LATCH, OUTPUT);
  pinMode(DATA, OUTPUT);
  pinMode(CLOCK, OUTPUT);
}

void loop() {
  digitalWrite(LATCH, LOW);
  shiftOut(DATA, CLOCK, MSBFIRST, count++);
  digitalWrite(LATCH, HIGH);
}
