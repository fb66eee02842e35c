void setup() { pinMode(12, OUTPUT); }

void loop() {
  delay(200);
  digitalWrite(12, !digitalRead(12));
}
