// The faults panel: a choice for each part that can be made to fail.
import { byId, make } from "../dom.js";

/**
 * Fills the panel, and returns the function that shows the parts' present faults.
 * @param {Module[]} modules
 * @param {(command: Command) => void} send
 * @returns {(faults: string[]) => void}
 */
export function listFaults(modules, send) {
  const choices = modules.map(({ name, faults }) => {
    const choice = make("select", "", ...faults.map((fault) => new Option(fault === "none" ? "works" : fault, fault)));
    choice.ariaLabel = `Fault of ${name}`;
    choice.addEventListener("change", () => send({ type: "set", name: `${name}.fault`, value: choice.value }));
    return choice;
  });
  byId("fault-list", HTMLElement).replaceChildren(...modules.map(({ name }, place) => make("label", "pin", make("span", "name", name), choices[place])));
  byId("faults", HTMLElement).hidden = modules.length === 0;
  return (faults) => {
    faults.forEach((fault, place) => (choices[place].value = fault));
    const failing = modules.flatMap(({ name }, place) => (faults[place] === "none" ? [] : [`${name}: ${faults[place]}`]));
    byId("failing", HTMLElement).textContent = failing.join(", ");
  };
}
