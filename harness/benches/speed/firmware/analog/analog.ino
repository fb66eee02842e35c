// Dims an LED by a knob, with no pause.
void setup() {}

void loop() {
  analogWrite(9, analogRead(A0) / 4);
}
