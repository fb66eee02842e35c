// Generated from the Rust types by `UPDATE_EXPECT=1 cargo test --lib declarations`. Do not edit.

type Widget = { "kind": "lamp", 
/**
 * What it gives out.
 */
light: [number, number, number], 
/**
 * Whether only its brightness is known, so that the page chooses its colour.
 */
plain: boolean, } | { "kind": "lamps", 
/**
 * What each gives out, from the left.
 */
lights: Array<[number, number, number]>, } | { "kind": "grid", 
/**
 * The names of those parts.
 */
rows: Array<Array<string>>, } | { "kind": "text", 
/**
 * The text, which may have several lines.
 */
text: string, 
/**
 * The surface that it is drawn on.
 */
style: TextStyle, 
/**
 * The dots of the characters ₀ to ₇, if they stand for glyphs: rows of five, from bit 4 on the left.
 */
glyphs: Array<[number, number, number, number, number, number, number, number]>, } | { "kind": "segments", 
/**
 * The digits from the left. Bits 0 to 6 are the segments a to g, and bit 7 is the point.
 */
digits: Array<number>, 
/**
 * Whether the colon in the middle is lit, if there is one.
 */
colon: boolean | null, } | { "kind": "bits", 
/**
 * The letters before each leg's number, such as `Q`.
 */
prefix: string, 
/**
 * A character for each leg, from the highest number to 0: `1`, `0`, `?` if unknown, or `-` if floating.
 */
levels: string, } | { "kind": "bitmap", 
/**
 * The width in pixels.
 */
width: number, 
/**
 * The height in pixels.
 */
height: number, 
/**
 * Hex digits, row by row from the top left. Each is four pixels, its highest bit leftmost.
 */
pixels: string, 
/**
 * What its pixels look like.
 */
style: BitmapStyle, 
/**
 * Whether it is drawn faintly, as for a module that is unplugged.
 */
faded: boolean, } | { "kind": "pixmap", 
/**
 * The width in pixels.
 */
width: number, 
/**
 * The height in pixels.
 */
height: number, 
/**
 * Pairs of a colour as 0xRRGGBB and a number of pixels, row by row from the top left.
 */
runs: Array<number>, 
/**
 * Whether it is drawn faintly, as for a module that is unplugged.
 */
faded: boolean, } | { "kind": "gauge", 
/**
 * The needle's angle, clockwise from the left. With `None` it stays where it was.
 */
degrees: number | null, 
/**
 * The text beneath it.
 */
reading: string, } | { "kind": "speaker", 
/**
 * The pitch, or `None` while it is silent.
 */
hertz: number | null, } | { "kind": "key", 
/**
 * Whether it is pressed.
 */
down: boolean, } | { "kind": "keys", 
/**
 * The keys, row by row.
 */
rows: Array<Array<KeyCap>>, } | { "kind": "pad", 
/**
 * The name of the grid whose lamps light the keys.
 */
grid: string, 
/**
 * A key for each lamp, row by row.
 */
cells: Array<PadCell>, 
/**
 * The symbols that a key shows when it is lit in their colours.
 */
symbols: Array<PadSymbol>, 
/**
 * Keyboard shortcuts for buttons beside the pad, each as the button's name and a key.
 */
shortcuts: Array<[string, string]>, } | { "kind": "slider", 
/**
 * The quantity's name, which is empty for the part's own.
 */
quantity: string, 
/**
 * Where it stands.
 */
value: number, 
/**
 * The values at its two ends.
 */
range: [number, number], 
/**
 * The text that follows a value, such as `%`.
 */
unit: string, } | { "kind": "toggle", 
/**
 * The quantity's name, which is empty for the part's own.
 */
quantity: string, 
/**
 * Where it stands.
 */
on: boolean, };

type TextStyle = "label" | "backlit" | "unlit";

type BitmapStyle = "oled" | "lcd" | "leds";

