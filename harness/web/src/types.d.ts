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

type ReportData = { summary: string, scenarios: Array<ScenarioData>, 
/**
 * What the timelines of one rig have in common.
 */
rigs: Array<RigData>, sources: Array<SourceData>, grade: GradeData | null, };

type ScenarioData = { name: string, file: string, status: "passed" | "failed" | "error", failure: string | null, 
/**
 * The latencies and the budget's figures.
 */
measured: string, warnings: Array<string>, searches: Array<SearchData>, flame: FlameData | null, timeline: TimelineData | null, };

type SearchData = { lines: Array<string>, replies: Histogram | null, };

type Histogram = { from: number, to: number, counts: Array<number>, };

type TimelineData = { 
/**
 * The index of its rig in the report.
 */
rig: number, 
/**
 * The blocks that were kept, for each subject to which anything happened, after the subject's index.
 */
tracks: Array<[number, Array<[number, number, string]>]>, end: number, failed_at: number | null, failed_step: RecordedStep | null, 
/**
 * The file of the replay that is shown in place of a search's own runs.
 */
replay: string | null, };

type RigData = { hertz: number, stage: Stage, first_frame: Array<Array<Widget>>, subjects: Array<Subject>, };

type Subject = { 
/**
 * What its entries stand for.
 */
kind: TrackKind, 
/**
 * Its name, as a scenario would write it.
 */
name: string, 
/**
 * What a pin is wired to, or the pins of a bus. It may be empty.
 */
detail: string, };

type TrackKind = "steps" | "events" | "part" | "pin" | "serial-out" | "serial-in" | "i2c" | "spi";

type RecordedStep = { 
/**
 * Its place among the steps that ran, from 1. A `never` entry that held has none.
 */
number: number | null, 
/**
 * When it began.
 */
began: number, 
/**
 * When it ended or failed.
 */
ended: number, 
/**
 * The step on one line, cut short if it is long.
 */
text: string, 
/**
 * Its file and line, if it has any.
 */
place: string | null, };

type FlameData = { hertz: number, 
/**
 * The whole time, of which shares are given.
 */
cycles: number, 
/**
 * The part of that time that the bars cover.
 */
awake: number, 
/**
 * Each function's name, that name without generic arguments, and its cycles over all chains.
 */
functions: Array<[string, string, number]>, 
/**
 * Each bar's function, depth, start and length.
 */
bars: Array<[number, number, number, number]>, };

type SourceData = { file: string, 
/**
 * Its text, unless that could not be read or the report had no room for it.
 */
text: string | null, 
/**
 * The number of each line that has code, and how often it ran.
 */
counts: Array<[number, number]>, 
/**
 * The mutants in it that were not caught.
 */
mutants: Array<MutantData>, };

type MutantData = { line: number, address: number, change: string, status: "survived" | "undecided" | "uncovered", };

type GradeData = { 
/**
 * The counts and the score.
 */
score: string, 
/**
 * The mutants that were not caught.
 */
mutants: string, };
