// Takes the commands `name TEXT` and `hello` on the serial port. It has a bug, for `avrig fuzz` to find.

char line[32];
char name[8];
byte length;

void run() {
  if (strncmp(line, "name ", 5) == 0) {
    strcpy(name, line + 5);
  } else if (strcmp(line, "hello") == 0) {
    Serial.print("Hello, ");
    Serial.println(name);
  }
}

void setup() {
  Serial.begin(115200);
}

void loop() {
  int letter = Serial.read();
  if (letter == '\n') {
    line[length] = 0;
    length = 0;
    run();
  } else if (letter >= 0 && length < sizeof line - 1) {
    line[length++] = letter;
  }
}
