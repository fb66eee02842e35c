// Presses buttons with the keyboard's shortcuts.

/**
 * Listens to the keyboard.
 * @param {(key: string) => string | undefined} buttonOf Finds the button that a shortcut presses.
 * @param {(name: string, down: boolean) => void} press
 */
export function followKeyboard(buttonOf, press) {
  /** The button that each physical key holds. Its character changes if Shift is let go first. @type {Map<string, string>} */
  const holding = new Map();
  addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.matches("input[type=text], select, dialog *");
    const isChord = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    const name = buttonOf(event.key.toLowerCase());
    if (!name || event.repeat || isTyping || isChord) return;
    holding.set(event.code, name);
    press(name, true);
  });
  addEventListener("keyup", (event) => {
    const name = holding.get(event.code);
    holding.delete(event.code);
    if (name) press(name, false);
  });
}
