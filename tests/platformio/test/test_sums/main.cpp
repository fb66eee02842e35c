#include <Arduino.h>
#include <unity.h>

void adds() { TEST_ASSERT_EQUAL(4, 2 + 2); }

void setup() {
  UNITY_BEGIN();
  RUN_TEST(adds);
  UNITY_END();
}

void loop() {}