type KeyCap = { 
/**
 * The text on the key.
 */
label: string, 
/**
 * The name of the button that it presses.
 */
button: string, };

type PadCell = { 
/**
 * The name of the button that it presses.
 */
button: string, 
/**
 * The key of the keyboard that presses it, if that is free.
 */
shortcut: string, };

type PadSymbol = { 
/**
 * The colour's name, such as `green`.
 */
colour: string, 
/**
 * The letter that a screen reader says.
 */
letter: string, 
/**
 * The outline as an SVG path in a square of 100 by 100. It may be empty.
 */
path: string, };

type Stage = { parts: Array<DrawnPart>, };

type DrawnPart = { name: string, 
/**
 * The words that the rig gives it.
 */
label: string | null, 
/**
 * Whether another part draws it, as a strip does its pixels.
 */
member: boolean, };

type Command = { "type": "button", name: string, down: boolean, } | { "type": "set", name: string, value: string, } | { "type": "send", 
/**
 * The port's place in the first message.
 */
port: number, text: string, } | { "type": "watch-pins" } | { "type": "pause", paused: boolean, } | { "type": "speed", factor: number, } | { "type": "back" } | { "type": "reset" } | { "type": "cut-power" } | { "type": "start-over" } | { "type": "record" } | { "type": "dismiss" };

type Update = { "type": "hello", title: string, help: string | null, stage: Stage, ports: Array<PortName>, pins: Array<PinName>, 
/**
 * The supply.
 */
volts: number, modules: Array<Module>, can_rewind: boolean, } | { "type": "frame", status: Status, changes: Array<[number, Array<Widget>]>, ports: Array<PortText>, pins: Array<PinState> | null, faults: Array<string> | null, } | { "type": "alive" } | { "type": "recorded", recording: Recording, };

type Status = { seconds: number, 
/**
 * The time from the last input to its answer.
 */
latency: number | null, paused: boolean, speed: number, 
/**
 * The explanation of the crash, if the chip has crashed.
 */
crash: string | null, notice: Notice | null, };

type Notice = { text: string, is_error: boolean, };

type PortName = { name: string, takes_text: boolean, };

type PortText = { 
/**
 * Whether it is worth showing.
 */
is_used: boolean, 
/**
 * Whether the pieces replace the text so far.
 */
clears: boolean, pieces: Array<Piece>, };

type Piece = { speaker: Speaker, text: string, };

type Speaker = "firmware" | "person" | "avrig";

type PinName = { name: string, 
/**
 * Its name on the chip, as in `PB5`.
 */
port: string, parts: Array<string>, };

type PinState = { reading: string, driven: string | null, };

type Module = { name: string, faults: Array<string>, };

type Recording = { yaml: string | null, 
/**
 * The EEPROM's contents at power-on as Intel HEX, unless it was blank.
 */
eeprom: string | null, advice: string, };

type ReportData = { summary: string, scenarios: Array<ScenarioData>, };

type ScenarioData = { name: string, file: string, status: "passed" | "failed" | "error", failure: string | null, 
/**
 * The latencies and the budget's figures.
 */
measured: string, warnings: Array<string>, searches: Array<SearchData>, 
/**
 * The flame graph, as SVG.
 */
flame: string | null, timeline: TimelineData | null, };

type SearchData = { lines: Array<string>, replies: Histogram | null, };

type Histogram = { from: number, to: number, counts: Array<number>, };

type TimelineData = { stage: Stage, 
/**
 * Each frame's time, and how it differs from the one before.
 */
frames: Array<[number, Array<[number, Array<Widget>]>]>, 
/**
 * Each step's start, its end if it came to one, and its text.
 */
steps: Array<[number, number | null, string]>, 
/**
 * How many earlier steps were left out.
 */
steps_dropped: number, 
/**
 * Each line of serial text, with the time of its last byte.
 */
serial: Array<[number, string]>, 
/**
 * Whether frames were left out to save room.
 */
thinned: boolean, end: number, failed_at: number | null, };
