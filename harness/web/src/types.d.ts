// What the Rust side sends: `Look` of parts/look.rs, and `Stage` of page/mod.rs.

type Light = [number, number, number];

type Look =
  | { kind: "led"; light: Light; plain: boolean }
  | { kind: "strip"; pixels: Light[] }
  | { kind: "button"; down: boolean }
  | { kind: "knob"; position: number }
  | { kind: "switch"; on: boolean }
  | { kind: "buzzer"; hertz: number | null }
  | { kind: "screen"; width: number; height: number; pixels: string; plugged: boolean }
  | { kind: "lcd"; rows: string[]; backlight: boolean }
  | { kind: "segments"; digits: number[] }
  | { kind: "shift-register"; outputs: (boolean | null)[] }
  | { kind: "servo"; degrees: number | null }
  | { kind: "keypad"; rows: { label: string; name: string }[][] }
  | { kind: "grid"; rows: string[][]; legend: [string, string][] }
  | { kind: "text"; text: string };

type LookOf<Kind extends Look["kind"]> = Extract<Look, { kind: Kind }>;

/** Parts by their places in `Stage.parts`. */
type Changes = [number, Look][];

interface Stage {
  parts: { name: string; member: boolean }[];
  games: { grid: string; buttons: string[]; start: string | null }[];
}

/** What a person can do to the board. A report has none. */
interface Hands {
  press(name: string, down: boolean): void;
  set(name: string, value: string): void;
}

interface Widget<Kind extends Look["kind"]> {
  node: Element;
  show(look: LookOf<Kind>): void;
}
