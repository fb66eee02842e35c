// Runs raw flash on avr8js's ATmega328P. Usage: node avr8js.mjs FLASH CYCLES.
// Prints the seconds that the run itself took.
import { readFileSync } from "node:fs";
import * as avr from "avr8js";

const flash = new Uint8Array(0x8000);
flash.set(readFileSync(process.argv[2]));
const cpu = new avr.CPU(new Uint16Array(flash.buffer));
new avr.AVRTimer(cpu, avr.timer0Config);
new avr.AVRIOPort(cpu, avr.portBConfig);
new avr.AVRIOPort(cpu, avr.portDConfig).setPin(7, true);

const cycles = Number(process.argv[3]);
const began = performance.now();
while (cpu.cycles < cycles) {
  avr.avrInstruction(cpu);
  cpu.tick();
}
console.log((performance.now() - began) / 1000);
