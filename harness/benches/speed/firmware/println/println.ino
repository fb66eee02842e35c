// Prints lines as fast as 115200 baud takes them.
unsigned long count;

void setup() {
  Serial.begin(115200);
}

void loop() {
  Serial.print("reading ");
  Serial.println(count++);
}
